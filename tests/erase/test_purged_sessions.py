"""A purge holds against whatever a later version finds in the same files."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from hosting import files_with
from refl import Failed
from refl.hosts.claude_code import turns as claude_code
from refl.store.layout import Layout
from sessions import assistant, user, write
from support import said

SECRET, LATER = "Always bill the zanzibar account in euros.", "Never force-push to main."
REFUSAL = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"
OLD = "2020-01-01T00:00:00Z"
CALL = assistant([{"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "bill"}}])
REFUSED = user(
    [{"type": "tool_result", "tool_use_id": "c", "content": REFUSAL + SECRET, "is_error": True}]
)


@pytest.fixture
def host(home):
    """Adds messages to a session's file."""
    sessions = {}

    def add(*messages, time=OLD, session="s1", file=None):
        records = sessions.setdefault(name := file or session, [])
        for each in messages:
            head = {"type": each["role"], "uuid": f"u{len(records)}", "sessionId": session}
            records.append(head | {"message": each, "timestamp": time})
        return write(records, home / f".claude/projects/x/{name}.jsonl")

    return add


def soon():
    return (datetime.now(UTC) + timedelta(seconds=5)).isoformat()


def learn(store, **options):
    learning = store.learn(host="claude-code", **options)
    return [change.summary for change in learning.staged + learning.would_stage]


def learn_without_reasons(store, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(claude_code, "_typed_in_results", lambda *_: [])
        return learn(store, **options)


def as_the_first_release_left_it(store):
    state = Layout.at(store.root).state
    (state / "purged-sessions.json").unlink(missing_ok=True)
    with closing(sqlite3.connect(state / "learn-1.sqlite")) as db, db:
        db.execute("DELETE FROM notes")
        db.execute("DELETE FROM files")


@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.parametrize("time", [OLD, None])
@pytest.mark.parametrize("way", ["session", "user", "entry"])
def test_a_turn_that_is_recognised_later_stays_purged(store, host, keep, way, time, inherited):
    host(user("Send the invoice."), CALL, REFUSED, time=time)
    assert not learn_without_reasons(store, user="ana")
    if way == "entry":
        store.purge(keep(SECRET).id)
    else:
        store.purge(**{way: {"session": "s1", "user": "ana"}[way]})
    if inherited:
        as_the_first_release_left_it(store)
    assert not learn(store, user="ana", dry_run=True) and not learn(store, user="ana")
    host(user(LATER), time=time and soon())
    assert learn(store, user="ana") == [LATER]
    assert files_with("zanzibar", store.root) == []


def test_an_inherited_purge_holds_in_a_session_that_went_on(store, host):
    host(user("Send the invoice."), CALL, REFUSED)
    learn_without_reasons(store)
    store.purge(session="s1")
    (Layout.at(store.root).state / "purged-sessions.json").unlink()
    host(user("What time is it?"), assistant("Noon."), time="2020-01-02T00:00:00Z")
    learn_without_reasons(store)
    as_the_first_release_left_it(store)
    assert not learn(store) and files_with("zanzibar", store.root) == []


def test_an_inherited_session_that_was_not_purged_teaches_its_new_turns(store, host):
    host(user("Send the invoice."), CALL, REFUSED)
    learn_without_reasons(store)
    as_the_first_release_left_it(store)
    assert learn(store) == [SECRET]


def test_what_was_never_read_of_a_purged_session_is_left_out(store, host):
    host(user("Send the invoice."))
    learn(store)
    host(user(SECRET), time="2020-01-02T00:00:00Z")
    host(user(SECRET), file="s1/subagents/agent-a")
    store.purge(session="s1")
    (Layout.at(store.root).state / "learn-1.sqlite").unlink()
    (left_out,) = store.learn(host="claude-code", user="bo").skipped
    assert "before a purge" in left_out.reason and files_with("zanzibar", store.root) == []


def test_purging_an_entry_leaves_what_its_session_went_on_to_say(store, host):
    host(user(SECRET))
    (change,) = store.learn(host="claude-code").staged
    host(user(LATER), time="2020-01-02T00:00:00Z")
    store.purge(change.id)
    assert learn(store) == [LATER]


def test_purging_a_user_leaves_anothers_part_of_the_session(store):
    parts = [said(SECRET, user_id="ana"), said(LATER, user_id="bo")]
    for part in parts:
        part["messages"][0]["timestamp"] = OLD
    store.record(*parts)
    store.purge(user="ana")
    assert [each.summary for each in store.learn(*parts, resume=True).staged] == [LATER]


def test_a_file_that_is_named_is_read_again(store, host):
    file = host(user(SECRET))
    learn(store)
    store.purge(session="s1")
    assert store.learn(file).staged


def test_a_damaged_note_of_purges_stops_learning(store, host):
    host(user(SECRET))
    (Layout.at(store.root).state / "purged-sessions.json").write_text("[")
    with pytest.raises(Failed, match="damaged"):
        learn(store)


def test_a_turn_repeated_in_a_second_file_is_not_taken_for_a_purged_one(store, host):
    host(user("Send the invoice."), session="s0")
    learn(store)
    as_the_first_release_left_it(store)
    host(user("What time is it?"), file="a")
    host(user("What time is it?"), user(LATER), file="b")
    assert learn(store) == [LATER]
