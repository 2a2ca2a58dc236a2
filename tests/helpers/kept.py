"""All that a store keeps outside git's history, to look for what should be gone."""

import re
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import zstandard

from postgres import _INITDB

_ZSTD = b"\x28\xb5\x2f\xfd"


def all_that_is_kept(store, *folders):
    """Every file's name and bytes, and a dump of the database, with the archive unpacked."""
    parts = []
    for folder in {store.root, store._layout.state, *folders}:
        for file in filter(_is_outside_history, folder.rglob("*")):
            parts += [str(file.relative_to(folder)).encode(), file.read_bytes(), *_blocks_in(file)]
    if url := store._layout.database:
        pg_dump = Path(_INITDB).resolve().with_name("pg_dump")
        dump = subprocess.run([pg_dump, url], capture_output=True, check=True).stdout
        blobs = [bytes.fromhex(each.decode()) for each in re.findall(rb"\\\\x([0-9a-f]+)", dump)]
        parts += [dump, *(zstandard.decompress(e) if e.startswith(_ZSTD) else e for e in blobs)]
    return b"\n".join(parts).decode(errors="replace")


def _is_outside_history(file):
    """refl keeps some files of its own in git's directory."""
    return file.is_file() and ("/.git/" not in str(file) or "/.git/refl/" in str(file))


def _blocks_in(file):
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(":memory:")) as db:
        if file.suffix == ".sqlite":
            db.execute("ATTACH ? AS kept", (str(file),))
            return [zstandard.decompress(data) for (data,) in db.execute("SELECT data FROM blocks")]
    return []
