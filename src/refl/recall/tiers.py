"""How much each tier holds, and how much its entries are used."""

import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from refl.recall import episodes, usage
from refl.recall.episode_store import Size
from refl.recall.index import ApprovedEntries
from refl.recall.table import Indexed
from refl.store import files
from refl.store.entry_text import text_of
from refl.store.layout import Layout
from refl.text import one_line


@dataclass(frozen=True)
class Activity:
    entry: Indexed
    use: usage.Use
    unused_days: float
    root: Path

    @property
    def summary(self) -> str:
        if self.entry.is_skill:
            return "(skill)"
        content = files.read(self.root, self.entry.path)
        if content is None or content.state.sha256 != self.entry.sha256:
            return "(edited)"
        return text_of(content.data, self.entry.path)

    def is_idle(self, days: int) -> bool:
        # An imported rule is not served to those who read its file, and yet is in use.
        return self.unused_days >= days and not self.entry.pinned and not self.entry.source

    def to_json(self) -> dict[str, Any]:
        last = datetime.fromtimestamp(int(self.use.last), UTC).isoformat().replace("+00:00", "Z")
        return {
            "id": self.entry.id,
            "path": self.entry.path,
            "summary": one_line(self.summary, 200),
            "uses": self.use.times,
            "last_used": last if self.use.times else None,
            "unused_days": int(self.unused_days),
            "pinned": bool(self.entry.pinned),
        }


def activity_of(layout: Layout, entries: ApprovedEntries) -> list[Activity]:
    """Of every approved memory and skill, the longest unused first."""
    uses, now, found = usage.counts(layout), time.time(), []
    for entry in entries.select():
        use = uses.get(entry.usage_key, usage.Use())
        try:
            # Counts are local, so in a new clone the clock starts when the file arrives.
            arrived = os.lstat(f"{layout.root}/{entry.path}").st_mtime
        except OSError:
            continue  # deleted by hand, which `status` reports
        days = max(now - max(use.last, arrived), 0) / 86_400
        found.append(Activity(entry, use, days, layout.root))
    return sorted(found, key=lambda each: -each.unused_days)


def episode_sizes(layout: Layout) -> dict[str, Size]:
    """Turns, and the bytes that their text takes."""
    if not episodes.exist(layout):
        return {"episodic": Size(0, 0), "archive": Size(0, 0)}
    with episodes.opened(layout) as kept:
        return dict(zip(("episodic", "archive"), kept.sizes(), strict=True))
