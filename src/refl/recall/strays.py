"""Finding the files that no receipt explains, without reading the whole store each time."""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from refl.store import files
from refl.store.database import recorded, transaction
from refl.store.ledger import Ledger
from refl.store.paths import SKILL_FILE, folders_above, is_memory
from refl.store.stamps import UNSETTLED, stamp_of, stamps_in

# Up to this many entries every file is watched. Beyond it only folders are, which shows files
# that come and go; one that is edited in place is then noticed when a search finds it.
_SMALL_STORE = 1000

SCHEMA = "CREATE TABLE folders (path TEXT PRIMARY KEY, stamp TEXT, found TEXT) WITHOUT ROWID;"


def forget(db: sqlite3.Connection, touched: list[str] | None) -> None:
    """What was found above these paths, whose receipts have changed. None stands for all."""
    if touched is None:
        db.execute("DELETE FROM folders")
    above = {folder for path in touched or () for folder in folders_above(path)}
    db.executemany("DELETE FROM folders WHERE path = ?", [(folder,) for folder in above])


def find(
    db: sqlite3.Connection, root: Path, ledger: Ledger, tops: list[str], entries: int
) -> list[str]:
    strays: list[str] = []
    position = recorded(db, "position")
    fresh, folders, small = [], list(tops), entries <= _SMALL_STORE
    for folder in folders:
        try:
            stamp = str(stamps_in(f"{root}/{folder}")) if small else stamp_of(f"{root}/{folder}")
            settled = UNSETTLED not in stamp
            stamp = files.sha256(stamp.encode())
            query = "SELECT found FROM folders WHERE path = ? AND stamp = ?"
            kept = db.execute(query, (folder, stamp)).fetchone()
            found = json.loads(kept[0]) if kept else _examine(root, ledger, folder, small)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if settled and not kept:
            fresh.append((folder, stamp, json.dumps(found)))
        folders += found["folders"]
        strays += found["strays"]
    if fresh:
        with suppress(sqlite3.OperationalError), transaction(db):  # read-only state is only slower
            if recorded(db, "position") == position:  # else a receipt may explain one by now
                db.executemany("REPLACE INTO folders VALUES (?, ?, ?)", fresh)
    return strays


def _examine(root: Path, ledger: Ledger, folder: str, hashing: bool) -> dict[str, list[str]]:
    folders, paths = [], []
    for each in os.scandir(root / folder):
        path = f"{folder}/{each.name}"
        if each.is_dir(follow_symlinks=False):
            if path.isprintable():
                folders.append(path)
        elif each.name.endswith(".md") if is_memory(path) else each.name == SKILL_FILE:
            paths.append(path)
    if not is_memory(f"{folder}/") and paths:
        folders = []  # recall reads nothing else of a skill
    if hashing and paths:
        approved = ledger.approved(folder)
        strays = [p for p in paths if p not in approved or files.state(root, p) != approved[p]]
    else:
        known = ledger.approved_paths(folder) if paths else set()
        strays = [path for path in paths if path not in known]
    return {"folders": sorted(folders), "strays": sorted(strays)}
