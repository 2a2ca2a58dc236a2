"""A store among the user's own git habits."""

import os
import shutil

import pytest

from refl import Conflict, Store
from support import SHIP_DOCS, git, snapshot, texts, write_skill


def approve_memory(store, text="Use pnpm."):
    return store.approve(store.remember(text).staged[0].id)[0]


@pytest.mark.parametrize("folder", [".", "agent mémoire"])
def test_staged_and_unstaged_work_stays_as_it_is(project, folder):
    (project / "app.py").write_text("print(2)\n")
    git(project, "add", "app.py")
    (project / "app.py").write_text("print(3)\n")
    (project / "new.txt").write_text("untracked")
    before = git(project, "status", "--porcelain")

    store = Store.init(project / folder)
    change = approve_memory(store)
    assert store.log()[0].commit == git(project, "rev-parse", "HEAD")
    assert store.verify().ok
    store.rollback(change.id)

    assert git(project, "status", "--porcelain") == before
    assert git(project, "show", ":app.py") == "print(2)"
    assert git(project, "show", "HEAD:app.py") == "print(1)"


def test_init_keeps_the_projects_attributes_and_can_be_repeated(project):
    (project / ".gitattributes").write_text("*.png binary")
    git(project, "add", ".")
    git(project, "commit", "-m", "Attributes")
    before = snapshot(Store.init(project))
    assert snapshot(Store.init(project)) == before
    assert git(project, "show", "HEAD:.gitattributes").startswith("*.png binary\n")


def test_init_does_not_commit_the_users_unfinished_attributes(project, caplog):
    (project / ".gitattributes").write_text("*.png binary\n")
    Store.init(project)
    assert ".gitattributes" not in git(project, "ls-files")
    assert "Commit it yourself" in caplog.text


def test_a_store_in_an_ignored_folder_gets_its_own_repository(project):
    (project / ".gitignore").write_text("/private/\n")
    head = git(project, "rev-parse", "HEAD")
    approve_memory(Store.init(project / "private"))
    assert git(project, "rev-parse", "HEAD") == head


def test_init_offers_the_skills_that_are_there(project, refl):
    write_skill(project / "skills/ship-docs")
    write_skill(project / "skills/ops/deploy", SHIP_DOCS.replace("ship-docs", "deploy"))
    write_skill(project / ".claude/skills/lint", SHIP_DOCS.replace("ship-docs", "lint"))
    write_skill(project / "skills/broken", "no frontmatter")
    result = refl("init", project, "--json").json
    assert len(result["staged"]) == 3
    assert "skills/broken/SKILL.md:1" in result["skipped"][0]["reason"]

    store = Store.open(project)
    assert store.recall("documentation") == []
    store.approve_each(None)
    assert {hit.id for hit in store.recall("documentation")} == {"ship-docs", "deploy", "lint"}


def test_approval_waits_for_a_merge_to_end(store):
    (change,) = store.remember("Use pnpm.").staged
    (store.root / ".git/MERGE_HEAD").write_text(git(store.root, "rev-parse", "HEAD"))
    with pytest.raises(Conflict, match="merge is in progress"):
        store.approve(change.id)
    assert len(store.pending()) == 1


