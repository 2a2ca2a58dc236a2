"""Keeping one of a host's memory files in step with the store.

Three versions are compared: what refl last wrote, what the file has, and what is approved. What
the host added, changed or removed is staged, and stays as the host left it until that is decided.
"""

from collections.abc import Iterator
from pathlib import Path

from refl.claims.relation import overlap
from refl.errors import BadInput
from refl.formats.block import MarkedBlock
from refl.formats.entry_list import Form, Served
from refl.formats.host_file import HostFile
from refl.store.files import sha256
from refl.sync.arrivals import Arrivals
from refl.sync.connection import Connection
from refl.sync.report import LeftOut, Omission, Synced
from refl.sync.served import Offer
from refl.text import count, one_line

_SAME_ENTRY = 0.5  # the overlap from which a new text is taken for an edit of a missing one


def files_of(connection: Connection) -> Iterator[tuple[Path, Form]]:
    if connection.instructions:
        yield Path(connection.instructions), MarkedBlock()
    yield from connection.agent.entry_files(Path(connection.home), Path(connection.skills))


def items_in(file: HostFile, form: Form) -> list[str] | None:
    try:
        return form.split(file.text) if file.exists else None
    except BadInput as error:
        raise BadInput(f"{file.path}: {error.problem}", error.next_step) from None


def exported_path(connection: Connection, file: Path, item: str) -> str | None:
    """The approved entry from which refl wrote this item."""
    path: str | None = connection.state(file, "exported").get(_key(item))
    return path


class EntryFile:
    def __init__(self, path: Path, form: Form, connection: Connection, arrivals: Arrivals) -> None:
        self._file, self._form, self._arrivals = HostFile(path), form, arrivals
        self._exported = connection.state(path, "exported")
        self._taken = connection.state(path, "taken")
        self._own = connection.state(path, "own")
        self._notes = connection.state(path, "notes")

    def sync(self, offer: Offer, report: Synced) -> None:
        items = items_in(self._file, self._form)
        if items is None:
            self._exported.clear()  # a file that is gone is written again, and forgets nothing
        found = {_key(item): item for item in items or ()}
        served, unread = offer.for_form(self._form)
        wanted = {_key(self._form.item(each)): each for each in served}
        self._own.update(
            {wanted[k].id: True for k in found.keys() & wanted - self._exported.keys()}
        )
        added = {
            k: item for k, item in found.items() if k not in self._exported and k not in wanted
        }
        removed = {k: wanted[k] for k in self._exported if k in wanted and k not in found}
        waiting = self._take(added, removed)
        kept = {key: item for key, item in added.items() if key in waiting}
        room = self._form.cap - sum(map(self._form.cost, kept.values()))
        chosen, left_out = {}, []
        for key, entry in wanted.items():
            item = self._form.item(entry)
            if key in waiting:
                continue
            if self._form.cost(item) > room:
                left_out.append(LeftOut(entry.id, one_line(entry.text, 80)))
                continue
            chosen[key], room = item, room - self._form.cost(item)
        # Entries keep their places, so that a sync makes a small diff and spares prompt caches.
        every = kept | chosen
        self._write([every[key] for key in found | every if key in every], found, report)
        self._exported.clear()
        self._exported.update(
            {key: wanted[key].path for key in (*chosen, *removed.keys() & waiting)}
        )
        self._report(left_out + [LeftOut(each.id, each.path) for each in unread], report)

    def _take(self, added: dict[str, str], removed: dict[str, Served]) -> set[str]:
        """Stage the host's edits, and return the items that wait for a decision."""
        arrivals, taken, source = self._arrivals, self._taken, self._file.path.name
        for key in list(taken):
            is_lost = arrivals.outcomes.of(taken[key]).state == "unknown"
            if is_lost or (key not in added and key not in removed):
                del taken[key]
        for key in [key for key in added if key not in taken]:
            entry = self._form.read(added[key])
            likeness = {
                k: overlap(e.text, entry.text) for k, e in removed.items() if k not in taken
            }
            old = max(likeness, key=likeness.__getitem__, default=None)
            old = old if old and likeness[old] >= _SAME_ENTRY else None
            if id := arrivals.memory(entry, source, removed[old].path if old else None):
                taken.update(dict.fromkeys(filter(None, (key, old)), id))
        for key in [key for key in removed if key not in taken]:
            if id := arrivals.removal(removed[key].path, source):
                taken[key] = id
        decided = {key for key, id in taken.items() if arrivals.outcomes.of(id).is_decided}
        for key in decided:
            del taken[key]
        return {*added, *removed} - decided

    def _write(self, items: list[str], found: dict[str, str], report: Synced) -> None:
        text = self._form.join(self._file.text, items)
        if items != list(found.values()) and text != self._file.text:
            self._file.write(text)
            (report.written if text else report.removed).append(str(self._file.path))

    def _report(self, left_out: list[LeftOut], report: Synced) -> None:
        digest = _key(" ".join(sorted(each.id for each in left_out)))
        if left_out:
            is_new = self._notes.get("left_out") != digest
            what = count(len(left_out), "approved entry", "approved entries")
            reason = f"holds {self._form.unit}, so it lacks {what}"
            report.omissions.append(Omission(str(self._file.path), reason, left_out, is_new))
        self._notes["left_out"] = digest


def _key(item: str) -> str:
    return sha256(" ".join(item.split()).encode())[:24]
