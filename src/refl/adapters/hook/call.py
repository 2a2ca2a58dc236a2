"""One run of the hook: the event, and where it happened."""

from pathlib import Path
from typing import NamedTuple

from refl.hosts.hooks import Dialect, Event
from refl.hosts.interface import Host
from refl.store.layout import MARKER, Layout


class HookCall(NamedTuple):
    host: Host
    dialect: Dialect
    event: Event
    layout: Layout  # the project's store, or else the only one
    user: str | None
    folder: Path  # where the agent is working
    own: Layout | None = None  # the person's store, beside a project's

    @property
    def layouts(self) -> list[Layout]:
        """Those that exist."""
        return (
            [self.layout, self.own]
            if self.own and (self.own.root / MARKER).is_file()
            else [self.layout]
        )
