import json

import pytest

from entries import put
from hosting import event
from refl import Store
from refl.adapters.hook.timing import is_about_certain_files
from serving import Session
from support import git

NO_NPM = json.dumps([{"kind": "command", "commands": ["npm install"]}])


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project)


def test_a_small_store_comes_whole_but_for_what_is_about_a_file(store):
    put(store, "Use pnpm, not npm.", enforce=NO_NPM)
    put(store, "The office is in Bonn.", type="fact")
    put(store, "app.py is generated.")
    session = Session()
    start = session.start()
    assert "pnpm" in start and "Bonn" in start and "generated" not in start
    assert "generated" in session.read("app.py")


def test_a_large_store_starts_with_what_nothing_else_would_bring(store):
    standing = [
        put(store, "You are Ada.", type="persona"),
        put(store, "Reads on a phone.", type="profile"),
        put(store, "app.py is the only entry point.", pinned=True),
        put(store, "Keep functions short.", type="playbook"),
        put(store, "Always answer in British English."),
        put(store, "Schreibe niemals lange Antworten, und bleibe immer sachlich."),
        put(store, "Add a line to app.py with every release.", type="playbook"),
        put(
            store,
            "Prefer yarn.",
            type="playbook",
            enforce=NO_NPM.replace("{", '{"action": "warn", '),
        ),
    ]
    later = [put(store, f"Server {n} is in rack {n}.", type="fact") for n in range(5)]
    later.append(put(store, "Use pnpm, not npm.", type="playbook", enforce=NO_NPM))
    later.append(put(store, "Install Graphviz.", type="error", signature="dot: not found"))
    session = Session()
    start = session.start()
    assert [each.text for each in standing if each.id not in start] == []
    assert [each.text for each in later if each.id in start] == []
    assert "pnpm" in session.prompt("install it with npm")
    whole = store.context_block()  # for a host with no hook
    assert len(whole.included) == len(standing + later)


def test_what_is_pinned_comes_before_more_important_rules(store):
    store.configure("context_budget", "200")
    put(store, "Be kind.", pinned=True, importance=1)
    for number in range(30):
        put(store, f"Always keep to convention {number}.", type="playbook", importance=5)
    assert "Be kind." in Session().start()


@pytest.mark.parametrize(
    ("lesson", "waits"),
    [
        ("In `app.py`, keep the imports sorted.", True),
        ("When you edit ./app.py, bump the version.", True),
        ("When: editing app.py\nDo: bump the version", True),
        ("Never edit app.py.", True),
        ("No default exports in src/**/*.ts.", True),
        ("Read app.py before anything else.", False),
        ("Name new tests *.spec.ts.", False),
        ("secrets.json must never exist.", False),
        ("Node.js is banned.", False),
    ],
)
def test_only_a_lesson_that_holds_in_a_file_waits_for_it(project, lesson, waits):
    assert is_about_certain_files(lesson, project) == waits


def test_the_agent_is_told_that_an_entry_may_be_out_of_date(store, keep):
    keep("The routes are in app.py.")
    assert "out of date" not in Session().prompt("routes")
    git(store.root, "mv", "app.py", "main.py")
    git(store.root, "commit", "-m", "Rename")
    for told in (Session("s2").prompt("routes"), store.context("routes")):
        assert "may be out of date" in told and "main.py" in told


def test_the_person_hears_at_the_start_of_a_rule_that_cannot_load(store, refl):
    broken = put(store, "Use pnpm.", enforce='[{"kind": "telepathy"}]')
    reply = refl("hook", "claude-code", stdin=event("SessionStart")).json
    assert broken.id in reply["systemMessage"]
    assert "pnpm" in reply["hookSpecificOutput"]["additionalContext"]
