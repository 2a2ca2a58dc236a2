"""A session as Claude Code would run it, as far as refl's hook can tell."""

import json
import subprocess
import sys
from pathlib import Path

from refl import Store
from refl.models.interface import Message, message


class Session:
    """Each event goes to the real command. No tool is ever run."""

    def __init__(self, store: Store, id: str) -> None:
        self._store, self._id = store, id
        self.project = Path(store.root).with_name("project")
        subprocess.run(["git", "init", "--quiet", self.project], check=True)

    def opened(self, instructions: str, task: str) -> tuple[Message, Message]:
        """The start's block follows the instructions, and the prompt's stands beside the task."""
        start = self._hook("SessionStart", source="startup").get("additionalContext", "")
        beside = self._hook("UserPromptSubmit", prompt=task).get("additionalContext", "")
        return (
            message("system", "\n".join(filter(None, (instructions, start.strip())))),
            message("user", "\n".join(filter(None, (beside.strip(), task)))),
        )

    def before_tool(self, text: str, file: str | None) -> tuple[str | None, str]:
        """The decision on a command, or on writing `text` to a new file, and its reason."""
        tool, given = "Bash", {"command": text}
        if file:
            tool, given = "Write", {"file_path": str(self.project / file), "content": text}
        reply = self._hook("PreToolUse", tool_name=tool, tool_input=given)
        return reply.get("permissionDecision"), reply.get("permissionDecisionReason", "")

    def _hook(self, name: str, **fields: object) -> dict:
        event = {"hook_event_name": name, "session_id": self._id, "cwd": str(self.project)}
        command = [sys.executable, "-m", "refl", "hook", "claude-code", "--store", self._store.root]
        done = subprocess.run(
            command, input=json.dumps(event | fields), capture_output=True, text=True, check=True
        )
        if done.stderr:  # a hook that fails lets the call through, which must not count as a miss
            sys.exit(done.stderr)
        return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
