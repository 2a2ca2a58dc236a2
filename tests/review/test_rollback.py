import shutil

import pytest

from refl import BadInput, Conflict, Failed, Store
from support import SHIP_DOCS, git, snapshot, texts

LINKS, IMAGES = "- Links can rot.\n", "- Images need alt text.\n"


def test_a_rollback_can_be_undone_and_done_again(store, keep):
    change = keep("Use pnpm.")
    undo = store.rollback(change.id[:6]).change
    with pytest.raises(Conflict, match=undo.id):
        store.rollback(change.id)
    store.rollback(undo.id)
    assert [hit.id for hit in store.recall("pnpm")] == [change.id]
    store.rollback(change.id)
    assert store.recall("pnpm") == []
    assert len(store.log()) == 4
    assert store.verify().ok


def test_modes_and_binary_files_come_back(store, land):
    land(files={"scripts/run": "#!/bin/sh\n", "logo.png": b"\x89PNG\0\xff", "empty": ""})
    before = snapshot(store)[0]
    store.rollback(land(files={"scripts": "now a file", "logo.png": b"\0other"}).id)
    after = snapshot(store)[0]
    assert {path: after[path] for path in before} == before
    assert store.verify().ok


def test_a_merged_undo_is_staged_without_a_terminal(store, land, ship_docs, refl):
    first, second = land(SHIP_DOCS + LINKS), land(SHIP_DOCS + LINKS + IMAGES)
    result = refl("rollback", "--id", first.id, "--json").json
    assert (result["change"], result["merged_with"]) == (None, [second.id])
    assert LINKS in ship_docs.read_text()
    store.approve(result["staged"][0]["id"])
    assert ship_docs.read_text() == SHIP_DOCS + IMAGES
    assert store.log()[0].reverts == first.id


def test_yes_commits_a_merged_undo_and_closes_the_staged_one(store, land, ship_docs, refl):
    first = land(SHIP_DOCS + LINKS)
    land(SHIP_DOCS + LINKS + IMAGES)
    assert "Not rolled back yet" in refl("rollback", "--id", first.id).out
    assert "-- Links can rot." in refl("rollback", "--id", first.id, "--yes").out
    assert ship_docs.read_text() == SHIP_DOCS + IMAGES
    assert store.pending() == []


def test_a_staged_undo_is_refreshed_after_another_change(store, land, ship_docs):
    first = land(SHIP_DOCS + LINKS)
    land(SHIP_DOCS + LINKS + IMAGES)
    (undo,) = store.rollback(first.id).staged
    land(SHIP_DOCS + LINKS + IMAGES + "- More.\n")
    with pytest.raises(Conflict, match="refresh"):
        store.approve(undo.id)
    store.approve(store.refresh(undo.id).staged[0].id)
    assert ship_docs.read_text() == SHIP_DOCS + IMAGES + "- More.\n"


def test_a_true_conflict_names_the_change_and_alters_nothing(store, land, ship_docs, refl):
    first = land(SHIP_DOCS.replace("make docs", "make site"))
    bystander = land(SHIP_DOCS.replace("make docs", "make site") + LINKS)
    culprit = land(SHIP_DOCS.replace("make docs", "make web") + LINKS)
    before = snapshot(store)
    error = refl("rollback", "--id", first.id, "--yes", code=3).err
    assert culprit.id in error
    assert bystander.id not in error
    assert snapshot(store) == before


def test_undoing_a_skills_creation_does_not_strand_later_files(store, land):
    created, later = land(), land(files={"notes.md": "more"})
    with pytest.raises(Conflict, match=later.id):
        store.rollback(created.id, yes=True)


def test_a_hand_edit_is_never_rolled_over(store, land, ship_docs):
    change = land(SHIP_DOCS + LINKS)
    ship_docs.write_text(SHIP_DOCS + LINKS + IMAGES)
    with pytest.raises(Conflict, match="refl adopt"):
        store.rollback(change.id, yes=True)
    assert IMAGES in ship_docs.read_text()


def test_rollback_and_blame_after_a_squash_in_a_shallow_clone(store, land, ship_docs, tmp_path):
    git(store.root, "switch", "-c", "side")
    first, second = land(SHIP_DOCS + LINKS), land(SHIP_DOCS + LINKS + IMAGES)
    git(store.root, "switch", "main")
    git(store.root, "merge", "--squash", "side")
    git(store.root, "commit", "-m", "Squashed")
    git(tmp_path, "clone", "--depth=1", store.root.as_uri(), "clone")

    clone = Store.open(tmp_path / "clone")
    assert clone.show(first.id).commit == git(clone.root, "rev-parse", "HEAD")
    clone.rollback(first.id, yes=True)
    assert (clone.root / "skills/ship-docs/SKILL.md").read_text() == SHIP_DOCS + IMAGES
    assert clone.blame("ship-docs")[-1].change.id == second.id
    assert clone.verify().ok


@pytest.mark.parametrize("selector", [{"session": "s1"}, {"author": "bot@example.invalid"}])
def test_a_group_is_undone_in_one_commit(store, keep, land, ship_docs, selector):
    source = {"session": "s1", "author": "Bot <bot@example.invalid>"}
    keep("Fact one.", **source)
    keep("Fact two.", session="s10")
    land(SHIP_DOCS + LINKS, **source)
    land(SHIP_DOCS + LINKS.replace("rot", "break"), **source)
    assert len(store.rollback_candidates(**selector)) == 3

    undo = store.rollback(**selector).change
    assert texts(store.recall("fact")) == ["Fact two."]
    assert ship_docs.read_text() == SHIP_DOCS
    store.rollback(undo.id)
    assert len(store.recall("fact")) == 2
    assert "break" in ship_docs.read_text()


def test_a_group_with_one_conflict_alters_nothing(store, keep, land, ship_docs):
    land(SHIP_DOCS + LINKS, session="s1")
    keep("Fact one.", session="s1")
    land(SHIP_DOCS + LINKS.replace("rot", "break"))
    before = snapshot(store)
    with pytest.raises(Conflict):
        store.rollback(session="s1", yes=True)
    assert snapshot(store) == before


@pytest.mark.parametrize("by", ["id", "commit"])
def test_to_returns_to_the_state_after_a_change(store, keep, by):
    first, point = keep("Fact one."), keep("Fact two.")
    keep("Fact three.")
    store.rollback(first.id)
    store.rollback(to=getattr(point, by))
    assert sorted(texts(store.recall("fact"))) == ["Fact one.", "Fact two."]


def test_derived_entries_are_listed(store, keep, refl):
    base = keep("Staging is on port 7010.")
    child = keep("Tunnel to 7010 first.", derived_from=[base.id])
    (grandchild,) = store.remember("Close the tunnel.", derived_from=[child.id]).staged
    output = refl("rollback", "--id", base.id).out
    assert child.id in output
    assert grandchild.id in output
    assert texts(store.recall("7010")) == ["Tunnel to 7010 first."]


@pytest.mark.parametrize("selector", [{}, {"session": "none"}, {"author": "x", "to": "y"}])
def test_a_selector_must_name_something(store, keep, selector):
    keep("Use pnpm.")
    with pytest.raises(BadInput):
        store.rollback(**selector)


def test_without_its_detail_file_a_change_verifies_but_cannot_be_undone(store, keep):
    change = keep("Use pnpm.")
    git(store.root, "rm", f".refl/receipts/{change.id[:2]}/{change.id}.detail.json")
    git(store.root, "commit", "-m", "Erase")
    shutil.rmtree(store.root / ".refl/local")
    assert store.verify().ok
    with pytest.raises(Failed, match="undo data"):
        store.rollback(change.id)
