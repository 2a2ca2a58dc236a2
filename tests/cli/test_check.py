"""`refl check`, on a project whose store is in a subfolder."""

import os
import shutil

import pytest

from refl import BadInput, Store
from support import git
from written_rules import approved, rule

LOG = rule("content", text="console.log", files="**/*.js", instead="log.info")


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project / "refl-store")


@pytest.fixture
def write(project):
    def write(path, text, commit=False):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        git(project, "add", "-A")
        if commit:
            git(project, "commit", "-m", "Change")

    return write


def places(result):
    return [(each.path, each.line) for each in result.breaches]


def test_a_command(store, refl):
    id = approved(store, "Use pnpm.", rule("command", commands="npm", instead="pnpm add"))
    approved(store, "Lint first.", rule("order", commands="git push", first="make lint"))
    assert refl("check", "cd web && npm i", code=1).out.splitlines() == [
        "npm i",
        f"  Against lesson {id}: Use pnpm.",
        "  Instead: pnpm add",
        "Not applied without --ran: 1 order rule.",
        "The command checked against 1 rule: 1 breach.",
    ]
    assert "Lint first." in refl("check", "--command", "git push", "--json").json["notes"][0]
    refl("check", "--", "npm", "i", "-D", "a b", code=1)
    assert "first run make lint" in refl("check", "git push", "--ran", "ls", code=1).out
    refl("check", "git push", "--ran", "make lint")
    assert "does not parse" in refl("check", "npm i 'a", code=4).err
    refl("rollback", "--id", id, "--yes")
    refl("check", "npm i")


def test_staged_changes_by_default(store, write, refl, project, monkeypatch):
    id = approved(store, "No logging.", LOG)
    approved(store, "Leave vendor.", rule("path", files="vendor/", action="warn"))
    write("vendor/a.bin", b"\0console.log")
    assert "1 warning" in refl("check").out
    write("src/a.js", "// console.log\r\nconsole.log(1)\r\n")
    (project / "src/a.js").write_text("")
    monkeypatch.chdir(project / "vendor")
    assert "src/a.js:2: console.log(1)" in refl("check", code=1).out
    assert refl("check", "--staged", "--json", code=1).json["breaches"][0] == {
        "id": id,
        "lesson": "No logging.",
        "kind": "content",
        "action": "deny",
        "what": "console.log(1)",
        "path": "src/a.js",
        "line": 2,
        "instead": "log.info",
    }


def test_renames_binaries_encodings_and_odd_names(store, write, project, refl):
    approved(store, "No logging.", LOG, rule("path", files="vendor/"))
    old = "console.log(1)\n" + "".join(f"step({n})\n" for n in range(20))
    write("old.txt", old)
    write("vendor/a", "a", commit=True)
    git(project, "mv", "old.txt", "new.js")
    git(project, "mv", "vendor/a", "a")
    write("new.js", old + "more()\n")
    write("binary.js", b"\0\nconsole.log(2)")
    os.symlink("console.log", project / "link.js")
    write("wide.js", "\nconsole.log(3)".encode("utf-16"))
    write('é "\n\x1b[2J.js', b"\xff\nconsole.log(4)")
    assert places(store.check()) == [("vendor/a", None), ("wide.js", 2), ('é "\n\x1b[2J.js', 2)]
    assert "\x1b" not in refl("check", code=1).out


def test_a_first_commit(store, tmp_path):
    approved(store, "No logging.", LOG)
    git(tmp_path, "init", "new")
    (tmp_path / "new/a.js").write_text("console.log(1)")
    git(tmp_path / "new", "add", ".")
    assert places(store.check(project=tmp_path / "new")) == [("a.js", 1)]


def test_a_range_is_what_the_branch_changed(store, write, project, refl):
    approved(store, "No logging.", LOG)
    write("old.js", "console.log(0)", commit=True)
    git(project, "switch", "-c", "change")
    write("a.js", "console.log(1)", commit=True)
    git(project, "switch", "main")
    write("old.js", "", commit=True)
    assert places(store.check(commits="main..change")) == [("a.js", 1)]
    assert "no changes" in refl("check", "--base", "main").out
    assert "does not have 'gone'" in refl("check", "--range", "gone..HEAD", code=4).err


def test_a_range_cannot_drop_the_rule_that_judges_it(store, write, project):
    id = approved(store, "No logging.", LOG)
    git(project, "switch", "-c", "change")
    approved(store, "No logging.", LOG._replace(action="warn"))
    write("a.js", "console.log(1)", commit=True)
    result = store.check(commits="main..")
    assert [each.id for each in result.blocking] == [id]
    assert "main has a rule that is changed or missing here" in result.notes[0]


def test_a_rule_that_was_never_approved_judges_nothing(store, write, project):
    by_hand = "---\nenforce: {kind: content, text: console.log}\n---\nNo logging.\n"
    write("refl-store/memories/shared/a.md", by_hand, commit=True)
    write("a.js", "console.log(1)", commit=True)
    assert store.check(commits="HEAD^..HEAD").ok


def test_the_stores_own_files_break_no_rule(store):
    approved(store, "Never say simply.", rule("content", text="simply", files=["*.md", "*.json"]))
    result = store.check(commits="HEAD^..HEAD")
    assert (result.rules, result.breaches) == (1, [])


def test_another_users_rule_does_not_apply(store, refl):
    (change,) = store.remember("Use pnpm, never npm.", user="ann").staged
    store.approve(change.id)
    assert "No rule is in force" in refl("check", "npm install").out
    refl("check", "npm install", "--user", "ann", code=1)
    with pytest.raises(BadInput):
        store.as_user("bob").check("npm install", user="ann")


def test_a_rule_that_cannot_load_is_not_a_pass(store, refl):
    id = approved(store, "No logging.", LOG)
    (store.root / f".refl/receipts/{id[:2]}/{id}.json").write_text("{}")
    shutil.rmtree(store.root / ".refl/local")  # as in a new clone
    assert "not in force" in refl("check", "ls", code=4).err


@pytest.mark.parametrize(
    "words",
    [["ls", "--staged"], [" "], ["--range", "main"], ["--ran", "ls"], ["--rules-from", "main"]],
)
def test_bad_usage(store, refl, words):
    refl("check", *words, code=2)


def test_without_a_store_none_is_made(project, refl, home, monkeypatch):
    monkeypatch.chdir(project)
    assert "There is no store" in refl("check", code=2).err
    assert not (home / ".local").exists()
