"""Where each host keeps its settings, skills and memories."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from refl.errors import BadInput
from refl.formats.transcripts.homes import home_of, path_in
from refl.sync.connection import Connection


def connection_for(host: str, project: Path | None) -> Connection:
    """With the places that the host uses, in that project or for all of the user's work."""
    home = home_of(host)
    block: Path | None = None
    if host == "claude-code":
        skills = (project / ".claude" if project else home) / "skills"
        hooks = project / ".claude/settings.local.json" if project else home / "settings.json"
        servers = (path_in("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
        config = {"hooks": hooks, "mcp": servers}
    elif host == "codex":
        skills = (project or Path.home()) / ".agents/skills"
        block, override = ((project or home) / f"AGENTS{each}.md" for each in ("", ".override"))
        block = override if override.is_file() else block  # Codex then reads that one alone
        config = {"mcp": (project / ".codex" if project else home) / "config.toml"}
    elif host == "hermes":
        if project:
            raise BadInput("Hermes has no settings for one project", "Leave out --project.")
        skills, config = home / "skills", {"mcp": home / "config.yaml"}
    else:
        workspace = project or _openclaw_workspace(home)
        skills, block, config = workspace / "skills", workspace / "AGENTS.md", {}
    return Connection(
        *(host, str(home), str(skills), str(project) if project else None),
        instructions=str(block) if block else None,
        config={kind: str(file) for kind, file in config.items()},
    )


def claude_instructions(connection: Connection) -> str:
    return str(Path(connection.project or connection.home, "CLAUDE.md"))


def learnings_folder(connection: Connection) -> Path:
    return Path(connection.skills).with_name(".learnings")


def own_auto_memory(project: Path) -> list[Path]:
    """The folders that Claude Code's settings name in place of `projects/*/memory`."""
    names = ("settings.local.json", "settings.json")
    candidates = [
        *(project / ".claude" / name for name in names),
        home_of("claude-code") / names[1],
    ]
    folders = []
    for file in candidates:
        with suppress(OSError, ValueError, KeyError, TypeError):
            named = json.loads(file.read_bytes())["autoMemoryDirectory"]
            folders.append(Path(os.path.expanduser(named)))
    return [folder for folder in folders if folder.is_absolute()]


def _openclaw_workspace(home: Path) -> Path:
    with suppress(OSError, ValueError):
        # The file is JSON5. The first workspace in it is the default one, or the only agent's.
        text = (home / "openclaw.json").read_text("utf-8")
        text = re.sub(r"(?m)^\s*//.*", "", text)
        if match := re.search(r"""\bworkspace["']?\s*:\s*["']([^"'\n]+)["']""", text):
            return Path(os.path.expanduser(match[1].replace("\\\\", "\\"))).absolute()
    return path_in("OPENCLAW_WORKSPACE_DIR") or home / "workspace"
