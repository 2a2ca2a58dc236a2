import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest

import fake_agents
from fake_servers import serving
from publishing import drain, publish
from refl.learn import pipeline
from refl.learn.jobs import open_queue
from refl.recall import episodes, events
from refl.serve.jobs.worker import Worker
from refl.store.layout import Layout
from service import as_command, ok
from support import chat, said, texts, user

FRENCH, METRIC = "Always answer in French.", "Never use imperial units."


@pytest.fixture
def queue(store):
    with open_queue(store._layout) as queue:
        yield queue


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("refl.learn.jobs.queue.BACKOFF", (0, 0))


def until(is_so):
    for _ in range(2400):
        if found := is_so():
            return found
        time.sleep(0.05)
    raise AssertionError("it never came to that")


def turns_of(store, name):
    return [turn.text for turn in episodes.last_turns(store._layout, "s1", name, 100)]


def dies_at(store, step):
    """Whether a worker got to that many calls into refl, at which it was killed."""
    if not (child := os.fork()):
        steps = count()

        def watch(frame, event, _):
            is_ours = event == "return" and "refl" in frame.f_code.co_filename.split(os.sep)[-4:-1]
            if is_ours and next(steps) == step:
                os._exit(9)

        try:
            sys.setprofile(watch)
            Worker(store._layout, open_queue(store._layout)).step()
        finally:
            os._exit(0)
    return bool(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_point_doubles_and_loses_nothing(store, backend, no_backoff):
    store.configure("users_to_share", "1000")
    said = ["How far is it?", "Three miles.", f"No, that's wrong. {METRIC}", "Sorry.", FRENCH]
    for step in count(0, int(os.environ.get("KILL_EVERY", 997))):
        with open_queue(store._layout) as queue:
            job = publish(queue, chat(*said, user_id=(name := f"user{step}")))
        has_died = dies_at(store, step)
        with open_queue(store._layout) as queue:
            until(lambda: queue.recover() or not queue.counts()["running"])
            drain(store)
            learned = queue.get(job.id).learned
        own = store.pending(user=name)
        assert sorted((each.text, len(each.evidence)) for each in own) == [(FRENCH, 1), (METRIC, 1)]
        assert {each.id for each in learned.staged} == {each.id for each in own}
        assert learned.repeated == learned.notes == []
        assert turns_of(store, name) == said
        counted = [(e.what, e.times) for e in events.of(store._layout) if e.user == name]
        assert sorted(counted) == [("correction", 1), ("spoke", 1)]
        store.reject(*(each.id for each in own))
        if not has_died:
            break
    assert step


def test_a_kill_between_staging_and_withdrawing_leaves_one_pending(store, queue, monkeypatch):
    for name, port in (("s1", 8080), ("s2", 9090)):
        publish(queue, said(f"Always run the server on port {port}.", session_id=name))
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr("refl.propose.admission.Admission.withdraw", lambda *_: sys.exit())
        Worker(store._layout, queue).run(until_idle=True)
    assert len(store.pending()) == 2
    drain(store)
    assert texts(store.pending()) == ["Always run the server on port 9090."]


def test_requests_that_continue_a_session_are_read_with_what_came_before(store, backend, queue):
    parts = [("How far is it?", "Three miles."), ("No, that's wrong.", "Five."), ("Yes.", "Good.")]
    for number, part in enumerate([*parts, parts[-1], (FRENCH,)]):
        job = publish(queue, chat(*part, user_id="ann"), id=f"r{number}", continues=True)
    drain(store)
    assert turns_of(store, "ann") == [*parts[0], *parts[1], *parts[2], *parts[2], FRENCH]
    assert store.sessions()[0].corrections == 1
    assert [each.id for each in queue.get(job.id).learned.staged] == [store.pending()[0].id]


@pytest.mark.parametrize(
    "requests",
    [
        [["I am allergic to walnuts."], ["Please forget what I just said."]],
        [["Don't remember anything from this conversation."], ["Hi."], ["I love walnuts."]],
        [["Don't remember what I say next."], ["I am allergic to walnuts."]],
        [["<private>My allergy.</private>"], [{"role": "assistant", "content": "Walnuts, yes."}]],
    ],
)
def test_a_request_not_to_remember_reaches_across_requests(store, queue, requests):
    for number, messages in enumerate(requests):
        publish(queue, chat(*messages, user_id="ann"), id=f"r{number}", continues=True)
    drain(store)
    assert queue.counts()["done"] == len(requests)
    assert "alnuts" not in repr((turns_of(store, "ann"), texts(store.pending())))


def test_a_lesson_of_several_users_is_staged_once_for_everyone(store, backend, queue):
    for name in ("ann", "bob", "cyd", "dee"):
        job = publish(queue, said("Always run the linter before you commit.", user_id=name))
    drain(store)
    (shared,) = [each for each in store.pending() if not each.entry.user]
    assert shared.id not in json.dumps(queue.get(job.id).to_json())


def test_workers_at_once_stage_a_shared_lesson_once(store, on_postgres, queue):
    for number in range(12):
        publish(queue, said("Always run the linter before you commit.", user_id=f"u{number}"))
    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(drain, [store] * 4)) == 12
    owners = Counter(each.entry.user for each in store.pending())
    assert owners[None] == 1 and list(owners.values()) == [1] * 13


