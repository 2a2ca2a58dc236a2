"""Each host's own folder."""

import os
from pathlib import Path

HOSTS = ("claude-code", "codex", "hermes", "openclaw")
_HOMES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "hermes": ("HERMES_HOME", ".hermes"),
}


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
