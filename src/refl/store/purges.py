"""The tracked record of each purge. It also tells every clone to start its caches again."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from refl.errors import Failed
from refl.store import files
from refl.store.layout import FORMAT, RECEIPTS, Layout, live_sessions

if TYPE_CHECKING:
    from refl.store.change import Change

FOLDER = f"{RECEIPTS}/purges"
SUMMARY = "(purged)"
_CACHES = ("ledger", "index", "inbox")


def record(ids: list[str], by: str) -> dict[str, bytes]:
    from refl.store import records  # the hook loads this module, and cannot wait for these
    from refl.store.change import now

    time = now()
    fields = {"format": FORMAT, "purged_by": by, "purged_at": time, "receipts": sorted(ids)}
    path = f"{FOLDER}/{time[:10]}-{os.urandom(4).hex()}.json"
    return {path: records.dump(fields)}


def only_erases(was: Change, now: Change) -> bool:
    """Whether a receipt's new version says nothing that the old one did not."""
    from dataclasses import replace

    assert was.approval and now.approval
    fixed = ("sha256", "kind", "author", "created", "edited_by", "reverts_all", "derived_from")
    return (
        now.purged
        and all(getattr(now, key) == getattr(was, key) for key in fixed)
        and now.approval[:3] == was.approval[:3]
        and all(was.approval.previous.get(p) == ids for p, ids in now.approval.previous.items())
        and now.summary in (was.summary, SUMMARY)
        and now.reason in (was.reason, SUMMARY if was.reason else None, None)
        and now.session in (was.session, None)
        and now.evaluator in (was.evaluator, replace(was.evaluator, result=None))
        and now.evaluation in (was.evaluation, None)
        and set(now.files) <= set(was.files)
        and set(now.evidence) <= set(was.evidence)
    )


def made(root: Path) -> str:
    """Changes whenever a purge comes or goes."""
    try:
        return "\n".join(sorted(os.listdir(f"{root}/{FOLDER}")))
    except FileNotFoundError:
        return ""


def catch_up(layout: Layout) -> bool:
    """Drop the caches if a purge came or went since they were made. False if that failed."""
    seen = layout.caches / "purges"
    names = made(layout.root)
    if names == _read(seen):
        return True
    from refl.store import locks

    # Without the lock, each of a service's processes would drop what another is rebuilding.
    with suppress(OSError, Failed), locks.holding(seen.with_suffix(".lock")):
        if (names := made(layout.root)) != _read(seen):
            drop_caches(layout)
            files.write(seen, names.encode())
        return True
    return False


def _read(seen: Path) -> str:
    return seen.read_text() if seen.exists() else ""


def drop_caches(layout: Layout) -> None:
    """Deleted whole, because SQLite and FTS5 keep the words of a deleted row."""
    for kind in _CACHES:
        drop_cache(layout, kind)
    for pattern in ("*.prompt", "*.held"):  # they may quote what is purged
        for file in live_sessions().glob(pattern):
            file.unlink(missing_ok=True)


def drop_cache(layout: Layout, kind: str) -> None:
    """Safe while other processes use it."""
    for folder in layout.all_caches():
        for file in sorted(folder.glob(f"{kind}-*")):  # a link before the file that it names
            if not (file.suffix == ".sqlite" and _made_link(file)):
                file.unlink(missing_ok=True)


def _made_link(cache: Path) -> bool:
    """Put a link to a new, empty file in a cache's place, where the system allows links.

    A running process may still have the old cache open. If the new one had the same name, that
    process would take the new one's journal for its own, and delete it.
    """
    fresh = f"{cache.name}.{os.urandom(4).hex()}"
    link = cache.with_name(f"{fresh}.link")
    with suppress(OSError):
        cache.with_name(fresh).touch()  # a link to nothing would stop some backups
        link.symlink_to(fresh)
        link.replace(cache)
        return True
    return False
