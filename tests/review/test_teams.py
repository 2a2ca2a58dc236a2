"""Several people approving on their own branches."""

import subprocess

import pytest

from refl.store import receipts
from support import SHIP_DOCS, git


def kinds(store, **options):
    return [problem.kind for problem in store.verify(**options).problems]


@pytest.fixture
def apart(store, land):
    """Approve one thing on the branch `side` and another on `main`, with the hook installed."""
    land(files={"notes.md": "Notes.\n"})
    store.install_hook()

    def apart(theirs, ours):
        git(store.root, "switch", "-c", "side")
        first = theirs()
        git(store.root, "switch", "main")
        return first, ours()

    return apart


def version(land, text=SHIP_DOCS, notes="Notes.\n"):
    return lambda: land(text, {"notes.md": notes} if notes else None)


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_different_things_merge_cleanly(store, apart, keep, land, how):
    theirs, ours = apart(
        lambda: [keep("Use pnpm."), version(land, notes="Other.\n")()],
        lambda: [keep("Use tabs."), version(land, SHIP_DOCS + "- More.\n")()],
    )
    if how == "rebase":
        git(store.root, "rebase", "side")
    else:
        git(store.root, "merge", "--squash" if how == "squash" else "--no-commit", "side")
        git(store.root, "commit", "-m", "Merge")
    assert kinds(store, base="side") == []
    for change in theirs + ours:
        assert store.rollback(change.id).change


def test_the_same_edit_twice_is_no_conflict(store, apart, land):
    same = version(land, SHIP_DOCS + "- More.\n")
    apart(same, same)
    git(store.root, "merge", "side", "-m", "Merge")
    assert store.verify().ok


@pytest.mark.parametrize("how", ["--no-commit", "--squash"])
@pytest.mark.parametrize("settled", ["Theirs.\n", "Ours.\n", "Both.\n", None])
@pytest.mark.parametrize("ours", ["Ours.\n", None])
def test_two_edits_of_one_file_are_settled_by_adopt(store, apart, land, refl, how, ours, settled):
    changes = apart(version(land, notes="Theirs.\n"), version(land, notes=ours))
    assert subprocess.run(["git", "merge", how, "side"]).returncode == 1
    file = store.root / "skills/ship-docs/notes.md"
    file.write_text(settled) if settled else file.unlink()
    git(store.root, "add", "--all")
    done = subprocess.run(["git", "commit", "-m", "Merge"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "refl adopt skills/ship-docs/notes.md" in done.stderr
    (problem,) = store.verify().problems
    assert all(change.id in problem.message for change in changes)

    (resolution,) = store.adopt("skills/ship-docs/notes.md").staged
    assert "joins the separate changes" in refl("diff", resolution.id).out
    store.approve(resolution.id)
    assert store.verify().ok
    assert (file.read_text() if file.exists() else None) == settled


def test_a_branch_that_is_behind_has_removed_nothing(store, apart, keep):
    apart(lambda: keep("Use pnpm."), lambda: keep("Use tabs."))
    assert kinds(store, base="side") == []
    assert kinds(store, base="side^{tree}") == ["removed-receipt"]


def test_a_reverted_approval_shows_only_against_the_base(store, keep, refl):
    keep("Use pnpm.")
    git(store.root, "revert", "--no-edit", "HEAD")
    assert store.verify().ok
    assert "refl rollback" in refl("verify", "--base", "HEAD^", code=1).out


def test_a_rewritten_receipt_shows_against_the_base(store, keep):
    file = store.root / receipts.path_of(keep("Use pnpm.").id)
    file.write_text(file.read_text() + "\n")
    git(store.root, "commit", "-am", "Rewrite")
    assert kinds(store, base="HEAD^") == ["altered-receipt"]


def test_a_purged_detail_and_a_changed_policy_are_noted(store, keep, refl):
    git(store.root, "rm", receipts.detail_path_of(keep("Use pnpm.").id))
    with (store.root / "refl.yaml").open("a") as file:
        file.write("scan:\n  fail_on: none\n")
    git(store.root, "commit", "-am", "Loosen")
    notes = refl("verify", "--base", "HEAD^", "--json").json["notes"]
    assert [note["kind"] for note in notes] == ["purged-detail", "changed-policy"]
    assert "adds fail_on (none)" in notes[1]["message"]


def test_a_shallow_clone(store, keep, refl, tmp_path):
    lost = keep("Use pnpm.")
    git(store.root, "switch", "-c", "side")
    git(store.root, "revert", "--no-edit", "HEAD")
    keep("Use tabs.")
    git(tmp_path, "clone", "--depth=1", store.root.as_uri(), "clone")
    verify = ("verify", "--store", tmp_path / "clone", "--base")
    assert "git fetch" in refl(*verify, "origin/main", code=4).err
    assert "git fetch" in refl(*verify, "", code=4).err
    git(tmp_path / "clone", "fetch", "--depth=1", "origin", "main")
    (problem,) = refl(*verify, "FETCH_HEAD", "--json", code=1).json["problems"]
    assert problem["path"] == receipts.path_of(lost.id)


def test_committed_litter_is_reported(store, ship_docs):
    (ship_docs.parent / "Thumbs.db").write_text("Anything at all.")
    assert store.verify().ok
    git(store.root, "add", "--all")
    git(store.root, "commit", "-m", "Litter")
    assert kinds(store) == ["refused"]