def test_inherited_git_variables_do_not_redirect_an_approval(store, project, monkeypatch):
    head = git(project, "rev-parse", "HEAD")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(project / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
        approve_memory(store)
    assert git(project, "rev-parse", "HEAD") == head
    assert git(project, "status", "--porcelain") == ""
    assert store.verify().ok


@pytest.mark.parametrize(
    "command",
    [
        "update-index --index-version 4",
        "update-index --split-index",
        "switch --detach",
        "config core.autocrlf true",
        "config log.showSignature true",
    ],
)
def test_unusual_repository_states(store, command):
    git(store.root, *command.split())
    change = approve_memory(store)
    assert store.log()[0].commit == change.commit
    assert git(store.root, "status", "--porcelain") == ""


def test_a_sha256_repository(tmp_path):
    git(tmp_path, "init", "--object-format=sha256", "store")
    store = Store.init(tmp_path / "store")
    store.rollback(approve_memory(store).id)
    assert store.verify().ok


def test_a_linked_work_tree(store, tmp_path):
    git(store.root, "worktree", "add", str(tmp_path / "tree"), "-b", "side")
    linked = Store.open(tmp_path / "tree")
    approve_memory(linked)
    assert linked.verify().ok
    assert store.log() == []


def test_recall_follows_a_branch_switch(store):
    git(store.root, "switch", "-c", "side")
    approve_memory(store)
    assert texts(store.recall("pnpm")) == ["Use pnpm."]
    git(store.root, "switch", "main")
    assert store.recall("pnpm") == []


def test_edits_on_two_branches_are_reported_and_resolved(store, land, ship_docs):
    git(store.root, "switch", "-c", "side")
    side = land(SHIP_DOCS + "- Links can rot.\n")
    git(store.root, "switch", "main")
    land(SHIP_DOCS.replace("# Ship docs", "# Shipping"))
    git(store.root, "merge", "side", "-m", "Merge")
    assert "diverged" in [problem.kind for problem in store.verify().problems]
    store.approve(store.adopt().staged[0].id)
    assert store.verify().ok
    assert store.blame("ship-docs")[-1].change.id == side.id
    assert "# Shipping" in ship_docs.read_text()
    assert "Links can rot" in ship_docs.read_text()


def test_trailers_repeat_the_receipt_and_cannot_be_forged(store, keep):
    change = keep("Use pnpm.\n\nRefl-Reviewer: forged", author="bot\nRefl-Reviewer: forged")
    trailers = git(store.root, "log", "-1", "--format=%(trailers:only)").splitlines()
    assert f"Refl-Id: {change.id}" in trailers
    reviewers = [line for line in trailers if line.startswith("Refl-Reviewer")]
    assert reviewers == ["Refl-Reviewer: Tester <tester@example.invalid>"]


def test_nothing_builds_on_a_squash_that_is_not_committed(store):
    git(store.root, "switch", "-c", "side")
    change = approve_memory(store)
    git(store.root, "switch", "main")
    git(store.root, "merge", "--squash", "side")
    with pytest.raises(Conflict, match="not committed"):
        store.rollback(change.id)


def test_a_detached_head_is_pointed_out(store, caplog):
    git(store.root, "switch", "--detach")
    approve_memory(store)
    assert "on no branch" in caplog.text


def test_a_commit_keeps_every_other_entry_of_the_tree(project):
    (project / "sub dir/é").mkdir(parents=True)
    (project / "sub dir/é/link").symlink_to("../../app.py")
    git(project, "add", ".")
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub dir/module")
    git(project, "commit", "-m", "More")
    store = Store.init(project / "sub dir/é")
    skill = {"SKILL.md": SHIP_DOCS}
    for files in (
        skill | {"a": "file"},
        {"a": None, "a/b/c": "deep"},
        {"a/b/c": None, "a": "file"},
    ):
        store.approve(store.write_skill("ship-docs", files).staged[0].id)
        assert git(project, "write-tree") == git(project, "rev-parse", "HEAD^{tree}")
    assert "module" in git(project, "ls-tree", "-r", "HEAD") and not git(
        project, "fsck", "--no-dangling"
    )


@pytest.mark.parametrize("has_env", [True, False])
def test_39_the_environment_is_never_altered(store, project, tmp_path, monkeypatch, has_env):
    head, programs = git(project, "rev-parse", "HEAD"), tmp_path / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    altered = []
    with monkeypatch.context() as patch:
        patch.setenv("GIT_SSH_COMMAND", "ssh -i key")
        patch.setenv("GIT_DIR", str(project / ".git"))
        patch.setenv("PATH", os.environ["PATH"] if has_env else str(programs))
        with monkeypatch.context() as watch:
            watch.setattr(os, "putenv", lambda name, _: altered.append(name))
            watch.setattr(os, "unsetenv", altered.append)
            store.rollback(approve_memory(store).id)
    assert altered == []
    assert git(project, "rev-parse", "HEAD") == head and len(store.log()) == 2
