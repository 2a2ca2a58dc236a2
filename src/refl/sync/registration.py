"""refl's hooks and its MCP server in a host's settings."""

import difflib
import os
import shlex
import sys
import sysconfig
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refl.errors import BadInput, Conflict
from refl.formats.host_file import HostFile
from refl.formats.host_settings import Data, loaded
from refl.secrets import redact
from refl.store.layout import MARKER, Layout
from refl.sync.connection import Connection


@dataclass(frozen=True)
class Edit:
    file: HostFile
    text: str  # empty if the file is to go

    @property
    def diff(self) -> str:
        """With no lines around the changed ones: these files hold keys."""
        old, new = (each.splitlines() for each in (self.file.text, self.text))
        lines = list(difflib.unified_diff(old, new, lineterm="", n=0))[2:]
        return redact("\n".join(line for line in lines if not line.startswith("@@")))


def edits(layout: Layout, connection: Connection, wanted: bool) -> list[Edit]:
    """What it takes for the settings to have refl's entries, or with `wanted` off to lack them."""
    found = []
    for kind, path in connection.config.items():
        file = HostFile(Path(path))
        data, dump = loaded(file.path, file.text)
        change = _set_hooks if kind == "hooks" else _set_server
        try:
            if change(data, layout, connection, wanted):
                found.append(Edit(file, dump() if data or path not in connection.made else ""))
        except (TypeError, AttributeError):
            raise BadInput(
                f"{path} has {kind} settings of an unknown shape", "Correct it; it was not altered."
            ) from None
    return found


def command(layout: Layout, connection: Connection, *words: str) -> list[str]:
    """Hosts start programs without the user's PATH, so this names refl in full."""
    script = Path(sysconfig.get_path("scripts"), "refl")
    # -P keeps a folder named refl in the project from being imported.
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "refl"]
    user = ["--user", connection.user] if connection.user else []
    return [*program, *words, "--store", str(layout.root), *user]


def environment(layout: Layout) -> dict[str, str]:
    return {"REFL_STATE_DIR": str(layout.moved_state)} if layout.moved_state else {}


def left_out(wanted: str | None, matcher: str | None) -> list[str]:
    """The tools that this release asks to hear of, and an older one's matcher does not name."""
    if not wanted or not matcher or "*" in matcher:
        return []
    return [tool for tool in wanted.split("|") if tool not in matcher.split("|")]


def _set_server(data: Data, layout: Layout, connection: Connection, wanted: bool) -> bool:
    keys = connection.agent.server_keys(connection.project)
    servers = _section(data, keys)
    old = servers.get("refl")
    if old and not _is_ours(list(old.get("args") or ()), layout, connection, wanted):
        return False
    if not wanted:
        servers.pop("refl", None)
        _prune(data, keys)
        return old is not None
    program, *args = command(layout, connection, "mcp")
    new: dict[str, Any] = {"command": program, "args": [*args, "--author", connection.host]}
    if variables := environment(layout):
        new["env"] = dict((old or {}).get("env") or {}) | variables
    changed = {key: value for key, value in new.items() if (old or {}).get(key) != value}
    if old is None:
        servers["refl"] = new
    else:
        old.update(changed)  # a time limit that the user added stays
    return bool(changed)


def _set_hooks(data: Data, layout: Layout, connection: Connection, wanted: bool) -> bool:
    assignments = [f"{key}={shlex.quote(value)}" for key, value in environment(layout).items()]
    words, dialect = command(layout, connection, "hook", connection.host), connection.agent.hook()
    assert dialect
    line = " ".join([*assignments, shlex.join(words)])
    hooks, changed = _section(data, ["hooks"]), False
    for event, (_, timeout, matcher) in dialect.events.items():
        groups = hooks.get(event) or []
        ours = list(_own_handlers(groups, layout, connection, wanted))
        if wanted and not ours:
            handler = {"type": "command", "command": line, "timeout": timeout}
            hooks[event] = [
                *groups,
                ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]},
            ]
            changed = True
        for group, handler in ours:
            changed |= not wanted or handler["command"] != line
            handler["command"] = line
            if wanted and (tools := left_out(matcher, group.get("matcher"))):
                wider = "|".join([group["matcher"], *tools])
                if len(group["hooks"]) == 1:
                    group["matcher"] = wider
                else:  # the group's other hooks did not ask for these tools
                    group["hooks"].remove(handler)
                    groups.append({"matcher": wider, "hooks": [handler]})
                changed = True
            if not wanted:
                group["hooks"].remove(handler)
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
    _prune(data, ["hooks"])
    return changed


def _own_handlers(
    groups: list[Any], layout: Layout, connection: Connection, wanted: bool
) -> Iterator[tuple[Any, Any]]:
    for group in groups:
        for handler in group.get("hooks") or ():
            line = handler.get("command") or ""
            if f"hook {connection.host}" in line and "refl" in line:
                try:
                    words = shlex.split(line)
                except ValueError:
                    continue
                if _is_ours(words, layout, connection, wanted):
                    yield group, handler


def _is_ours(words: list[Any], layout: Layout, connection: Connection, wanted: bool) -> bool:
    """An entry for a store that is gone, or for none, is taken over."""
    store = words[words.index("--store") + 1] if "--store" in words[:-1] else None
    if not store or Path(store) == layout.root or not os.path.exists(Path(store, MARKER)):
        return True
    if wanted:
        undo = shlex.join(["refl", "connect", connection.host, "--undo", "--store", store])
        raise Conflict(f"{connection.name} is connected to another store", f"Run `{undo}` first.")
    return False


def _section(data: Data, keys: list[str]) -> Data:
    for key in keys:
        if data.get(key) is None:
            data[key] = {}
        data = data[key]
        if not isinstance(data, MutableMapping):
            raise TypeError
    return data


def _prune(data: Data, keys: list[str]) -> None:
    for depth in range(len(keys), 0, -1):
        parent = _section(data, keys[: depth - 1])
        if not parent[keys[depth - 1]]:
            del parent[keys[depth - 1]]
