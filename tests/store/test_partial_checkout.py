"""A checkout that lacks part of the store must not overwrite what is committed."""

import shutil

import pytest

from refl import ReflError, Store
from refl.store import receipts
from support import SHIP_DOCS, git, write_skill

OTHER = SHIP_DOCS.replace("make docs", "make site")
PATTERNS = {
    "everything": ["/refl.yaml"],
    "receipts": ["/*", "!/.refl/receipts/"],
    "content": ["/*", "!/skills/", "!/memories/"],
    "one file": ["/*", "!/skills/ship-docs/SKILL.md"],
}


def leave_out(store, what):
    git(store.root, "status")  # git removes only files that it has seen to be unchanged
    git(store.root, "sparse-checkout", "set", "--no-cone", *PATTERNS[what])


@pytest.mark.parametrize("what", PATTERNS)
def test_35_nothing_that_is_left_out_is_overwritten(store, land, propose, keep, what):
    land(files={"notes.md": "Notes.\n"})
    keep("Use pnpm.")
    head = git(store.root, "rev-parse", "HEAD")
    leave_out(store, what)
    with pytest.raises(ReflError, match="sparse-checkout add"):
        store.approve(propose(OTHER).id)
    with pytest.raises(ReflError, match="sparse-checkout add"):
        store.adopt()
    assert [each.kind for each in store.verify().problems] == ["not-checked-out"]
    assert git(store.root, "rev-parse", "HEAD") == head


def test_35_an_older_proposal_is_refused_at_approval(store, land, propose):
    waiting = propose(OTHER)
    land()
    leave_out(store, "everything")
    with pytest.raises(ReflError, match="leaves out"):
        store.approve(waiting.id)


def test_35_files_deleted_with_their_receipts_are_not_overwritten(store, land, propose):
    approved = land()
    shutil.rmtree(store.root / "skills")
    (store.root / receipts.path_of(approved.id)).unlink()
    with pytest.raises(ReflError, match="git checkout HEAD"):
        propose(OTHER)


def test_35_new_things_can_still_be_approved(store, land, keep, tmp_path):
    land()
    leave_out(store, "everything")
    keep("Use pnpm.")
    folder = write_skill(tmp_path / "other", SHIP_DOCS.replace("ship-docs", "other"))
    store.approve(store.propose(folder).staged[0].id)
    git(store.root, "sparse-checkout", "disable")
    report = store.verify()
    assert (report.ok, report.files) == (True, 3)


@pytest.mark.parametrize("folder", [".", "agent"])
def test_35_the_advice_mends_a_cone(project, tmp_path, folder):
    store, draft = Store.init(project / folder), tmp_path / "ship-docs"
    store.approve(store.propose(write_skill(draft)).staged[0].id)
    git(project, "status")
    git(project, "sparse-checkout", "set", "--cone", "--sparse-index", f"{folder}/web")
    with pytest.raises(ReflError) as refused:
        store.propose(write_skill(draft, OTHER))
    git(project, *str(refused.value).split("`")[1].split()[1:])
    (change,) = store.propose(draft).staged
    assert change.files[0].before
