"""Comparing two versions of a store: receipts may only be added."""

from collections.abc import Iterator, Mapping

from refl.store.layout import MARKER, RECEIPTS
from refl.store.snapshot import Snapshot
from refl.store.verify import Problem


def lost_receipts(old: Snapshot, new: Snapshot, name: str) -> tuple[list[Problem], list[Problem]]:
    """Problems, and notes. A detail file may go: that is how a quote or a secret is purged."""
    problems, notes = [], []
    for path in sorted(old.under(RECEIPTS)):
        entry = new.entries.get(path)
        if entry == old.entries[path]:
            continue
        if entry is None and path.endswith(".detail.json"):
            message = f"{path} was deleted, so that change can no longer be shown or undone."
            notes.append(Problem("purged-detail", path, message))
            continue
        verb = "removed" if entry is None else "altered"
        message = (
            f"{path} is in {name} and was {verb}, but receipts may only be added. "
            "Restore it; `refl rollback` undoes a change."
        )
        problems.append(Problem(f"{verb}-receipt", path, message))
    return problems, notes


def changed_settings(old: Snapshot, new: Snapshot, name: str) -> Iterator[Problem]:
    if MARKER not in old.entries or old.entries[MARKER] == new.entries.get(MARKER):
        return
    was, now = old.shared_settings(), new.shared_settings()
    if was.get("scan") != now.get("scan"):
        message = f"The scan policy differs from {name}: {_difference(was, now)}."
        yield Problem("changed-policy", MARKER, message)


def _difference(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    was, now = _statements(old.get("scan")), _statements(new.get("scan"))
    parts = [f"adds {each}" for each in now if each not in was]
    return "; ".join(parts + [f"drops {each}" for each in was if each not in now]) or "reordered"


def _statements(policy: object) -> list[str]:
    sections = policy if isinstance(policy, dict) else {"scan": policy} if policy else {}
    return [
        f"{key} ({_plain(item)})"
        for key, value in sections.items()
        for item in (value if isinstance(value, list) else [value])
    ]


def _plain(item: object) -> str:
    return ", ".join(f"{k}: {v}" for k, v in item.items()) if isinstance(item, dict) else str(item)
