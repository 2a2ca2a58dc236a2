"""The real Claude Code client, with a stand-in for its API that makes the calls it is given."""

import json
import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import agent_clients
from fake_servers import serving
from terminal import ENTER, Terminal

TOOLS = ("Bash", "Read", "Write", "Edit")
PATIENCE = 180  # seconds


def bash(command):
    return "Bash", {"command": command}


class Claude:
    """After a prompt, `ran` has the fakes' runs and `told` what the model got after each call."""

    def __init__(self, program, scratch):
        self._program, self._bin, self._log = program, scratch / "bin", scratch / "ran"
        self._bin.mkdir()
        self.will()

    def fake(self, name, script=""):
        """A program on the agent's PATH that only notes how it was run."""
        file = self._bin / name
        file.write_text(f"#!/bin/sh\necho \"{name} $*\" >> '{self._log}'\n{script}\n")
        file.chmod(0o755)

    @property
    def ran(self):
        return self._log.read_text().splitlines()

    @contextmanager
    def serving(self):
        with serving(agent_clients.answering(self._reply)) as (self._address, _):
            yield self

    def will(self, *calls):
        """Make these calls after the next prompt. Returns the words that it then ends with."""
        self._calls, self.told, self._last_call = list(calls), [], None
        self._ending = f"Done-{uuid.uuid4().hex[:8]}"
        self._log.write_text("")
        return self._ending

    def print(self, prompt, *calls, allowed=TOOLS):
        """A session with nobody at it. refl does not learn from those."""
        ending = self.will(*calls)
        command = [self._program, "--print", "--output-format", "json"]
        done = subprocess.run(
            [*command, *(("--allowedTools", *allowed) if allowed else ())],
            input=prompt,
            env=os.environ | self._variables(),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert ending in done.stdout, done.stdout + done.stderr
        return json.loads(done.stdout)

    @contextmanager
    def at_a_terminal(self):
        self._answer_first_questions()
        program = self._program, "--permission-mode", "default", "--allowedTools", *TOOLS
        self.terminal = Terminal(
            size=(120, 60), program=program, patience=PATIENCE, **self._variables()
        )
        try:
            self.terminal.shows("for shortcuts")
            yield self.terminal
            self.type("/exit")
            self.terminal.child.timeout = PATIENCE
            assert self.terminal.wait() == 0
        finally:
            self.terminal.child.close(force=True)

    def type(self, text, *then):
        self.terminal.press(text, text)
        return self.terminal.press(ENTER, *then)

    def _answer_first_questions(self):
        file = Path.home() / ".claude.json"
        known = json.loads(file.read_text()) if file.exists() else {}
        known["hasCompletedOnboarding"] = True
        known["customApiKeyResponses"] = {"approved": [agent_clients.LOGIN]}
        here = known.setdefault("projects", {}).setdefault(os.getcwd(), {})
        here["hasTrustDialogAccepted"] = True
        file.write_text(json.dumps(known))

    def _variables(self):
        return {
            "PATH": f"{self._bin}{os.pathsep}{os.environ['PATH']}",
            "ANTHROPIC_BASE_URL": self._address,
            "ANTHROPIC_API_KEY": agent_clients.LOGIN,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Whatever else it might ask for ends at the stand-in too.
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), self._address),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            "npm_config_offline": "true",  # should the real npm ever be found first
        }

    def _reply(self, body):
        request = json.loads(body)
        if not any(each.get("name") == "Bash" for each in request.get("tools") or ()):
            return "A title"  # one of the client's own errands
        messages = request["messages"]
        if self._last_call:
            at = next(n for n, each in enumerate(messages) if self._last_call in json.dumps(each))
            self.told.append("\n".join(_texts(messages[at + 1 :])))
        if not self._calls:
            self._last_call = None
            return self._ending
        (name, given), self._last_call = self._calls.pop(0), f"toolu_{uuid.uuid4().hex}"
        given = {key: str(value) for key, value in given.items()}
        return {"type": "tool_use", "id": self._last_call, "name": name, "input": given}


def _texts(value):
    if isinstance(value, dict):
        return _texts(value.get("text") or value.get("content") or [])
    return [value] if isinstance(value, str) else [text for each in value for text in _texts(each)]
