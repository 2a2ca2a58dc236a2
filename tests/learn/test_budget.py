"""The daily budget, and what a stopped run keeps."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date, timedelta

import pytest

import fake_agents
from fake_agents import claude_session, wait_until, work_on
from fake_servers import completion
from refl import Store
from refl.learn.budget import Budget
from refl.learn.helpers import helpers_for, prompt
from refl.learn.replies import Replies
from refl.models.chain import Answer
from refl.models.interface import OutOfBudget
from refl.store.layout import Layout
from support import said

LONG = [f"Look at part {n} of this. {'It shows the wrong page. ' * 10}" for n in range(1000)]


@pytest.fixture
def claude(store, tmp_path, monkeypatch):
    store.configure("reflection_model", "claude")
    return lambda *before: fake_agents.install(tmp_path / "bin", "claude", monkeypatch, *before)


def times_sent(calls, text):
    return sum(text in call["input"] for call in calls())


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


def test_a_spent_budget_is_no_failure_and_the_next_run_goes_on(store, home, refl, claude):
    calls, turns = claude(), [f"Look at page {n}." for n in range(3)]
    for n, turn in enumerate(turns):
        claude_session(home, f"s{n}", turn)
    store.configure("daily_tokens", "1")
    first = refl("learn", "--from", "claude-code", "--json")
    assert (first.err, first.json["failed"], first.json["out_of_budget"]) == ("", False, True)
    assert first.json["unread"] == {"sessions": 2, "user_turns": 2}
    assert first.json["budget"]["used_today"] == first.json["budget"]["used_by_this_run"] > 0
    assert "Left to read: 2 user turns in 2 sessions" in refl("learn", "--from", "claude").out
    store.configure("daily_tokens", None)
    assert "of today's 500,000 tokens are used" in refl("learn", "--from", "claude").out
    assert [times_sent(calls, turn) for turn in turns] == [1, 1, 1]


def test_all_stores_share_the_budget(store, tmp_path, claude):
    calls = claude()
    store.configure("daily_tokens", "1")
    assert not store.learn(said("Look at this.")).out_of_budget
    assert Store.init(tmp_path / "other").learn(said("Look at that.")).out_of_budget
    assert len(calls()) == 1


def test_calls_at_the_same_time_cannot_overspend_and_each_day_starts_anew():
    def reserve(_):
        with suppress(OutOfBudget):
            Budget(500).reserve(date.today(), 100)
            return True

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(reserve, range(12))).count(True) == 5
    Budget(500).reserve(date.today() + timedelta(1), 100)
    assert Budget(500).use().used_today == 500


def test_loopback_is_not_charged_and_takes_over_from_a_model_that_is(store, claude, endpoint):
    calls, (local, _) = claude(), endpoint(completion('{"lesson": "Use pnpm, not npm."}'))
    store.configure("daily_tokens", "0")
    store.configure("model_reads", "lessons")
    result = store.learn(said("no, we use pnpm, not npm"), model=f"claude || {local}")
    assert (result.staged[0].evaluator.name, result.out_of_budget) == (local, False)
    assert (calls(), result.budget.used_today) == ([], 0)


def test_a_failed_call_costs_nothing(store, claude, waits):
    claude("sys.exit(1)")
    result = store.learn(said("Look at this."))
    assert (result.failed, result.out_of_budget, result.budget.used_today) == (True, False, 0)


@pytest.fixture
def follow_up(store):
    """Asks one after the day's budget is spent. Gives the answer and the helpers."""

    def follow_up(model):
        store.configure("daily_tokens", "1")
        Budget(1).reserve(date.today(), 1)
        with helpers_for(store.settings(), model) as helpers:
            return helpers.follow_up("refl", "Asking", "word-lesson-2", "Use pnpm."), helpers

    return follow_up


def test_a_follow_up_is_counted_but_not_stopped(claude, follow_up):
    claude()
    answer, helpers = follow_up("claude")
    assert (answer.model, helpers.out_of_budget) == ("command:claude", False)
    assert helpers.budget_use().used_today == 1 + helpers.budget_use().used_by_this_run > 100


def test_a_follow_up_does_not_overdraw_where_a_free_model_reads(store, claude, endpoint, follow_up):
    calls, (local, _) = claude(), endpoint(completion('{"lesson": "Use pnpm."}'))
    store.configure("model_reads", "windows")
    assert (follow_up(f"claude || {local}")[0].model, calls()) == (local, [])


def test_a_failed_follow_up_is_reported_and_leaves_nothing_to_read_again(claude, follow_up, waits):
    claude("sys.exit(1)")
    answer, helpers = follow_up("claude")
    assert (answer, helpers.failed, helpers.unanswered) == (None, False, 0)
    assert "status 1" in helpers.failures[0]


def test_the_worker_keeps_its_job_for_another_day(store, home, refl, claude):
    calls = claude()
    store.configure("daily_tokens", "0")
    work_on(store, claude_session(home, "a", "Look at this."))
    assert [[job.attempts for job in work_on(store)] for _ in range(3)] == [[0]] * 3
    assert store.status().problems == calls() == []
    assert "it ran out today" in refl("doctor", env={"REFL_MODEL": "none"}).out
    store.configure("daily_tokens", None)
    assert (work_on(store), len(calls())) == ([], 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_the_answers_that_it_paid_for(store, home, claude, stop):
    calls = claude("'part 999 of' in call['input'] and time.sleep(600)")
    file = claude_session(home, "long", *LONG)
    run = subprocess.Popen(
        [sys.executable, "-m", "refl", "learn", file],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: times_sent(calls, "part 999 of"))
    run.send_signal(stop)
    run.wait(60)
    (waiting,) = [call["pid"] for call in calls() if "part 999 of" in call["input"]]
    if stop == signal.SIGINT:
        wait_until(lambda: has_ended(waiting))
    else:
        os.kill(waiting, signal.SIGKILL)
    claude()
    assert not store.learn(file).failed
    assert (times_sent(calls, "part 0 of"), times_sent(calls, "part 999 of")) == (1, 2)
    kept = b"".join(each.read_bytes() for each in store.root.glob(".refl/local/*replies*"))
    assert kept and b"lessons" not in kept


def test_a_kept_answer_goes_when_its_quote_is_not_to_be_remembered(store, claude):
    claude()
    asked, quotes = prompt("word-lesson-2"), ["allergic to penicillin", "Use pnpm"]
    with closing(Replies(Layout.at(store.root))) as replies:
        for quote in quotes:
            replies.keep(asked, quote, Answer({"lessons": [{"quote": quote}]}, "m", None, False))
        store.learn(said("I am allergic to penicillin.", "Please don't remember that."))
        assert [bool(replies.find(asked, quote)) for quote in quotes] == [False, True]
