"""Content and path rules, run by real commits."""

import os
import subprocess

import pytest

from refl import Store
from refl.githook import early
from refl.store.layout import personal_store
from support import git
from written_rules import approved, rule

PRINT = rule("content", text="print(", files="*.py", instead="log.info")


@pytest.fixture
def store(project):
    store = Store.init(project / "agent")
    store.install_hook()
    return store


def commit(folder, path, text, **variables):
    (folder / path).write_text(text)
    git(folder, "add", path)
    command, env = ["git", "commit", "-m", "By hand"], os.environ | variables
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stderr


def test_a_content_rule_stops_a_commit_and_says_how_to_insist(store, project):
    id = approved(store, "Use the logger.", PRINT)
    code, told = commit(project, "app.py", "print(1)\nprint(2)\n")
    assert code == 1
    assert f"app.py:2: print(2) goes against lesson {id}: Use the logger. Instead: log.info" in told
    assert "REFL_SKIP_RULES=1" in told
    assert commit(project, "app.py", "print(1)\nprint(2)\n", REFL_SKIP_RULES="1") == (0, "")


def test_skipping_the_rules_still_guards_the_store(store, project):
    approved(store, "Use the logger.", PRINT)
    assert commit(project, "agent/memories/shared/a.md", "By hand.", REFL_SKIP_RULES="1")[0] == 1


def test_a_path_rule_only_warns(store, project):
    approved(store, "Leave the lock.", rule("path", files="uv.lock"))
    code, told = commit(project, "uv.lock", "generated")
    assert code == 0
    assert "note: uv.lock goes against lesson" in told


def test_the_persons_own_rule_holds_in_a_linked_work_tree_too(store, project, tmp_path):
    approved(Store.open(), "Use the logger.", PRINT)
    git(project, "worktree", "add", tmp_path / "linked")
    assert commit(tmp_path / "linked", "new.py", "print(2)\n")[0] == 1


def test_a_merge_answers_only_for_what_neither_side_had(store, project):
    git(project, "switch", "-c", "old")
    commit(project, "old.py", "print(2)\n")
    git(project, "switch", "main")
    approved(store, "Use the logger.", PRINT)
    git(project, "merge", "--no-commit", "old")
    assert commit(project, "old.py", "print(2)\nprint(3)\n")[0] == 1
    assert commit(project, "old.py", "print(2)\n") == (0, "")


def test_rules_about_commands_keep_the_early_exit(store, project, monkeypatch):
    monkeypatch.chdir(project)
    approved(store, "Use pnpm.", rule("command", commands="npm"))
    assert early.nothing_to_check()
    approved(store, "Use the logger.", PRINT)
    assert not early.nothing_to_check()
    assert personal_store().as_posix().endswith(early.OWN_STORE)
