"""Opening a transcript of any known format."""

import codecs
import io
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from refl.errors import BadInput
from refl.formats.transcripts import claude_code, native, openclaw
from refl.formats.transcripts.model import KNOWN_ROLES, Record, Records, Transcript
from refl.notices import notify
from refl.store.files import sha256
from refl.text import count

Source = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]]

_KNOWN = "refl reads its own JSON format, Claude Code JSONL and OpenClaw JSONL."


def read_transcripts(source: Source) -> list[Transcript]:
    """The sessions in a file, or in data of refl's own format. Each has a session id."""
    if not isinstance(source, str | os.PathLike):
        return _read(_numbered(dict(source) if isinstance(source, Mapping) else source), "The data")
    path = Path(source)
    if path.is_dir():
        raise BadInput(f"{path} is a folder", f"Name the files in it, such as {path}/*.jsonl.")
    try:
        with _open(path) as file:
            return _read(_file_records(file, path), str(path))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}", "Check the path.") from None
    except UnicodeError:
        raise BadInput(
            f"{path} is not a transcript in UTF-8", f"If it is one, save it as UTF-8. {_KNOWN}"
        ) from None


def _read(records: Iterator[tuple[int, Record]], name: str) -> list[Transcript]:
    transcripts = []
    for first in records:
        readers = (each for each in (claude_code, openclaw, native) if each.recognises(first[1]))
        if reader := next(readers, None):
            rest: Records = chain([first], records)
            transcripts = reader.read(rest)
            break
    if not transcripts:
        raise BadInput(f"{name} is not a transcript: no message was found in it", _KNOWN)
    if unknown := {turn.role for each in transcripts for turn in each.turns} - KNOWN_ROLES:
        roles = ", ".join(map(repr, sorted(unknown)[:5]))
        notify(f"{name}: unknown roles ({roles}) teach nothing. A person's role is `user`.")
    for transcript in transcripts:
        if transcript.session is None:
            # From the opening alone, so that the id stays as the conversation grows.
            opening = next((turn for turn in transcript.turns if turn.role == "user"), None)
            seed = f"{opening.timestamp} {opening.text}" if opening else ""
            transcript.session = f"session-{sha256(seed.encode())[:8]}"
    return transcripts


def _open(path: Path) -> TextIO:
    file = path.open("rb")
    encoding = "utf-16" if file.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return io.TextIOWrapper(file, encoding, errors="refl-cut-off")


def _allow_cut_off_character(error: UnicodeError) -> tuple[str, int]:
    """A file that is still being written can end in the middle of a character."""
    if isinstance(error, UnicodeDecodeError) and error.reason == "unexpected end of data":
        return "", error.end
    raise error


codecs.register_error("refl-cut-off", _allow_cut_off_character)


def _file_records(file: TextIO, path: Path) -> Iterator[tuple[int, Record]]:
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    start, first = next(lines, (1, "[]"))
    try:
        _parse(first)
    except ValueError:
        # Either JSON spread over lines, or JSONL whose first line is broken.
        text = "\n" * (start - 1) + first + file.read()
        yield from _document_records(text, path)
        return
    yield from _line_records(chain([(start, first)], lines), path)


def _document_records(text: str, path: Path) -> Iterator[tuple[int, Record]]:
    try:
        yield from _numbered(_parse(text))
    except ValueError as error:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if len(lines) > 1 and all(line.startswith("{") for _, line in lines[1:]):
            yield from _line_records(iter(lines), path)
        elif text.lstrip().startswith(("{", "[")):
            raise BadInput(f"{path} is not valid JSON: {error}", "Correct it there.") from None
        else:
            problem = f"{path} is not a transcript: line {lines[0][0]} is not JSON"
            raise BadInput(problem, _KNOWN) from None


def _line_records(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[tuple[int, Record]]:
    broken = []
    for number, line in lines:
        try:
            data = _parse(line)
        except ValueError:
            broken.append(number)
            continue
        yield from [(number, data)] if isinstance(data, dict) else _numbered(data)
    if broken:
        notify(
            f"{path}: skipped {count(len(broken), 'line')} of broken JSON, from line {broken[0]}. "
            "If the file is still being written, learn from it again later."
        )


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _numbered(data: object) -> Iterator[tuple[int, Record]]:
    items = data if isinstance(data, list | tuple) else [data]
    return ((number, item) for number, item in enumerate(items, 1) if isinstance(item, dict))
