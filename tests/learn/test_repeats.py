"""Counting the times that a person says an approved lesson again."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from hosting import claude_transcript, event, wait_for_worker
from refl import Store
from refl.store import receipts
from sessions import write
from support import chat, said, user

PNPM = "We use pnpm, not npm."
AGAIN = "No! I told you, pnpm!"


def counts(store, **options):
    return {each.summary: each.corrected_again for each in store.report(**options).lessons}


def corrected(words=AGAIN, session="s2", **fields):
    return chat("Add lodash.", "I ran npm install lodash.", user(words, **fields), session=session)


def now(**offset):
    return (datetime.now(UTC) + timedelta(**offset)).isoformat()


@pytest.mark.parametrize("words", [PNPM, AGAIN, "Stop using npm. Use pnpm. Never npm!"])
@pytest.mark.parametrize("is_dated", [True, False])
def test_a_turn_counts_once_however_often_it_is_read(store, keep, words, is_dated):
    keep(PNPM)
    session = corrected(words, timestamp=now() if is_dated else None)
    store.learn(session, dry_run=True)
    assert counts(store) == {PNPM: 0} and store.report().weeks == []
    store.learn(session)
    store.learn(session)
    assert counts(store) == {PNPM: 1}
    session["messages"] += [{"id": "t4", "role": "assistant", "content": "Sorry."}]
    session["messages"] += [user(words, id="t5")]
    store.learn(session, resume=True)
    store.learn(session)
    assert counts(store) == {PNPM: 2}
    (week,) = store.report().weeks
    assert (week.sessions, week.corrections, week.repeats) == (1, 2, 2)


def test_what_came_before_the_approval_is_no_repeat(store):
    taught, undated = said(PNPM), corrected()
    store.approve(store.learn(taught, undated).staged[0].id)
    store.learn(taught, undated, corrected(session="s3", timestamp=now(hours=-1)))
    assert counts(store) == {PNPM: 0}
    assert sum(each.corrections for each in store.report().weeks) == 3


def test_an_id_that_comes_again_with_other_words_is_another_turn(store):
    store.approve(store.learn(said(PNPM)).staged[0].id)
    store.learn(said(AGAIN))
    assert counts(store) == {PNPM: 1}


def test_the_turn_that_an_agent_quoted_is_no_repeat(store, keep):
    keep("Install with pnpm, never npm.", session="s1", quote=PNPM)
    store.learn(said(PNPM))
    assert set(counts(store).values()) == {0}


def test_a_forked_session_does_not_count_its_copied_turns(store, keep):
    keep(PNPM)
    turn = {"id": "0b9f6c1e-7a52-4c1d-9d0e-3f6a8b2c4d5e", "timestamp": now()}
    store.learn(corrected(**turn), corrected(session="fork", **turn))
    assert counts(store) == {PNPM: 1}


def test_a_new_value_starts_the_clock_again_and_a_pin_does_not(store, keep):
    id = keep("We use npm, not pnpm.").id
    early = corrected(PNPM, timestamp=now())
    keep(PNPM, supersedes=id)
    late = corrected(session="s3", timestamp=now())
    store.approve(store.pin(id).staged[0].id)
    store.learn(early, late)
    assert [(each.id, each.corrected_again) for each in store.report().lessons] == [(id, 1)]


def test_a_lesson_is_known_by_the_words_that_it_was_made_of(store, keep):
    keep(
        "Keep replies short, to spare the reader cognitive effort.", quote="Cut the cognitive load"
    )
    store.learn(corrected("Cut the cognitive load, please."))
    assert set(counts(store).values()) == {1}


def test_a_reason_for_refusing_a_call_counts(store, keep):
    keep(PNPM)
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "npm i"}}
    refusal = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it "
        "was a file edit, the new_string was NOT written to the file). To tell you how to proceed, "
        "the user said:\npnpm please"
    )
    result = {"type": "tool_result", "tool_use_id": "c", "content": refusal, "is_error": True}
    records = [
        {"type": role, "sessionId": "s", "timestamp": now(), "message": {"content": [block]}}
        for role, block in (("assistant", call), ("user", result))
    ]
    store.learn(write(records, "../session.jsonl"))
    assert counts(store) == {PNPM: 1}


def test_the_hook_s_worker_counts_too(store, keep, refl, home):
    keep(PNPM)
    file = claude_transcript(home / ".claude/projects/p/s1.jsonl", "Add zod.", "Done.", AGAIN)
    refl("hook", "claude-code", stdin=event("SessionEnd", transcript_path=str(file)))
    wait_for_worker(store)
    assert counts(store) == {PNPM: 1}


def test_a_receipt_that_is_damaged_does_not_fail_learning(store, keep, caplog):
    ids = [keep(text).id for text in (PNPM, "Never force-push to main.")]
    store.approve(store.pin(ids[0]).staged[0].id)
    store.recall("pnpm")
    (store.root / receipts.detail_path_of(ids[0])).unlink()
    (store.root / receipts.path_of(ids[1])).write_text("{")
    store.learn(corrected(f"{AGAIN} And you pushed to main again."))
    assert counts(store)[PNPM] == 1 and ids[1] in caplog.text


def test_only_a_person_repeats_and_only_what_is_in_force(store, keep):
    id = keep(PNPM).id
    store.learn(chat("Go on.", PNPM, f"<refl-memory>{PNPM}</refl-memory> Add lodash."))
    assert counts(store) == {PNPM: 0}
    store.rollback(id)
    store.learn(corrected(PNPM))
    assert sum(each.repeats for each in store.report().weeks) == 0


def test_users_are_kept_apart(store, keep):
    tabs = "Always indent with tabs."
    keep(PNPM)
    keep(tabs, user="alice")
    for name in ("alice", "bob"):
        store.as_user(name).learn(said(PNPM, tabs), user=name)
    assert counts(store) == {PNPM: 2, tabs: 1}
    assert counts(store, user="alice") == {PNPM: 1, tabs: 1}
    assert counts(store, user="bob") == counts(store.as_user("bob")) == {PNPM: 1}
    assert counts(store.as_user(None)) == {PNPM: 0}


def test_another_project_s_lesson_is_not_repeated(store, keep, project):
    keep(PNPM, project=project)
    store.learn(said(PNPM, repository="https://example.invalid/other/app"))
    assert counts(store) == {PNPM: 0}
    store.learn(said(PNPM, session_id="s2", cwd=str(project)))
    assert counts(store) == {PNPM: 1}


@pytest.mark.parametrize("confidence", ["high", "medium"])
def test_a_model_finds_a_repeat_that_shares_no_word(store, keep, model, confidence):
    lesson, other = "Keep answers brief.", "Cut the waffle."
    keep(lesson)
    model.verdicts[other] = "same", lesson
    session = model.session("s2", other, confidence=confidence)
    assert model.learn(session).staged == []
    store.learn(session, model="none")
    assert counts(store) == {lesson: 1}


def test_both_stores_lessons_are_repeated(project, refl, monkeypatch, tmp_path):
    monkeypatch.chdir(project)
    Store.init(project)
    push = "Never force-push to main."
    refl("remember", PNPM, "--private")
    refl("remember", push)
    refl("approve", "--all")
    (file := tmp_path / "s.json").write_text(json.dumps(said(f"{PNPM} {push}", "Nope, wrong.")))
    refl("learn", file)
    report = refl("report", "--json").json
    found = {e["summary"]: (e["audience"], e["corrected_again"]) for e in report["lessons"]}
    assert found == {PNPM: ("private", 1), push: ("shared", 1)}
    assert [(each["corrections"], each["repeats"]) for each in report["weeks"]] == [(1, 1)]
