"""Noting what became of a lesson: one line appended to a local log, which holds no text.

This is on the hook's path, so it takes no lock and imports next to nothing.
"""

import json
import time
from collections.abc import Iterable

from refl.notices import notify
from refl.store.layout import Layout

LOG = "tally.log"


def note(
    layout: Layout,
    what: str,
    ids: Iterable[str],
    session: str | None,
    when: float | None = None,
    *,
    user: str | None = None,
) -> None:
    """`what` is served, stopped, asked, warned or corrected. `layout` is the entries' store."""
    if not (ids := list(ids)):
        return
    line = json.dumps([when or time.time(), what, ids, session or "", user or ""])
    try:
        with open(layout.state / LOG, "ab", buffering=0) as log:
            log.write(f"\n{line}".encode())
    except OSError as error:
        notify(f"This was not counted for `refl report`: {error}")
