"""What one run of `learn` was asked to do."""

from collections.abc import Sized
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from refl.errors import BadInput
from refl.formats.times import moment
from refl.models.interface import Progress


@dataclass(frozen=True, kw_only=True)
class Options:
    user: str | None = None
    author: str | None = None
    model: str | None = None
    host: str | None = None
    since: datetime | None = None
    all_projects: bool = False
    scripted: bool | None = None  # by default they are read only from a file that was named
    outcome: str | None = None
    dry_run: bool = False
    resume: bool = False
    on_progress: Progress = lambda *_: None

    @property
    def reads_scripted(self) -> bool:
        return not self.host if self.scripted is None else self.scripted

    @classmethod
    def checked(cls, sources: Sized, since: str | datetime | None, **given: Any) -> "Options":
        options = cls(since=moment(str(since), -1) if since else None, **given)
        if bool(len(sources)) == bool(options.host):
            raise BadInput("Say what to learn from", "Give either transcripts, or --from HOST.")
        if (options.since or options.all_projects) and not options.host:
            raise BadInput(
                "--since and --all-projects choose among a host's sessions", "Add --from HOST."
            )
        if options.outcome not in (None, "success", "failure"):
            raise BadInput(f"{options.outcome!r} is no outcome", "Give success or failure.")
        if options.outcome and options.host:
            raise BadInput("One outcome cannot judge all of a host's sessions", "Name the file.")
        return options
