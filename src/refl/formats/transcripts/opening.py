"""A file's bytes in a form that can be read more than once, from a pipe or an archive too."""

import codecs
import json
import os
import re
import select
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from refl.errors import BadInput
from refl.notices import notify

STDIN = Path("/dev/stdin")
_ZSTD, _ZSTD_SKIPPABLE = b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"
_ZSTD_STEP = 256  # four bytes can unpack to 128 KB, so this bounds the memory of one step
# Transcripts shrink to about a tenth. An archive may unpack to the larger of these.
_ANY_ARCHIVE, _MOST_GROWTH = 64_000_000, 1000
_BUFFER = 1 << 18  # lines are often far longer than the usual 8 KB
_LONGEST_HEADER = 1 << 18


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file itself where that will do, else a nameless temporary copy, unpacked and in UTF-8."""
    with ExitStack() as stack:

        def copy(data: Iterable[bytes]) -> IO[bytes]:
            temporary = stack.enter_context(tempfile.TemporaryFile())
            temporary.writelines(data)
            return temporary

        if (descriptor := _inherited(path)) is None:
            file: IO[bytes] = stack.enter_context(path.open("rb", _BUFFER))
        else:
            file = copy(_received(descriptor))
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            file = copy(_chunks(file))
        if (magic := head(file, 4)) == _ZSTD or magic[1:] == _ZSTD_SKIPPABLE:
            file = copy(_unpacked(file, path))
        encoding = json.detect_encoding(magic := head(file, 4))
        if not encoding.startswith("utf-8") and any(magic):  # a crash can leave zeros in a file
            decoder = codecs.getincrementaldecoder(encoding)()
            file = copy(decoder.decode(chunk).encode() for chunk in _chunks(file))
        yield file


def head(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    data = file.read(size)
    file.seek(0)
    return data


def first_line(path: Path) -> bytes:
    """Of a plain or packed file. Nothing if it is unreadable: reading it will say what is wrong."""
    if not os.path.isfile(path):
        return b""
    try:
        with path.open("rb") as file:
            if path.suffix != ".zst":
                return file.readline(_LONGEST_HEADER)
            import zstandard

            try:
                opening = zstandard.ZstdDecompressor().stream_reader(file).read(_LONGEST_HEADER)
            except zstandard.ZstdError:
                return b""
            return opening.partition(b"\n")[0]
    except OSError:
        return b""


def _inherited(path: Path) -> int | None:
    """The descriptor to read in place of a path, since a socket cannot be opened by its name."""
    if path == STDIN:
        if sys.__stdin__ is None or os.isatty(0):
            raise BadInput("Nothing is piped to refl", "Pipe a transcript in, or name its file.")
        return 0
    named = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path))
    return int(named[1]) if named and path.is_socket() else None


def _received(descriptor: int) -> Iterator[bytes]:
    while True:
        try:
            if not (chunk := os.read(descriptor, 1 << 16)):
                return
            yield chunk
        except BlockingIOError:  # the parent left it non-blocking, as Node does
            select.select([descriptor], [], [])


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(1 << 16), b"")


def _unpacked(file: IO[bytes], path: Path) -> Iterator[bytes]:
    import zstandard

    most = max(_ANY_ARCHIVE, _MOST_GROWTH * os.fstat(file.fileno()).st_size)
    # Frame by frame, because the stream reader takes a cut-off archive for a whole one.
    decompressor = zstandard.ZstdDecompressor()
    frame, size, whole = decompressor.decompressobj(), 0, False
    try:
        while chunk := (frame.unused_data or file.read(_ZSTD_STEP)):
            if frame.eof:
                frame = decompressor.decompressobj()
            data = frame.decompress(chunk)
            size += len(data)
            if size > most:
                raise BadInput(
                    f"{path} unpacks to over {_MOST_GROWTH:,} times its size",
                    "If it is a transcript, unpack it with `zstd -d` and name the result.",
                )
            yield data
        whole = frame.eof
    except zstandard.ZstdError:
        pass
    if not whole and not size:
        raise BadInput(
            f"{path} is a zstd archive that is cut off or damaged, and none of it can be read",
            "Use another copy of it.",
        )
    if not whole:
        notify(f"{path}: the zstd archive is cut off or damaged. Only its start was read.")
