from dataclasses import replace

import pytest

from entries import chat
from refl.store.change import Evidence
from support import texts

pytestmark = pytest.mark.usefixtures("backend")
RULE = "Always use pnpm, never npm."


def shown(store, change, **options):
    return [(e.text, e.score) for e in store.turns_around(change, change.evidence[0], **options)]


def test_the_quoted_turn_comes_with_its_neighbours(store):
    lines = "Ana: Add zod.", "Bo: I ran npm.", f"Ana: {RULE}", "Bo: Sorry."
    (change,) = store.learn(chat(*lines)).staged
    assert shown(store, change, before=1) == [("I ran npm.", 0), (RULE, 1), ("Sorry.", 0)]
    assert store.turns_around(change, Evidence("s1", "t3", "Never said.")) == []
    assert store.turns_around(change, Evidence(None, None, RULE)) == []


def test_nobody_gets_another_users_turns(store):
    for user in ("alice", "bob"):
        store.record(chat(f"Ana: Hello from {user}.", f"Ana: {RULE}", user_id=user))
    evidence = (Evidence("s1", "t2", RULE),)
    own, shared = (
        replace(store.remember(RULE, user).staged[0], evidence=evidence) for user in ("alice", None)
    )
    assert shown(store, own) == [("Hello from alice.", 0), (RULE, 1)]
    assert shown(store.as_user("bob"), own) == shown(store.as_user(None), shared) == []
    assert shown(store, shared) == []  # it may be either's
    assert texts(store.as_user("bob").turns_around(shared, *evidence))[0] == "Hello from bob."
