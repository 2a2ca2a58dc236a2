"""A session of Claude Code's, as far as what the hook gives its agent."""

import contextlib
import io
import json
import sys
from unittest import mock

from hosting import event
from refl.adapters.hook import dispatch
from refl.hosts import registry


class Session:
    """Each method sends one event, in this process, and returns the context of the reply."""

    def __init__(self, id="s1", user=None, **fields):
        self._user, self._fields = user, {"session_id": id} | fields

    def start(self, source="startup", **fields):
        return self.send("SessionStart", source=source, **fields)

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def run(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def read(self, path):
        return self.send("PreToolUse", tool_name="Read", tool_input={"file_path": str(path)})

    def write(self, path):
        given = {"file_path": str(path), "content": "x\n"}
        return self.send("PreToolUse", tool_name="Write", tool_input=given)

    def send(self, name, **fields):
        sent = io.TextIOWrapper(io.BytesIO(event(name, **self._fields | fields).encode()))
        host, out, err = registry.get("claude-code"), io.StringIO(), io.StringIO()
        with (
            mock.patch.object(sys, "stdin", sent),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            dispatch.run(host, host.hook(), user=self._user)
        assert "failed" not in err.getvalue(), err.getvalue()
        reply = json.loads(out.getvalue() or "{}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")
