"""Finding what other users taught, without reading all that they have."""

import pytest

from refl.propose import across_users
from refl.store import records
from support import said

pytestmark = pytest.mark.usefixtures("backend")
LESSON = "Always run the linter before a commit."


def teach(store, user, text=LESSON):
    store.as_user(user).learn(said(text, session_id=f"of-{user}"))


def shared(store):
    return [each for each in store.pending() if not each.entry.user]


def test_only_like_lessons_are_read(store, monkeypatch):
    store.remember("Office plants need water.", "zoe")
    store.approve(store.remember(LESSON, "ann", type="playbook").staged[0].id)
    teach(store, "bo")
    read = []

    def watched(record, real=records.check_head, **options):
        read.append(record["summary"])
        return real(record, **options)

    with monkeypatch.context() as patch:
        patch.setattr(records, "check_head", watched)
        teach(store, "cy")
    assert [each.text for each in shared(store)] == [LESSON]
    assert read and not [summary for summary in read if "plant" in summary]


@pytest.mark.parametrize("decision", ["none", "reject", "approve"])
def test_many_users_do_not_hide_the_shared_lesson(store, monkeypatch, decision):
    monkeypatch.setattr(across_users, "_MOST_OF_USERS", 3)
    for user in ("ann", "bo", "cy"):
        teach(store, user)
    (first,) = shared(store)
    if decision != "none":
        getattr(store, decision)(first.id)
    for user in ("di", "ed", "flo"):
        teach(store, user, "Always run the linter before you commit.")
    assert [each.id for each in shared(store)] == ([first.id] if decision == "none" else [])