def test_workers_with_state_of_their_own_share_what_was_read(store, on_postgres, queue, tmp_path):
    def elsewhere(name):
        layout = Layout(store.root, tmp_path / name, database=on_postgres)
        assert Worker(layout, queue).step()

    publish(queue, said(FRENCH, user_id="ann"))
    elsewhere("one")
    store.purge(store.pending()[0].id)
    publish(queue, said(FRENCH, METRIC, user_id="ann"))
    elsewhere("two")
    assert texts(store.pending()) == [METRIC]


def test_a_job_in_flight_does_not_bring_back_a_purged_user(store, backend, queue):
    publish(queue, said(FRENCH, user_id="ann"))
    worker = Worker(store._layout, queue)
    with queue.take() as taken:
        purging = threading.Thread(target=store.purge, kwargs={"user": "ann"})
        purging.start()
        purging.join()
        worker._work_on(taken)
    assert not (store.pending() or turns_of(store, "ann") or any(queue.counts().values()))


def test_the_stores_model_reads_and_its_failure_is_retried(store, queue, model, no_backoff):
    store.configure("model", model.name)
    model.finds("French", "Reply in French.")
    model.fails_on = "French"
    job = publish(queue, said(FRENCH, user_id="ann"))
    drain(store)
    failed = queue.get(job.id)
    assert (failed.status, failed.error) == ("failed", "The store's model failed.")
    assert "404" in failed.detail and "127.0.0.1" not in json.dumps(failed.to_json())
    model.fails_on = None
    queue.retry(failed)
    drain(store)
    (change,) = store.pending()
    assert (change.text, change.evaluator.kind) == ("Reply in French.", "model")
    assert [each.id for each in queue.get(job.id).learned.staged] == [change.id]


def test_a_spent_budget_makes_a_job_wait(store, backend, queue, tmp_path, monkeypatch):
    fake_agents.install(tmp_path / "bin", "claude", monkeypatch)
    store.configure("reflection_model", "claude")
    store.configure("daily_tokens", "1")
    jobs = [publish(queue, said(FRENCH, user_id=name)) for name in ("ann", "bob")]
    drain(store)
    done, waiting = (queue.get(job.id) for job in jobs)
    assert (done.status, waiting.status, waiting.failures) == ("done", "queued", 0)
    assert "tokens are used up" in waiting.error


def test_an_outage_uses_up_no_attempt(store, on_postgres, postgres_server, queue, monkeypatch):
    job, worker = publish(queue, said(FRENCH, user_id="ann")), Worker(store._layout, queue)
    learn = pipeline.learn_locked

    def cut_off(*args):
        postgres_server.stop("immediate")
        return learn(*args)

    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "learn_locked", cut_off)
        assert not worker.step() and not worker.step()
    postgres_server.start()
    until(worker.step)
    assert (queue.get(job.id).status, queue.get(job.id).failures) == ("done", 0)
    assert texts(store.pending()) == [FRENCH]


@contextmanager
def stuck_model(store):
    """Gives the requests that it got. It answers none."""
    released = threading.Event()
    with serving(lambda _: released.wait() and (500, {}, b"")) as (address, requests):
        store.configure("model", f"{address}/v1#m")
        store.configure("model_reads", "windows")
        try:
            yield requests
        finally:
            released.set()


def test_a_worker_that_is_stopped_hands_its_job_back(store, backend, queue):
    signals = {"embedded": [signal.SIGTERM], "postgres": [signal.SIGINT, signal.SIGTERM]}[backend]
    job = publish(queue, said(FRENCH))
    command = [sys.executable, "-m", "refl", "worker"]
    with stuck_model(store) as requests, subprocess.Popen(command) as worker:
        until(lambda: requests)
        for number in signals:
            worker.send_signal(number)
        assert worker.wait() == 0
    assert (queue.get(job.id).status, queue.get(job.id).failures) == ("queued", 0)


def children_of(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
    return list(map(int, found.stdout.split()))


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_servers_worker_is_replaced_and_never_outlives_it(store, ending, tmp_path):
    with (tmp_path / "log").open("w") as log, as_command(store.root, stderr=log) as served:
        (first,) = until(lambda: children_of(served.process))
        os.kill(first, signal.SIGKILL)
        agent = served.agent()
        response = agent.post("/v1/sessions", json=[user(FRENCH, user_id="annabel")])
        path = f"{response.headers['location']}?wait=10"
        until(lambda: ok(agent.get(path))["staged"])
        (second,) = children_of(served.process)
        served.process.send_signal(ending)
        served.process.wait()
        until(lambda: not is_alive(second))
    logged = (tmp_path / "log").read_text()
    assert "A worker ended" in logged and "French" not in logged and "annabel" not in logged
