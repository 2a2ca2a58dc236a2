"""One run of the hook: the event, and where it happened."""

from pathlib import Path
from typing import NamedTuple

from refl.hosts.hooks import Dialect, Event
from refl.hosts.interface import Host
from refl.store.layout import Layout


class HookCall(NamedTuple):
    host: Host
    dialect: Dialect
    event: Event
    layout: Layout
    user: str | None
    folder: Path  # where the agent is working
