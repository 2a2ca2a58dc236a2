"""What each back end of the inbox must do."""

from contextlib import closing
from dataclasses import replace

import pytest

from postgres import query
from refl.errors import BadInput, WrongState
from refl.store.change import Evidence
from refl.store.inbox import SHELVES, Wanted, inbox_of
from refl.store.layout import Layout

pytestmark = pytest.mark.usefixtures("backend")
ANN = "memories/users/ann"


@pytest.fixture
def inbox(store):
    with closing(inbox_of(Layout.at(store.root))) as inbox:
        yield inbox


@pytest.fixture
def staged(store):
    return lambda text="Use pnpm.", *args, **more: store.remember(text, *args, **more).staged[0]


def shelves_of(inbox, change):
    return [shelf for shelf in (*SHELVES, "purged") if inbox.has(change.id, shelf)]


def found(inbox, *shelf, **wanted):
    return [each.text for each in inbox.find(Wanted(*shelf, **wanted))]


def test_a_change_comes_back_as_it_went_in(inbox, staged, propose):
    changes = [staged("Say “héllo” 日本語."), propose(files={"logo.bin": b"\0\xff"})]
    assert inbox.load_all() == (changes, [])
    assert inbox.ids() == sorted(each.id for each in changes)
    odd = replace(changes[0], provisional=True, evidence=(Evidence("s\0", None, "a\0b"),))
    inbox.amend(odd)
    assert inbox.load(odd.id) == odd
    assert inbox.find(Wanted(link=("session", "s\0"))) == [odd]


def test_only_one_of_two_moves_happens(inbox, staged):
    change = staged()
    inbox.move(change.id, "rejected")
    for late in (lambda: inbox.move(change.id, "replaced"), lambda: inbox.load(change.id)):
        with pytest.raises(WrongState, match="just now"):
            late()
    inbox.amend(replace(change, warnings=("late",)))
    inbox.discard(change.id)
    assert shelves_of(inbox, change) == ["rejected"]
    assert inbox.load(change.id, "rejected") == change
    assert (found(inbox), found(inbox, "rejected")) == ([], ["Use pnpm."])


def test_a_reason_is_kept_until_its_change_goes(inbox, staged):
    change = staged()
    inbox.move(change.id, "rejected")
    inbox.set_reason(change.id, "Not \0 so \ud800")
    inbox.move(change.id, "inbox", source="rejected")
    assert inbox.reasons() == {change.id: "Not \0 so ?"}
    inbox.erase(change.id)
    assert inbox.reasons() == {} and inbox.rejection_reason(change.id) is None
    assert shelves_of(inbox, change) == ["purged"] and inbox.ids("purged") == [change.id]


def test_changes_are_found_by_what_they_are_about(inbox, staged):
    staged("Use pnpm.", session="s1", quote="Stop using NPM, 100% of the time")
    staged("I live in Oslo.", "ann", type="profile", session="s2")
    staged("Größe matters.", "anna", session="s2")
    assert found(inbox, owners=[ANN]) == ["I live in Oslo."]
    assert found(inbox, owners=["", ANN]) == ["Use pnpm.", "I live in Oslo."]
    assert found(inbox, link=("session", "s2"), kind="profile") == ["I live in Oslo."]
    assert found(inbox, words=["npm,", "100%"]) == ["Use pnpm."]
    assert found(inbox, words=["GRÖSSE"]) == ["Größe matters."]
    assert found(inbox, words=["_"]) == found(inbox, kind="pro") == []
    assert [inbox.count(Wanted(owners=each)) for each in ([""], [ANN], [], None)] == [1, 1, 0, 3]


def test_like_lessons_are_found_among_users_or_among_shared_ones(inbox, staged):
    shared, like = staged("Run the linter first."), staged("Always run the linters first.", "ann")
    staged("The sky is grey.", "bo")
    for is_shared, nearest in ((True, shared), (False, like)):
        ids = inbox.catalog.nearest("Run linter first", "inbox", 5, is_shared=is_shared)
        assert ids == [nearest.id]
    assert inbox.catalog.nearest("…", "inbox", 5, is_shared=True) == []


def test_a_damaged_change_is_told_of_and_can_be_rejected(store, inbox, staged, backend, caplog):
    good, bad = staged("Keep it.", "ann"), staged("Lose it.", "ann")
    if backend == "embedded":
        (store.root / f".refl/local/inbox/{bad.id}.json").write_text("{")
    else:
        query(
            Layout.at(store.root).database, "UPDATE changes SET record = '{' WHERE id = %s", bad.id
        )
    with pytest.raises(BadInput, match=f"damaged.*refl reject {bad.id}"):
        inbox.load(bad.id)
    assert store.changes().changes == [good] and "damaged" in caplog.text
    assert store.reject(bad.id) == [bad.id]


@pytest.mark.parametrize("id", ["../inbox/abc", "a\0bcdefghijk", "\ud800" * 12, "%", "é" * 12])
def test_an_odd_id_is_no_change(store, staged, id):
    staged()
    for method in (store.show, store.reject, store.approve, store.reviewer_for("ann").show):
        with pytest.raises(BadInput, match="has the id"):
            method(id)
