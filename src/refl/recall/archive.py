"""Old turns, compressed in blocks. Only their text moves, so every word stays searchable."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

BLOCK_BYTES, BLOCK_TURNS = 1_000_000, 2000  # reading one turn unpacks its whole block
_LEVEL = 12


class DamagedBlock(Exception):
    """Each back end says what to do about it."""


@dataclass
class Compaction:
    turns: int = 0
    bytes_before: int = 0
    bytes_after: int = 0

    def __add__(self, other: "Compaction") -> "Compaction":
        return Compaction(**{key: n + vars(other)[key] for key, n in vars(self).items()})


def size_of(texts: Mapping[int, str]) -> int:
    return sum(len(text.encode()) for text in texts.values())


def pack(texts: Mapping[int, str]) -> bytes:
    """`texts` are by row. They are about to be deleted, so the block is tried first."""
    import zstandard

    compressor = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True)
    data = compressor.compress(json.dumps(texts, ensure_ascii=False).encode())
    if unpack(data) != texts:
        raise DamagedBlock("a block did not unpack to the turns that it was given")
    return data


def unpack(data: bytes) -> dict[int, str]:
    import zstandard

    try:
        return {int(row): text for row, text in json.loads(zstandard.decompress(data)).items()}
    except zstandard.ZstdError as error:
        raise DamagedBlock(f"a block of the archive is damaged ({error})") from None
