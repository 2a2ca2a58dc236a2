"""Receipts as rows of the ledger's tables."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from refl.errors import BadInput
from refl.store import receipts
from refl.store.owners import owner_of
from refl.store.reader import Reader

Rows = dict[str, list[tuple[str | None, ...]]]  # by table

_LISTED_LINKS = {"reverts": "reverts", "derived_from": "derived_from", "lesson": "lesson_keys"}


def read(root: Path, ids: Sequence[str]) -> tuple[Rows, dict[str, str]]:
    """The rows, and for each receipt that cannot be read, why."""
    rows: Rows = {"receipts": [], "files": [], "follows": [], "links": []}
    errors = {}
    for id, (path, found) in zip(ids, Reader(root).read(map(receipts.path_of, ids)), strict=True):
        try:
            _add(rows, id, receipts.check(id, found[0] if found else receipts.read(root, path)))
        except BadInput as error:
            errors[id] = str(error)
    return rows, errors


def insert(db: sqlite3.Connection, rows: Rows) -> None:
    for table, own in rows.items():
        if own:
            marks = ", ".join("?" * len(own[0]))
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", own)


def _add(rows: Rows, id: str, receipt: receipts.Receipt) -> None:
    record, links = receipt.record, rows["links"]
    rows["receipts"].append((id, record["approved_at"], record["kind"]))
    for step in receipt.steps:
        rows["files"].append((step.path, id, *(step.after or (None, None))))
        for previous in step.previous:
            rows["follows"].append((step.path, previous, id))
    links.append(("author", record["author"], id))
    for relation in ("replaces", "session"):
        if record[relation]:
            links.append((relation, record[relation], id))
    if record.get("reason"):
        links.append(("approved with", "reason", id))
    if record["reverts"]:
        links += [("undoes for", owner_of(step.path), id) for step in receipt.steps]
    for relation, key in _LISTED_LINKS.items():
        for target in record[key]:
            links.append((relation, target, id))
