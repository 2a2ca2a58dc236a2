"""How often each entry, skill and turn was used. It is not in git: reading dirties nothing.

Without a database a use is one line appended to a log, which costs a recall no lock and no commit.
The log is folded into a SQLite file when it has grown, or when the counts are asked for.
"""

import time
from collections.abc import Iterable
from typing import NamedTuple

from refl.errors import ReflError
from refl.notices import notify
from refl.recall import logs
from refl.store.layout import Layout

LOG = "usage.log"
_LONGEST_LOG = 500_000  # bytes


class Use(NamedTuple):
    times: int = 0
    last: float = 0


def key_of(kind: str, id: str) -> str:
    """`kind` is memory, skill or turn."""
    return f"{kind}:{id}"


def note(layout: Layout, keys: Iterable[str], when: float | None = None) -> None:
    if not (keys := list(keys)):
        return
    when = when or time.time()
    try:
        if layout.database:
            from refl.recall.postgres import waiting_counts

            waiting_counts.add(layout, uses=[(key, Use(1, when)) for key in keys])
        elif logs.append(layout.state / LOG, [when, keys]) > _LONGEST_LOG:
            from refl.recall.embedded.counts import EmbeddedCounts

            EmbeddedCounts(layout).fold_uses()
    except (OSError, ReflError) as error:
        notify(f"This use was not counted: {error}")


def counts(layout: Layout) -> dict[str, Use]:
    from refl.recall.counts import of

    return of(layout).uses()
