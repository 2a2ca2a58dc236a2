"""A purge reaches the report's counts, and all that the hook keeps."""

import json

import pytest

from entries import commit, put
from hosting import event, files_with
from refl import Store
from refl.recall import events, tally, usage
from refl.store.layout import Layout
from support import chat

LESSON = "Never run `zebrafish deploy`, and leave src/quokka.py alone."
RULE = {"kind": "command", "commands": ["zebrafish deploy"]}
SESSION, USER = "session-narwhal", "ocelot"


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project)


def work(refl, store, *options, **fields):
    """A session in which the lesson is served, stops a call and is said again."""
    call = {"tool_name": "Bash", "tool_input": {"command": "zebrafish deploy"}}
    for name, more in (
        ("SessionStart", {}),
        ("UserPromptSubmit", {"prompt": "What does zebrafish do for quokka?"}),
        ("PreToolUse", call),
    ):
        refl("hook", "claude-code", *options, stdin=event(name, session_id=SESSION, **more))
    store.learn(chat("Ship it.", "Shipping.", LESSON, session=SESSION), **fields)


def numbers(store):
    return [(each.served, each.stopped, each.corrected_again) for each in store.report().lessons]


def test_no_local_state_keeps_a_purged_entry_s_words_or_counts(store, refl, home):
    id = put(store, LESSON, enforce=json.dumps([RULE])).id
    commit(store)
    work(refl, store)
    assert numbers(store) == [(1, 1, 1)] and files_with("quokka", home)
    assert "3 counts of `refl report`" in refl("purge", id, "--yes").out
    assert [files_with(word, store.root, home) for word in ("zebrafish", "quokka")] == [[], []]
    layout = Layout.at(store.root)
    assert id not in {each.id for each in events.of(layout)} and not usage.counts(layout)


@pytest.mark.parametrize("named", [("--session", SESSION), ("--user", USER)])
def test_a_session_s_or_a_user_s_counts_go_and_others_stay(store, refl, home, named):
    id = put(store, LESSON, enforce=json.dumps([RULE])).id
    commit(store)
    work(refl, store, "--user", USER, user=USER)
    tally.note(Layout.at(store.root), "served", [id], "another")
    assert numbers(store) == [(2, 1, 1)]
    refl("purge", *named, "--yes")
    assert [files_with(word, store.root, home) for word in ("narwhal", USER)] == [[], []]
    assert numbers(store) == [(1, 0, 0)] and store.report().weeks == []


def test_a_session_that_left_nothing_but_counts_can_be_purged(store, keep, refl):
    tally.note(Layout.at(store.root), "served", [keep(LESSON).id], SESSION)
    assert refl("purge", "--session", SESSION, "--yes", "--json").json["counts"] == 1
    assert files_with("narwhal", store.root) == []
