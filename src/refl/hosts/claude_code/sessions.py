"""Finding Claude Code's session files."""

from collections.abc import Iterator
from pathlib import Path

from refl.formats.transcripts.model import Part, Record, Records, label
from refl.hosts.claude_code import turns
from refl.hosts.interface import Sessions


class ClaudeSessions(Sessions):
    def find(self, home: Path) -> Iterator[tuple[Path, list[Path]]]:
        place = home / "projects"
        # Subagents' files are a level deeper, or in older versions beside the sessions.
        yield place, [f for f in place.glob("*/*.jsonl") if not f.name.startswith("agent-")]

    def read(self, first: Record, records: Records, path: Path | None) -> Iterator[Part] | None:
        return turns.read(records, _subagent(path)) if turns.recognises(first) else None


def _subagent(path: Path | None) -> str | None:
    """The subagent whose file this is. Its records carry its parent's session."""
    if path and "subagents" in path.absolute().parts[-4:-1]:
        return label(path.name.partition(".")[0])
    return None
