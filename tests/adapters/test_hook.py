import json
import os
import subprocess
import sys
import time

import pytest

from entries import repository
from hosting import claude_transcript, event, wait_for_worker
from refl.adapters import background
from refl.store.layout import Layout
from support import GITHUB_TOKEN, SHIP_DOCS, snapshot, texts, write_skill

CORRECTION = "No, we use pnpm, not npm."


@pytest.fixture
def hook(refl):
    def hook(name, *options, **fields):
        result = refl("hook", "claude-code", *options, stdin=event(name, **fields))
        reply = json.loads(result.out or "{}")
        output = reply.pop("hookSpecificOutput", {})
        assert output.pop("hookEventName", name) == name
        return reply | output

    return hook


@pytest.fixture
def tool(hook):
    def tool(name, **given):
        given = {key: str(value) for key, value in given.items()}
        return hook("PreToolUse", tool_name=name, tool_input=given)

    return tool


def test_a_session_starts_with_the_block_and_tells_the_person_of_the_queue(store, keep, hook):
    keep("Deploy to us-west-2.", type="playbook")
    store.remember("Logs are kept for a month.")
    reply = hook("SessionStart", source="startup")
    assert "us-west-2" in reply["additionalContext"] and "Logs" not in reply["additionalContext"]
    assert "1 pending change, the oldest from just now" in reply["systemMessage"]
    assert "systemMessage" not in hook("SessionStart", source="compact")


def test_the_reminder_gives_the_age(store, hook, monkeypatch):
    monkeypatch.setattr("refl.store.change.now", lambda: "2020-01-01T00:00:00.000000Z")
    store.remember("Logs are kept for a month.")
    assert "days old" in hook("SessionStart")["systemMessage"]


def test_a_prompt_gets_only_what_is_relevant_approved_and_in_scope(store, keep, hook, tmp_path):
    here, there = (repository(tmp_path / n, f"https://git.invalid/a/{n}") for n in ("app", "web"))
    keep("Deploy to us-west-2.")
    keep("Invoices are in euros.", type="playbook")
    keep("Deploy on Fridays only.", user="ana")
    keep("Deploy with the web script.", project=there)
    store.remember("Deploy to eu-west-1.")
    asked = {"prompt": "how do I deploy?", "cwd": str(here)}
    block = hook("UserPromptSubmit", "--store", store.root, **asked)["additionalContext"]
    assert [line[17:] for line in block.splitlines() if line[0] == "-"] == ["Deploy to us-west-2."]
    options = "--store", store.root, "--user", "ana"
    assert "Fridays" in hook("UserPromptSubmit", *options, **asked)["additionalContext"]
    assert hook("UserPromptSubmit", prompt="write a poem") == {}
    assert store.status().most_used[0].use.times == 2


def test_the_prompt_hook_loads_neither_typer_nor_a_model(store, keep):
    keep("Deploy to us-west-2.")
    store.recall("deploy")
    command = [sys.executable, "-X", "importtime", "-m", "refl", "hook", "claude-code"]
    sent = event("UserPromptSubmit", prompt="deploy")
    done = subprocess.run(command, input=sent, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "us-west-2" in done.stdout
    assert not loaded & {"typer", "rich", "git", "yaml", "refl.models", "refl.api"}


def test_a_failed_call_gets_the_fix_for_that_error(keep, hook):
    keep("bash: line 1: dot: command not found", type="error", fix="Install Graphviz.")
    keep("bash: line 1: jq: command not found", type="error", fix="Install jq.")
    failed = lambda error, **more: hook("PostToolUseFailure", error=error, **more)  # noqa: E731
    fix = failed("Exit code 127\n/bin/sh: 4: dot: command not found")["additionalContext"]
    assert "Graphviz" in fix and "jq" not in fix
    assert failed("Exit code 127\nbash: rg: command not found") == {}
    assert failed("dot: command not found", is_interrupt=True) == {}


def test_an_edit_of_the_store_is_denied_and_staged(store, ship_docs, tool):
    reply = tool("Edit", file_path=ship_docs, old_string="make docs", new_string="make html")
    (change,) = store.pending()
    assert reply["permissionDecision"] == "deny" and change.id in reply["permissionDecisionReason"]
    assert (change.author, change.session) == ("claude-code", "s1")
    assert ship_docs.read_text() == SHIP_DOCS
    store.approve(change.id)
    assert "make html" in ship_docs.read_text()


def test_a_link_or_a_detour_does_not_get_round_it(store, ship_docs, tool, tmp_path):
    (tmp_path / "link").symlink_to(ship_docs.parent)
    for path in (tmp_path / "link/SKILL.md", store.root / "memories/../skills/ship-docs/SKILL.md"):
        assert tool("Write", file_path=path, content=SHIP_DOCS + "- More.\n")["permissionDecision"]
    assert len(store.pending()) == 1


def test_the_files_of_a_new_skill_become_one_change(store, tool):
    folder = store.root / "skills/ship-docs"
    early = tool("Write", file_path=folder / "scripts/go.sh", content="#!/bin/sh\n")
    assert "SKILL.md first" in early["permissionDecisionReason"]
    tool("Write", file_path=folder / "SKILL.md", content=SHIP_DOCS)
    tool("Write", file_path=folder / "scripts/go.sh", content="#!/bin/sh\n")
    (change,) = store.pending()
    assert [file.after.mode for file in change.files] == ["100644", "100755"]


def test_an_exported_skill_is_guarded_and_the_hosts_own_is_not(store, ship_docs, tool, home):
    own = write_skill(home / ".claude/skills/mine")
    store.connect("claude-code")
    assert tool("Write", file_path=own / "SKILL.md", content="x") == {}
    exported = home / ".claude/skills/ship-docs/SKILL.md"
    tool("Edit", file_path=exported, old_string="stale", new_string="old")
    assert store.pending()[0].paths == ["skills/ship-docs/SKILL.md"]


def test_auto_memory_is_staged_without_secrets_and_its_index_is_not(store, tool, home):
    folder = home / ".claude/projects/-srv-app/memory"
    note = f"---\nname: x\nmetadata:\n  type: user\n---\nAna's token is {GITHUB_TOKEN}.\n"
    assert tool("Write", file_path=folder / "x.md", content=note)["permissionDecision"] == "deny"
    index = tool("Write", file_path=folder / "MEMORY.md", content="- [X](x.md) - about Ana\n")
    (change,) = store.pending()
    assert change.entry.type == "profile" and GITHUB_TOKEN not in change.text
    assert "Nothing new was staged" in index["permissionDecisionReason"]


def test_a_moved_auto_memory_folder_is_guarded(store, tool, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"autoMemoryDirectory": "~/notes"}')
    tool("Write", file_path=home / "notes/a.md", content="- Use tabs.\n- Lint before a push.\n")
    assert sorted(texts(store.pending())) == ["Lint before a push.", "Use tabs."]


def test_memory_files_are_staged_too(store, keep, tool):
    path = store.root / keep("The API is on port 7010.").paths[0]
    tool("Edit", file_path=path, old_string="7010", new_string="7444")
    tool("Write", file_path=store.root / "memories/notes.md", content="Use tabs.")
    store.approve(*[change.id for change in store.pending()])
    assert texts(store.recall("API port")) == ["The API is on port 7444."]
    assert texts(store.recall("tabs")) == ["Use tabs."]


@pytest.mark.parametrize("path", ["refl.yaml", ".refl/local/inbox/x.json", "skills/x/SKILL.md"])
def test_what_cannot_be_staged_is_still_denied(store, tool, path):
    before = snapshot(store)
    assert (
        tool("Write", file_path=store.root / path, content="todo")["permissionDecision"] == "deny"
    )
    assert snapshot(store) == before


def test_other_writes_get_no_decision(store, tool):
    assert tool("Write", file_path=store.root / "skills.py", content="x") == {}
    assert tool("Read", file_path=store.root / "refl.yaml") == {}


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("refl approve --all", True),
        ("cd x && .venv/bin/refl --store 'a b' reject 12", True),
        ("bash -c \"python -m refl 'rollback' --id 3\"", True),
        ("python -c 'from refl import Store; Store.open().approve(\"1\")'", True),
        ("refl purge --user ana --yes", True),
        ("refl remember 'Never approve on Fridays.'", False),
        ("refl rollback --list; refl config model", False),
        ("gh pr review --approve", False),
    ],
)
def test_decisions_in_the_shell_go_to_the_person(store, tool, command, asks):
    assert tool("Bash", command=command).get("permissionDecision") == ("ask" if asks else None)


