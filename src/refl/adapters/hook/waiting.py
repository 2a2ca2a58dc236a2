"""The line that tells a person, when an agent starts, what needs them."""

from refl.store import failures
from refl.store.inbox import inbox_of
from refl.store.layout import Layout
from refl.text import age, count

_UNITS = {"d": "day", "h": "hour", "m": "minute"}


def reminder(*layouts: Layout) -> str | None:
    parts = []
    if changes := [change for each in layouts for change in inbox_of(each).load_all()[0]]:
        oldest = age(min(change.created for change in changes))
        since = "from just now"
        if unit := _UNITS.get(oldest[-1]):
            since = f"{count(int(oldest[:-1]), unit)} old"
        parts.append(f"{count(len(changes), 'pending change')}, the oldest {since}: `refl review`")
    if failed := [failure for each in layouts for failure in failures.recent(each)]:
        parts.append(f"{count(len(failed), 'failure')} in the background: `refl status`")
    return f"refl: {'; '.join(parts)}" if parts else None
