"""The downloaded copy of OSV's data: a database for each ecosystem, indexed by package."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Collection
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO

from refl import http
from refl.errors import Failed
from refl.notices import notify
from refl.scan.advisories.local import ARCHIVE_ERRORS, files_in_zip, read_file
from refl.scan.advisories.lookup import GET_DATA, WAIT, Data, Lookup, Query
from refl.scan.advisories.record import NPM, PYPI, Advisory, Event, Package

_ADDRESS = "https://osv-vulnerabilities.storage.googleapis.com"
_SOURCE = "the downloaded copy of OSV"
_SCHEMA = """
CREATE TABLE advisories (name TEXT, advisory TEXT);
CREATE INDEX by_name ON advisories (name);
CREATE TABLE downloaded (day TEXT);
CREATE TABLE damaged (path TEXT, text TEXT);
"""


def _file(ecosystem: str) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home.absolute() / f"refl/advisories/{ecosystem}-1.sqlite"


def look_up(queries: Collection[Query]) -> Lookup:
    result, days = Lookup(), []
    wanted = {query.package for query in queries}
    for ecosystem in sorted({each.ecosystem for each in wanted}):
        file = _file(ecosystem)
        if not file.exists():
            result.problems.append(f"There is no advisory data for {ecosystem}. {GET_DATA}")
            continue
        try:
            with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as db:
                day = date.fromisoformat(db.execute("SELECT day FROM downloaded").fetchone()[0])
                for package in sorted(each for each in wanted if each.ecosystem == ecosystem):
                    _read(db, package, result)
            days.append(day)
        except (sqlite3.Error, ValueError, TypeError) as error:
            result.problems.append(f"{file} is damaged ({error}). {GET_DATA}")
    result.data = Data(_SOURCE, min(days)) if days else None
    return result


def _read(db: sqlite3.Connection, package: Package, result: Lookup) -> None:
    for (text,) in db.execute("SELECT advisory FROM advisories WHERE name = ?", (package.name,)):
        id, _, aliases, summary, severity, versions, ranges = json.loads(text)
        events = tuple(tuple(Event(*event) for event in each) for each in ranges)
        result.add([Advisory(id, package, (*aliases,), summary, severity, (*versions,), events)])
    # LIKE ignores case, and its `_` matches whichever separator the record uses.
    pattern = f'%"{package.name.replace("-", "_")}"%'
    if row := db.execute("SELECT path FROM damaged WHERE text LIKE ?", (pattern,)).fetchone():
        result.problems.append(f"OSV's {row[0]}, on {package.name}, cannot be read. {GET_DATA}")
    else:
        result.complete.add(package)


def download() -> Data:
    """Fetch the copy that checks use by default. A failure keeps the previous copy."""
    today = datetime.now(UTC).date()
    for ecosystem in (PYPI, NPM):
        file = _file(ecosystem)
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            with open(f"{scratch}/all.zip", "w+b") as archive:
                _fetch(ecosystem, archive)
                _index(ecosystem, archive, Path(scratch, "new"), today)
            os.replace(Path(scratch, "new"), file)
    return Data(_SOURCE, today)


def _fetch(ecosystem: str, archive: IO[bytes]) -> None:
    import requests

    address = (os.environ.get("REFL_OSV_DOWNLOADS") or _ADDRESS).rstrip("/")
    try:
        with http.session(address, retries=2) as session:
            answer = session.get(f"{address}/{ecosystem}/all.zip", stream=True, timeout=WAIT)
            answer.raise_for_status()
            archive.writelines(answer.iter_content(2**20))
    except requests.RequestException as error:
        raise Failed(
            f"The {ecosystem} advisories did not download from {http.explain(address, error)}",
            "Try again, or set $REFL_OSV_DOWNLOADS to a mirror.",
        ) from None


def _index(ecosystem: str, archive: IO[bytes], file: Path, today: date) -> None:
    problem = None
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(_SCHEMA)
        db.execute("INSERT INTO downloaded VALUES (?)", (today.isoformat(),))
        try:
            for path, text in files_in_zip(archive):
                try:
                    found = [x for x in read_file(path, text) if x.package.ecosystem == ecosystem]
                except ValueError as error:
                    notify(f"OSV's {path} cannot be read ({error}); what it names is not checked.")
                    db.execute("INSERT INTO damaged VALUES (?, ?)", (path, text))
                    continue
                rows = [(x.package.name, json.dumps(list(vars(x).values()))) for x in found]
                db.executemany("INSERT INTO advisories VALUES (?, ?)", rows)
        except ARCHIVE_ERRORS as error:
            problem = f"is damaged ({error})"
        if not problem and not db.execute("SELECT 1 FROM advisories").fetchone():
            problem = "holds none"
    if problem:
        raise Failed(
            f"The archive of {ecosystem} advisories {problem}; any earlier copy is kept",
            "Try again, or check $REFL_OSV_DOWNLOADS.",
        )