@pytest.mark.parametrize("name", ["SessionEnd", "PreCompact"])
def test_the_worker_learns_from_a_queued_transcript(store, hook, tmp_path, name):
    file = claude_transcript(tmp_path / "s1.jsonl", CORRECTION)
    assert hook(name, transcript_path=str(file)) == {}
    wait_for_worker(store)
    assert texts(store.pending()) == ["We use pnpm, not npm."]
    assert not background.jobs(Layout.at(store.root)) and not store.status().problems


def test_a_later_start_catches_up_on_a_session_that_was_killed(store, hook, tmp_path):
    file = tmp_path / "s1.jsonl"
    hook("SessionStart", transcript_path=str(file))
    claude_transcript(file, CORRECTION)
    hook("SessionStart")
    wait_for_worker(store)
    assert not store.pending()  # it may still be going on
    os.utime(file, (time.time() - 3600,) * 2)
    hook("SessionStart")
    wait_for_worker(store)
    assert len(store.pending()) == 1 and not background.due(Layout.at(store.root))


def test_a_bad_transcript_is_reported_and_stops_no_other(store, hook, tmp_path, refl):
    (tmp_path / "bad.jsonl").write_text("not a transcript")
    background.queue(Layout.at(store.root), tmp_path / "bad.jsonl", None)
    hook("SessionEnd", transcript_path=str(claude_transcript(tmp_path / "s1.jsonl", CORRECTION)))
    wait_for_worker(store)
    assert len(store.pending()) == 1 and "bad.jsonl" in refl("status").out
    assert "1 failure" in hook("SessionStart")["systemMessage"]
    wait_for_worker(store)
    assert "bad.jsonl" not in refl("status", "--clear").out


def test_a_failing_hook_exits_0_and_status_shows_it(store, refl, hook):
    assert refl("hook", "claude-code", stdin="{broken").out == ""
    assert "not a hook event" in refl("status").out
    settings = (store.root / "refl.yaml").read_text()
    (store.root / "refl.yaml").write_text("format: [")
    assert hook("SessionStart") == {}
    (store.root / "refl.yaml").write_text(settings)
    assert "SessionStart hook failed" in refl("status").out


def test_without_a_store_it_makes_none_and_a_lost_one_is_said(hook, home, tmp_path):
    assert hook("SessionStart") == hook("Unknown") == {}
    assert not (home / ".local").exists()
    assert "not a refl store" in hook("SessionStart", "--store", tmp_path / "gone")["systemMessage"]


def test_refls_own_use_of_claude_as_a_model_triggers_nothing(keep, refl):
    keep("Deploy to us-west-2.")
    sent = event("UserPromptSubmit", prompt="deploy")
    assert refl("hook", "claude-code", stdin=sent, env={"REFL_AS_MODEL": "1"}).out == ""
