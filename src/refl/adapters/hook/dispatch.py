"""One event in, one reply out. A failure is recorded and never reaches the user's session."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from refl.adapters.hook.event import Event
from refl.errors import ReflError
from refl.store.layout import Layout, existing_store

# event: (module, function)
_HANDLERS = {
    "SessionStart": ("session", "started"),
    "UserPromptSubmit": ("recalling", "for_prompt"),
    "PostToolUseFailure": ("recalling", "for_failure"),
    "PreToolUse": ("guard", "before_tool"),
    "PreCompact": ("session", "paused"),
    "SessionEnd": ("session", "paused"),
}


def run(store: str | None = None, user: str | None = None) -> None:
    data = sys.stdin.buffer.read()
    if os.environ.get("REFL_AS_MODEL"):
        return  # refl is using this Claude as its model, and must not learn from its own prompts
    fields: dict[str, Any] = {}
    try:
        fields = _fields(data)
        reply = _handle(fields, store, user)
    except Exception as error:
        reply = _failed(error, fields, store)
    if reply:
        print(json.dumps(reply))


def _fields(data: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(data.decode("utf-8-sig", "replace"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or not isinstance(fields.get("hook_event_name"), str):
        raise ReflError("Its input is not a hook event in JSON", "Only Claude Code should run it.")
    return fields


def _handle(fields: dict[str, Any], store: str | None, user: str | None) -> dict[str, Any] | None:
    if fields["hook_event_name"] not in _HANDLERS or not (layout := _layout(fields, store)):
        return None
    if os.environ.get("REFL_STATE_DIR"):
        from refl.store import settings

        layout.claim_state(settings.load(layout.root)["id"])
    module, function = _HANDLERS[fields["hook_event_name"]]
    handler = getattr(import_module(f"refl.adapters.hook.{module}"), function)
    reply: dict[str, Any] | None = handler(Event(fields, layout, user, _folder(fields)))
    return reply


def _folder(fields: dict[str, Any]) -> Path:
    folder = fields.get("cwd")
    return Path(folder) if isinstance(folder, str) and os.path.isdir(folder) else Path.cwd()


def _layout(fields: dict[str, Any], store: str | None) -> Layout | None:
    root = existing_store(store, _folder(fields))
    return Layout.at(root) if root else None


def _failed(error: Exception, fields: dict[str, Any], store: str | None) -> dict[str, str] | None:
    """Where there is no store to record it in, the person is told in the session."""
    from refl.adapters.background import record_failure

    source = f"Claude Code's {fields.get('hook_event_name', 'unnamed')} hook"
    print(f"refl: {source} failed: {error}", file=sys.stderr)
    try:
        if layout := _layout(fields, store):
            record_failure(layout, source, error)
        return None
    except (ReflError, OSError):
        return {"systemMessage": f"refl: {source} failed: {error}"}
