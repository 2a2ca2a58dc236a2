"""Codex."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.hosts.interface import Host, Places, Sessions, path_in

if TYPE_CHECKING:
    from refl.models.interface import Backend


class Codex(Host):
    name, title = "codex", "Codex"
    shell_variable = "CODEX_THREAD_ID"
    program, vendor = "codex", "OpenAI"

    def home(self) -> Path:
        return path_in("CODEX_HOME") or Path.home() / ".codex"

    def sessions(self) -> Sessions:
        from refl.hosts.codex.sessions import Rollouts

        return Rollouts()

    def places(self, project: Path | None) -> Places:
        override = (project or self.home()) / "AGENTS.override.md"  # is read alone, if it is there
        return Places(
            (project or Path.home()) / ".agents/skills",
            override if override.is_file() else override.with_name("AGENTS.md"),
            mcp=(project / ".codex" if project else self.home()) / "config.toml",
        )

    def other_skill_folders(self) -> list[Path]:
        return [self.home() / "skills"]

    def model(self, settings: Mapping[str, Any]) -> Backend:
        from refl.hosts.codex.model import CodexExec

        return CodexExec(self.home(), settings)


HOST = Codex()
