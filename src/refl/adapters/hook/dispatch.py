"""One event in, one reply out. A failure is recorded and never reaches the user's session."""

import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from refl.adapters.hook.call import HookCall
from refl.errors import ReflError
from refl.hosts.hooks import Dialect, Json, Moment, Reply
from refl.hosts.interface import Host
from refl.store import together
from refl.store.layout import Layout, existing_store
from refl.text import decode

# moment: (module, function)
_HANDLERS: dict[Moment, tuple[str, str]] = {
    "start": ("session", "started"),
    "prompt": ("recalling", "for_prompt"),
    "tool failed": ("recalling", "for_failure"),
    "before tool": ("guard", "before_tool"),
    "pause": ("session", "paused"),
}


def run(host: Host, dialect: Dialect, store: str | None = None, user: str | None = None) -> None:
    fields = _fields(sys.stdin.buffer.read())
    if os.environ.get("REFL_AS_MODEL"):
        return  # refl is using this agent as its model, and must not learn from its own prompts
    name, folder = fields.get(dialect.name_field), fields.get(dialect.folder_field)
    folder = Path(folder) if isinstance(folder, str) and os.path.isdir(folder) else None
    try:
        if not isinstance(name, str):
            hint = f"Only {host.title} should run it."
            raise ReflError("Its input is not a hook event in JSON", hint)
        if name not in dialect.events or not (root := existing_store(store, folder)):
            return
        call = HookCall(
            host, dialect, dialect.event(fields), Layout.at(root), user, folder or Path.cwd()
        )
        if both := together.for_agent(root, call.folder):
            if (
                both.team
                and both.team.root != call.layout.root
                and _has_its_own_hook(both.team, host)
            ):
                return
            own = both.own if both.team and not user else None  # a named user is not the person
            call = call._replace(layout=both.team or both.own, own=own)
        reply = _handle(dialect.events[name].moment, call)
    except Exception as error:
        source = f"{host.title}'s {name if isinstance(name, str) else 'unnamed'} hook"
        reply = _failed(source, error, store, folder)
    if answer := dialect.reply(str(name), reply):
        print(json.dumps(answer))


def _has_its_own_hook(team: Layout, host: Host) -> bool:
    """Then that one serves both stores, and the hook for all projects would only repeat it."""
    from refl.sync.connection import connections

    return any(each.host == host.name and "hooks" in each.config for each in connections(team.root))


def _fields(data: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(decode(data, "replace")), dict):
            return fields
    return {}


def _handle(moment: Moment, call: HookCall) -> Reply:
    if os.environ.get("REFL_STATE_DIR"):
        from refl.store import settings

        call.layout.claim_state(settings.load(call.layout.root)["id"])
    module, function = _HANDLERS[moment]
    reply: Reply = getattr(import_module(f"refl.adapters.hook.{module}"), function)(call)
    return reply


def _failed(source: str, error: Exception, store: str | None, folder: Path | None) -> Reply:
    """Where there is no store to record it in, the person is told in the session."""
    from refl.adapters.background import record_failure

    message = f"refl: {source} failed: {error}"
    print(message, file=sys.stderr)
    try:
        if root := existing_store(store, folder):
            record_failure(Layout.at(root), source, error)
        return Reply()
    except (ReflError, OSError):
        return Reply(notice=message)
