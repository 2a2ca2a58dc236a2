"""Advisories in a folder, a zip or one file."""

import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import IO, Any

from refl.errors import BadInput
from refl.scan.advisories.lookup import GET_DATA, Data, Lookup, Query
from refl.scan.advisories.record import PYPI, Advisory, ecosystem_named, package, read_record
from refl.store import files
from refl.text import count, decode, one_line

# What reading a damaged, encrypted or oddly compressed archive raises.
ARCHIVE_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_SUFFIXES = (".json", ".yaml", ".yml")
_MOST_BYTES = 64 * 2**20
_NAME, _ECOSYSTEM, _MODIFIED = (
    re.compile(rf"""{key}["']?\s*+:\s*+["']?\s*+({value})""")
    for key, value in (
        ("name", r"[\w@./\\-]+"),
        ("ecosystem", r"\w+"),
        ("modified", r"\d{4}-\d\d-\d\d"),
    )
)


def look_up(queries: Collection[Query], place: Path) -> Lookup:
    wanted = {query.package for query in queries}
    names = {_loosely(each.name) for each in wanted}
    result, covered, days = Lookup(), set[str | None](), set[str]()
    damaged: list[str] = []
    doubted: set[str] = set()
    try:
        for path, text in files_in(place):
            days.update(_MODIFIED.findall(text))
            # Parsing takes a hundred times as long as this glance, which rules out most records.
            named = {_loosely(name) for name in _NAME.findall(text)}
            ecosystems = set(map(ecosystem_named, _ECOSYSTEM.findall(text)))
            if named and ecosystems and not named & names and ecosystems <= covered:
                continue
            try:
                found = read_file(path, text)
            except ValueError as error:
                if named & names or not named or not ecosystems:
                    damaged.append(f"{path}: {error}")
                    doubted |= named & names or names
                continue
            result.add([each for each in found if each.package in wanted])
            covered |= {None, *(each.package.ecosystem for each in found)}
    except ARCHIVE_ERRORS as error:
        result.problems.append(f"{place} cannot be read ({error}). Fetch it again.")
        return result
    if damaged:
        result.problems.append(
            f"{count(len(damaged), 'file')} of {place} cannot be read ({'; '.join(damaged[:3])}). "
            "Correct or remove what is damaged."
        )
    for ecosystem in sorted({each.ecosystem for each in wanted} - covered):
        result.problems.append(f"{place} has no advisories for {ecosystem}. {GET_DATA}")
    result.complete = {
        each for each in wanted if each.ecosystem in covered and _loosely(each.name) not in doubted
    }
    result.data = Data(str(place), _newest(days)) if covered - {None} else None
    return result


def files_in(place: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each file that may hold records."""
    if not place.is_dir():
        if place.suffix.lower() in _SUFFIXES:
            yield place.name, _read(place)
        else:
            yield from files_in_zip(place)
        return
    for path in files.walk(place):
        if path.lower().endswith(".zip") and not _is_hidden(path):
            yield from files_in_zip(place / path)
        elif _is_record(path):
            yield path, _read(place / path)


def files_in_zip(file: Path | IO[bytes]) -> Iterator[tuple[str, str]]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if _is_record(member.filename):
                _require_small(member.filename, member.file_size)
                yield member.filename, decode(archive.read(member), "replace")


def _read(file: Path) -> str:
    _require_small(file.name, file.stat().st_size)
    if not file.is_file():
        raise OSError(f"{file.name} is not a plain file")
    return decode(file.read_bytes(), "replace")


def _require_small(name: str, size: int) -> None:
    if size > _MOST_BYTES:
        raise OSError(f"{name} is too large for a record: over {_MOST_BYTES >> 20} MiB")


def read_file(path: str, text: str) -> list[Advisory]:
    """One record, a list of them, or an answer of the API. Raises ValueError."""
    try:
        content = json.loads(text) if path.lower().endswith(".json") else _yaml(text)
    except (RecursionError, MemoryError):
        raise ValueError("it is too large or nested too deeply") from None
    if isinstance(content, dict):
        content = content.get("vulns", [content])
    if not isinstance(content, list) or not text.strip():
        raise ValueError("it holds no record")
    return [advisory for record in content for advisory in read_record(record)]


def _yaml(text: str) -> Any:
    import yaml

    from refl.store.plain_yaml import require_within_limits

    try:
        require_within_limits(text, "it")
        # The base loader keeps every value as text: the version 1.10 must not become 1.1.
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except BadInput as error:
        raise ValueError(error.problem) from None
    except yaml.YAMLError as error:
        cause = one_line(str(error).replace('in "<unicode string>",', "at"), 120)
        raise ValueError(cause + ("; it has tabs" if "\t" in text else "")) from None
    return documents[0] if len(documents) == 1 else list(filter(None, documents))


def _is_record(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES) and not _is_hidden(path)


def _is_hidden(path: str) -> bool:
    return any(part.startswith(".") and part != "." for part in path.split("/"))


def _loosely(name: str) -> str:
    return package(PYPI, name.replace("\\", "")).name


def _newest(days: set[str]) -> date | None:
    for day in sorted(days, reverse=True):
        with suppress(ValueError):
            return date.fromisoformat(day)
    return None
