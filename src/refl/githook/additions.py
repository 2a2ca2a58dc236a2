"""Comparing two versions of a store: receipts may only be added."""

from collections.abc import Iterator
from contextlib import suppress

from refl.errors import BadInput
from refl.store import purges, receipts
from refl.store.layout import MARKER, RECEIPTS
from refl.store.snapshot import Snapshot
from refl.store.verify import Problem, reformatted_receipts


def lost_receipts(
    old: Snapshot, new: Snapshot, name: str, folder: str = RECEIPTS
) -> tuple[list[Problem], list[Problem]]:
    """Problems, and notes. A detail file may go, and a purge may take words out of a receipt.

    `folder` is the way to the receipts from where the user is.
    """
    problems, notes = [], []
    changed = [
        path for path in sorted(old.under(RECEIPTS)) if new.entries.get(path) != old.entries[path]
    ]
    laid_out, restored = _same_data(old, new, changed)
    if laid_out:
        problems.append(reformatted_receipts(laid_out, name, folder))
    changed = [path for path in changed if path not in laid_out and path not in restored]
    purged = _purged(old, new, changed)
    for id in sorted(purged):
        message = f"{id} was purged since {name}. `refl show {id}` has what is left of it."
        notes.append(Problem("purged", receipts.path_of(id), message))
    for path in changed:
        entry = new.entries.get(path)
        if path.rpartition("/")[2].partition(".")[0] in purged:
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


def _same_data(old: Snapshot, new: Snapshot, changed: list[str]) -> tuple[set[str], set[str]]:
    """The files that a formatter rewrote, and those that are back as refl wrote them."""
    was, now = old.read(changed), new.read(changed)
    same = {
        path
        for path, content in now.items()
        if content.mode == was[path].mode and receipts.same_data(was[path].data, content.data)
    }
    heads = new.read(path.replace(".detail.json", ".json") for path in same)
    restored = set()
    for head, content in heads.items():
        id = receipts.id_at(head) or ""
        with suppress(BadInput):  # a record of a purge, or damaged: neither counts as restored
            if receipts.as_written(id, content.data) == content.data:
                restored.add(head)
            detail = receipts.detail_path_of(id)
            expected = receipts.check(id, content.data).record.get("detail_sha256")
            if detail in same and now[detail].state.sha256 == expected:
                restored.add(detail)
    return same - restored, same & restored


def _purged(old: Snapshot, new: Snapshot, changed: list[str]) -> set[str]:
    """The receipts that only lost something. A file may leave one only by leaving the store."""
    ids = [id for path in changed if (id := receipts.id_at(path)) and path in new.entries]
    paths = [path for id in ids for path in (receipts.path_of(id), receipts.detail_path_of(id))]
    versions, found = (old.read(paths), new.read(paths)), set()
    for id in ids:
        own = receipts.path_of(id), receipts.detail_path_of(id)
        with suppress(BadInput):
            was, now = (receipts.decode(id, *(v[p].data for p in own if p in v)) for v in versions)
            dropped = set(was.paths) - set(now.paths)
            if purges.only_erases(was, now) and dropped.isdisjoint(new.entries):
                found.add(id)
    return found


def changed_settings(old: Snapshot, new: Snapshot, name: str) -> Iterator[Problem]:
    if MARKER not in old.entries or old.entries[MARKER] == new.entries.get(MARKER):
        return
    was, now = old.shared_settings().get("scan"), new.shared_settings().get("scan")
    if was != now:
        message = f"The scan policy differs from {name}: {_difference(was, now)}."
        yield Problem("changed-policy", MARKER, message)


def _difference(old: object, new: object) -> str:
    was, now = _statements(old), _statements(new)
    parts = [f"adds {each}" for each in now if each not in was]
    return "; ".join(parts + [f"drops {each}" for each in was if each not in now]) or "reordered"


def _statements(policy: object) -> list[str]:
    if not policy:
        return []
    sections = policy if isinstance(policy, dict) else {"scan": policy}
    return [
        f"{key} ({_plain(item)})"
        for key, value in sections.items()
        for item in (value if isinstance(value, list) else [value])
    ]


def _plain(item: object) -> str:
    return ", ".join(f"{k}: {v}" for k, v in item.items()) if isinstance(item, dict) else str(item)
