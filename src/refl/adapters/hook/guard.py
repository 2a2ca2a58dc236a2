"""Before a tool runs: writes to what refl guards are denied, and decisions go to the person."""

import os
import re
from contextlib import suppress
from pathlib import Path

from refl.adapters.hook.event import Event, Reply
from refl.errors import ReflError
from refl.formats.transcripts.homes import home_of
from refl.store.layout import CONTENT_FOLDERS, MARKER
from refl.store.paths import SKILL_FILE, folded, folders_above

_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell")
# Matched with quotes taken out. This is a courtesy: a shell can always hide a command.
_DECISION = re.compile(
    r"(?<![\w-])refl(?:\.exe)?\s+(?:--store(?:=|\s+)[^;&|\n]+?\s+)?"
    r"(approve|reject|rollback(?![^;&|\n]*--list)|review|reopen|purge|connect|verify\b.*--sign"
    r"|config\s+(?:set\s+)?\w+\s+[^\s;&|>])"
    r"|\brefl\b[\s\S]*\.(approve|approve_each|reject|rollback|purge)\("
)


def before_tool(event: Event) -> Reply:
    tool, given = event.text("tool_name"), event.fields.get("tool_input")
    given = given if isinstance(given, dict) else {}
    if tool in _SHELLS:
        match = _DECISION.search(re.sub(r"""\\\n|["'\\]""", "", str(given.get("command"))))
        if not match:
            return None
        reason = f"`refl {(match[1] or match[2]).split()[0]}` is for you to decide, not the agent."
        return event.reply(permissionDecision="ask", permissionDecisionReason=reason)
    named = given.get("file_path") or given.get("notebook_path")
    if tool not in _WRITERS or not isinstance(named, str):
        return None
    file = event.folder / os.path.expanduser(named)
    if (target := _guarded(event, file)) is None:
        return None
    try:
        from refl.adapters.hook.writes import stage_write

        outcome = stage_write(event, target, file, given)
    except ReflError as error:
        outcome = f"It could not be staged either: {error}"
    except Exception as error:  # the write is denied all the same
        from refl.adapters.background import record_failure

        with suppress(OSError):
            record_failure(event.layout, "Staging a write of Claude Code's", error)
        outcome = "Staging it failed; tell the user, who can see why in `refl status`."
    reason = f"refl keeps this file under review, so it was not written. {outcome}"
    return event.reply(permissionDecision="deny", permissionDecisionReason=reason)


def _guarded(event: Event, file: Path) -> str | None:
    """The path in the store that a write stands for; `auto-memory` for Claude's own notes."""
    root = event.layout.root
    path = _below(root, file)
    if path and folded(path.partition("/")[0]) in (*CONTENT_FOLDERS, ".refl", MARKER):
        return path
    if _below(event.layout.state, file):
        return ".refl"
    from refl.sync import connection, places

    path = _below(home_of("claude-code") / "projects", file) or ""
    own = places.own_auto_memory(Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.folder))
    if path.split("/")[1:2] == ["memory"] or any(_below(folder, file) for folder in own):
        return "auto-memory"
    if _below(connection.folder_for(root).parent, file):
        return ".refl"
    for each in connection.connections(root):
        if path := _below(Path(each.skills), file):
            exported = each.state(Path(each.skills), "exported")
            for place in folders_above(path):
                if place in exported:
                    return str(exported[place]["folder"]) + path.removeprefix(place)
                if Path(each.skills, place, SKILL_FILE).exists():
                    return None  # a skill of the host's own, which refl was not given
            return f"skills/{path}" if "/" in path and not path.startswith(".") else None
    return None


def _below(folder: Path, file: Path) -> str | None:
    """By where a link leads, and also by where it lies."""
    for resolve in (os.path.realpath, os.path.abspath):
        top, whole = (Path(resolve(each)) for each in (folder, file))
        if whole != top and whole.is_relative_to(top):
            return whole.relative_to(top).as_posix()
    return None
