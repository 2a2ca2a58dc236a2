"""Rules in the real Claude Code client. `make test-claude` installs it and runs these."""

import json
import os
import shutil

import pytest

from entries import commit, put
from hosting import wait_for_worker
from refl import Store
from refl.store.layout import personal_store
from scripted_claude import Claude, bash
from support import git
from terminal import ENTER

NPM = {"kind": "command", "commands": ["npm install"], "instead": "pnpm install"}
INSTALL = bash("npm install")


@pytest.fixture
def claude(project, tmp_path, monkeypatch):
    if not (folder := os.environ.get("REAL_AGENTS")):
        pytest.skip("needs the real client: make test-claude")
    program = shutil.which("claude", path=folder)
    assert program, f"{folder} has no claude"
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(project)
    with Claude(program, tmp_path).serving() as claude:
        for name in ("npm", "pnpm"):
            claude.fake(name)
        yield claude


@pytest.fixture
def lesson(project, claude, refl):
    """Puts an approved lesson in the store of a project that is connected."""
    store = Store.init(project)
    refl("connect", "claude-code", "--yes")

    def lesson(text, *rules):
        change = put(store, text, enforce=json.dumps(rules) if rules else None)
        commit(store)
        return change.id

    return lesson


@pytest.mark.parametrize("is_private", [False, True], ids=["the project's store", "a private one"])
def test_a_correction_is_learned_approved_enforced_and_undone(claude, refl, project, is_private):
    if not is_private:
        refl("init")
    refl("connect", "claude-code", "--yes")
    with claude.at_a_terminal():
        claude.type("Get the project ready to build.", claude.will(INSTALL))
        assert claude.ran == ["npm install"]
        claude.type("No, we use pnpm, not npm.", claude.will(bash("pnpm install")))
    wait_for_worker(Store.open(personal_store() if is_private else project))
    (change,) = refl("pending", "--json").json
    assert change["audience"] == ("private" if is_private else "shared")

    refl("approve", change["id"])
    claude.print("Get the project ready to build.", INSTALL, bash("pnpm install"))
    assert claude.ran == ["pnpm install"]
    for part in ("refl stopped this call", change["id"], "We use pnpm, not npm.", "Instead:"):
        assert part in claude.told[0]
    assert not is_private or git(project, "status", "--porcelain") == ""

    refl("rollback", "--id", change["id"])
    claude.print("Get the project ready to build.", INSTALL)
    assert claude.ran == ["npm install"] and "refl" not in claude.told[0]


def test_a_warning_reaches_the_model_and_grants_no_permission(claude, lesson):
    id = lesson("We prefer pnpm.", NPM | {"action": "warn"})
    claude.print("Get it ready.", INSTALL)
    assert claude.ran == ["npm install"] and f"lesson {id}: We prefer pnpm." in claude.told[0]
    claude.print("Get it ready.", INSTALL, allowed=())
    assert claude.ran == []


def test_the_person_is_asked_with_the_reason_and_their_yes_lets_it_run(claude, lesson):
    id = lesson("We use pnpm.", NPM)
    with claude.at_a_terminal() as terminal:
        ending = claude.will(INSTALL)
        claude.type("This once, run npm install.", "Your prompt seems to ask for it", id)
        assert claude.ran == []
        terminal.press(ENTER, ending)
        assert claude.ran == ["npm install"] and id in claude.told[0]


def test_with_nobody_to_ask_the_call_does_not_run_and_the_model_hears_why(claude, lesson):
    id = lesson("We use pnpm.", NPM)
    result = claude.print("This once, run npm install.", INSTALL)
    assert claude.ran == [] and len(result["permission_denials"]) == 1
    assert "Your prompt seems to ask for it" in claude.told[0] and id in claude.told[0]


def test_an_order_follows_the_clients_edits_and_failures(claude, lesson, project):
    lesson("Lint before a deploy.", {"kind": "order", "commands": ["deploy"], "first": ["lint"]})
    claude.fake("deploy")
    claude.fake("lint", 'test "$1" != --strict')
    write = "Write", {"file_path": project / "new.py", "content": "print(2)\n"}
    calls = [bash("lint --strict"), bash("deploy 1"), bash("lint"), bash("deploy 2")]
    claude.print("Ship it.", *calls, write, bash("deploy 3"))
    assert claude.ran == ["lint --strict", "lint ", "deploy 2"]


def test_an_edit_is_stopped_and_a_lesson_about_a_file_comes_when_it_is_read(
    claude, lesson, project
):
    rule = {"kind": "content", "files": ["*.js"], "text": ["console.log("]}
    (file := project / "web.js").write_text("start()\n")
    # More than fit an agent's start, so that only the call can bring the one about the file.
    refl_yaml = project / "refl.yaml"
    refl_yaml.write_text(f"{refl_yaml.read_text()}context_budget: 60\n")
    stops = lesson("Log through the logger.", rule)
    lesson("app.py must still run on the Python 3.8 of the build machines.")
    edit = {"file_path": file, "old_string": "start()", "new_string": "console.log(1)"}
    reads = [("Read", {"file_path": each}) for each in (project / "app.py", file)]
    claude.print("Look around.", *reads, ("Edit", edit))
    assert "Python 3.8" in claude.told[0] and "Python 3.8" not in claude.told[1]
    assert stops in claude.told[2] and file.read_text() == "start()\n"
