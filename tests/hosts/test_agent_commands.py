"""`claude` and `codex` as models. The real ones run if REAL_AGENTS names their folder."""

import json
import os
import shlex
import subprocess
import tomllib

import pytest

import agent_clients
import fake_agents
from fake_servers import serving
from refl.hosts import discovery
from refl.hosts.codex import model as agents
from support import said

TURN, WORDED = "no, we use pnpm, not npm", "Use pnpm, not npm."


@pytest.fixture
def fake(tmp_path, monkeypatch):
    return lambda name, *before: fake_agents.install(tmp_path / "bin", name, monkeypatch, *before)


def test_claude_runs_with_nothing_that_the_person_added(store, fake):
    calls = fake("claude")
    assert not store.learn(said(TURN), model="claude").failed
    (call,) = calls()
    line = shlex.join(call["arguments"])
    for guard in (
        "--tools ''",
        "--strict-mcp-config",
        "--no-session-persistence",
        "--system-prompt",
    ):
        assert guard in line
    assert """--settings '{"disableAllHooks": true}'""" in line
    for name in ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_DISABLE_ATTACHMENTS", "REFL_AS_MODEL"):
        assert call[name] == "1"


def test_codex_runs_with_nothing_that_the_person_added(store, fake):
    calls = fake("codex")
    assert not store.learn(said("Always run $ship, for $5."), model="codex").failed
    (call,) = calls()
    words = call["arguments"]
    given = tomllib.loads("\n".join(words[n + 1] for n, word in enumerate(words) if word == "-c"))
    assert given["mcp_servers"] == {"my.notes": {"enabled": False}}
    disabled = [words[n + 1] for n, word in enumerate(words) if word == "--disable"]
    assert disabled == ["hooks", "shell_tool"]  # it would refuse those that it does not list
    assert (given["notify"], given["web_search"], "--ephemeral" in words) == ([], "disabled", True)
    (model,) = json.loads(call["files"]["model_catalog_json"])["models"]
    assert (model["slug"], model["tool_mode"]) == ("large", None)
    assert r"run \u0024ship, for $5" in call["input"]


@pytest.mark.parametrize("listing", ["features", "mcp"])
def test_codex_is_sent_nothing_if_it_cannot_list_what_is_on(store, fake, tmp_path, waits, listing):
    fake("codex")
    script = f'#!/bin/sh\necho "$1" >> {tmp_path}/asked\n[ "$1" != {listing} ]\n'
    (tmp_path / "bin/codex").write_text(script)
    assert store.learn(said(TURN), model="codex").failed
    assert set((tmp_path / "asked").read_text().split()) == {"features", listing}


def test_claudes_own_reason_for_a_failure_is_shown(store, fake, waits):
    result = {"type": "result", "is_error": True, "result": "Not logged in"}
    fake("claude", f"print({json.dumps(result)!r}); sys.exit(1)")
    assert "status 1 Not logged in." in store.learn(said(TURN), model="claude").failures[0]


def test_a_few_calls_run_at_once(store, fake, tmp_path):
    log = str(tmp_path / "bin/claude.log")
    calls = fake("claude", f"fake_agents.wait_until(lambda: len(open({log!r}).readlines()) > 2)")
    store.configure("model_reads", "lessons")
    rules = said("Always use tabs.", "Never force-push to main.", "Always pin the base image.")
    assert (store.learn(rules, model="claude").failures, len(calls())) == ([], 3)


@pytest.fixture
def furnished(home, monkeypatch):
    """The requests that the real clients make."""
    if not (folder := os.environ.get("REAL_AGENTS")):
        pytest.skip("needs the real clients: make test-agents")
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    answer = agent_clients.answering(lambda _: json.dumps({"lesson": WORDED}))
    with serving(answer) as (address, requests):
        agent_clients.furnish(home, address)
        yield requests


@pytest.mark.parametrize(
    "line", ["claude -p", "codex exec --skip-git-repo-check --dangerously-bypass-hook-trust -"]
)
def test_a_real_client_left_alone_uses_all_that_is_set_up(furnished, home, line):
    subprocess.run(line.split(), input=b"Hello", capture_output=True, check=True)
    assert agent_clients.tools_in(json.loads(furnished[-1].body))
    assert {"hook", "plugin-hook", "server", "plugin-server"} <= set(os.listdir(home / "ran"))
    assert discovery.find("all").files


@pytest.mark.parametrize(
    ("agent", "model"), [("claude", None), ("codex", None), ("codex", "gpt-5.5"), ("codex", "own")]
)
def test_a_real_client_as_the_model_has_no_tools(store, furnished, home, monkeypatch, agent, model):
    if model:
        config = home / ".codex/config.toml"
        config.write_text(f'model = "{model}"\n{config.read_text()}')
    # Codex skips a hook until someone has trusted it by hand, which would prove nothing.
    trusting = ["exec", "--dangerously-bypass-hook-trust", *agents._ARGUMENTS[1:]]
    monkeypatch.setattr(agents, "_ARGUMENTS", trusting)
    monkeypatch.setenv("CLAUDECODE", "1")  # as for the worker, which a hook starts
    (home / "private.txt").write_text(agent_clients.MARK)
    store.configure("model_reads", "lessons")
    result = store.learn(said(TURN, f"Always read @{home}/private.txt before $ship."), model=agent)
    assert (result.failures, result.staged[0].text) == ([], WORDED)
    asked = [each for each in furnished if each.command == "POST"]
    assert result.budget.used_today == 10_000 * len(asked) == 20_000
    for request in asked:
        assert agent_clients.tools_in(json.loads(request.body)) == []
        assert request.headers["Authorization"] == f"Bearer {agent_clients.LOGIN}"
        # Nothing turns Codex's global AGENTS.md off.
        assert request.body.count(agent_clients.MARK.encode()) == (agent == "codex")
        assert len(request.body) < 6000
    assert os.listdir(home / "ran") == discovery.find("all").files == []
