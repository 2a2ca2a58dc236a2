"""Each host's own folder."""

import os
from pathlib import Path

from refl.errors import BadInput

HOSTS = ("claude-code", "codex", "hermes", "openclaw")
_HOMES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "hermes": ("HERMES_HOME", ".hermes"),
}


def host_named(given: str, *others: str) -> str:
    """A host as someone typed it. `others` are further words that the caller takes."""
    name = given.strip().lower()
    name = "claude-code" if name == "claude" else name
    *names, last = *HOSTS, *others
    if name not in (*names, last):
        raise BadInput(f"{given!r} is not a known host", f"Choose {', '.join(names)} or {last}.")
    return name


def home_of(host: str) -> Path:
    if host == "openclaw":
        return _openclaw_state()
    variable, usual = _HOMES[host]
    return path_in(variable) or Path.home() / usual


def path_in(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(value)).absolute() if value else None


def _openclaw_state() -> Path:
    if state := path_in("OPENCLAW_STATE_DIR") or path_in("CLAWDBOT_STATE_DIR"):
        return state
    home = path_in("OPENCLAW_HOME") or Path.home()
    if (profile := os.environ.get("OPENCLAW_PROFILE", "").strip()) not in ("", "default"):
        return home / f".openclaw-{profile}"
    folders = [home / name for name in (".openclaw", ".clawdbot", ".moltbot")]  # its former names
    return next(filter(os.path.isdir, folders), folders[0])
