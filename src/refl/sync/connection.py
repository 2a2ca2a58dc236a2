"""The record of a connected host, and of what refl last wrote there.

It is kept with the user's own data and not in the store's local state. It names files that an
approval writes, so neither an agent nor a clone may supply it, and `git clean` must not lose it.
"""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.hosts import registry
from refl.hosts.interface import Host
from refl.store import files
from refl.store.layout import FORMAT, personal_store, require_known_format


@dataclass
class Connection:
    host: str
    home: str  # the host's own folder
    skills: str  # where skills are exported to
    project: str | None = None  # a folder, if the host is connected for that project alone
    user: str | None = None
    instructions: str | None = None  # the file that has the marked block
    config: dict[str, str] = field(default_factory=dict)  # the settings files, by what they hold
    made: list[str] = field(default_factory=list)  # those of them that were not there before
    exports: dict[str, dict[str, Any]] = field(default_factory=dict)  # by file or folder

    @classmethod
    def to(cls, host: Host, project: Path | None) -> "Connection":
        """With the places that the host uses, in that project or for all of the user's work."""
        if project and host.for_one_project == "never":
            raise BadInput(f"{host.title} has no settings for one project", "Leave out --project.")
        skills, instructions, hooks, mcp = host.places(project)
        return cls(
            *(host.name, str(host.home()), str(skills), str(project) if project else None),
            instructions=str(instructions) if instructions else None,
            config={kind: str(file) for kind, file in (("hooks", hooks), ("mcp", mcp)) if file},
        )

    @property
    def agent(self) -> Host:
        return registry.get(self.host)

    @property
    def name(self) -> str:
        return f"{self.host} in {self.project}" if self.project else self.host

    @property
    def failure_source(self) -> str:
        return f"The sync to {self.name}"

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.host, self.home, self.project

    def state(self, place: Path, part: str) -> dict[str, Any]:
        """`exported`: what refl wrote. `taken`: the host's writes, with the changes they became.
        `own`: what the host had by itself. Texts are known by their hashes only."""
        found: dict[str, Any] = self.exports.setdefault(str(place), {}).setdefault(part, {})
        return found


def folder_for(root: Path) -> Path:
    return personal_store().with_name("connections") / files.sha256(os.fsencode(root))[:16]


def connections(root: Path) -> list[Connection]:
    return [_load(file) for file in sorted(folder_for(root).glob("*.json"))]


def save(root: Path, connection: Connection) -> None:
    record = {"format": FORMAT, "store": str(root)} | asdict(connection)
    data, file = json.dumps(record, indent=1).encode(), _file(root, connection)
    if not file.exists() or file.read_bytes() != data:
        files.write(file, data)


def remove(root: Path, connection: Connection) -> None:
    _file(root, connection).unlink(missing_ok=True)


def _file(root: Path, connection: Connection) -> Path:
    digest = files.sha256(json.dumps(connection.key).encode())[:8]
    return folder_for(root) / f"{connection.host}-{digest}.json"


def _load(file: Path) -> Connection:
    try:
        record = json.loads(file.read_bytes())
        require_known_format(record.pop("format"), file)
        del record["store"]
        return Connection(**record)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(f"{file} is damaged", "Delete it, then run `refl connect` again.") from None
