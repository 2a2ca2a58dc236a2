"""A user's export has all of theirs and nothing else, and a purge leaves none of it."""

import json
import re
import time

import pytest

from entries import chat
from kept import all_that_is_kept
from publishing import publish
from refl import BadInput
from refl.learn.jobs import open_queue
from refl.recall import episodes, tally
from refl.recall.history import History
from suggesting import offer, suggestion
from support import said

pytestmark = pytest.mark.usefixtures("backend")
LONG_AGO = "2020-03-01T09:00:00Z"
USERS = {"Zoë/Quibble": "xylo", "bob": "wombat"}  # each with the start of all of their own words


def fill(store, user, word):
    """Everything that a store can keep of a user. All users' sessions have the same ids."""

    def staged(text, **options):
        return store.remember(text, user, **options).staged[0].id

    lines = f"Ana: Always use {word}pm, never npm.", f"{word}bot: Yes.", f"tool: {word}output"
    store.approve(store.learn(chat(*lines, user_id=user, timestamp=LONG_AGO)).staged[0].id)
    store.approve(gone := staged(f"My cat is called {word}cat."))
    store.rollback(gone)
    store.reject(staged(f"I live in {word}ville."), reason=f"{word}reason")
    store.edit(staged(f"I drive a {word}draft."), f"I drive a {word}car.")
    offer(store, suggestion(f"Prefer {word}hint in the morning.", user=user))
    store.record(said(quote := f"Deploys freeze on {word}day.", user_id=user, session_id="s2"))
    shared = {"bob": "Nobody ships in December."}.get(user, "Releases need a changelog.")
    store.approve(store.remember(shared, session="s2", quote=quote).staged[0].id)
    History(store._layout, "s3", user).add([{"content": f"{word}item"}])
    tally.note(store._layout, "served", [gone], f"{word}session", user=user)
    assert store.recall(f"{word}output", user=user, episodes=True)
    with open_queue(store._layout) as queue:
        publish(queue, said(f"My {word}queued plan.", user_id=user, session_id="s4"))


@pytest.fixture
def filled(store):
    for user, word in USERS.items():
        fill(store, user, word)
    with episodes.opened(store._layout) as kept:
        assert kept.compact(time.time() - 86_400).turns == 6
    return store


def words_in(value, start):
    return set(re.findall(rf"{start}([a-z]+)", json.dumps(value, default=str)))


def test_an_export_is_whole_and_private_and_a_purge_leaves_nothing_of_it(filled, refl):
    own, bobs = (refl("export", "--user", user).json for user in USERS)
    found = {kind: words_in(each, "xylo") for kind, each in own.items() if kind != "user"}
    assert found == {
        "entries": {"pm"},
        "approved": {"pm", "cat"},
        "pending": {"car", "draft"},  # as its quote
        "rejected": {"ville", "reason"},
        "replaced": {"draft"},
        "suggestions": {"hint"},
        "quoted": {"day"},
        "sessions": {"pm", "bot", "output", "day"},
        "histories": {"item"},
        "evaluations": set(),
        "jobs": {"queued"},
        "counts": {"session"},
    }
    assert own["evaluations"] and not re.search("wombat|bob", json.dumps(own))
    assert "xylo" in all_that_is_kept(filled)

    filled.purge(user="Zoë/Quibble")
    after = refl("export", "--user", "Zoë/Quibble")
    assert {kind for kind, each in after.json.items() if each} == {"user"}
    assert "Nothing is kept" in after.err
    assert re.findall(r"(?i).{0,60}(?:xylo|quibble).{0,60}", all_that_is_kept(filled)) == []
    assert refl("export", "--user", "bob").json == bobs and filled.verify().ok


def test_a_purge_reaches_the_reason_for_another_users_approval(store):
    store.approve(store.remember(words := "My cat is called xylocat.", "ana").staged[0].id)
    store.approve(store.remember("I keep fish.", "bob").staged[0].id, reason=f"Unlike: {words}")
    store.purge(user="ana")
    assert "xylo" not in all_that_is_kept(store) and store.export_user("bob")["entries"]


def test_a_rollback_over_several_users_shows_only_ones_own_part(store):
    for user, word in USERS.items():
        store.approve(store.remember(f"I am {word}.", user, author="bot").staged[0].id)
    store.rollback(author="bot")
    exported = store.export_user("bob")
    assert [each["kind"] for each in exported["approved"]] == ["rollback", "memory"]
    assert not re.search("(?i)xylo|quibble", json.dumps(exported)) and not exported["entries"]


def test_exported_sessions_can_be_recorded_again(store):
    store.record(chat("Ana: The kiln is cold.", "Bo: Light it.", user_id="ana"))
    sessions = store.export_user("ana")["sessions"]
    assert store.record(*sessions) == 0 and len(sessions[0]["messages"]) == 2


@pytest.mark.parametrize("bound, named", [("bob", "ana"), (None, "ana"), ("bob", " ")])
def test_a_bound_store_exports_no_other_user(store, bound, named):
    with pytest.raises(BadInput):
        store.as_user(bound).export_user(named)
