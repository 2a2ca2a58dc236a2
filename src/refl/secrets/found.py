"""What every finder returns."""

from typing import NamedTuple


class Secret(NamedTuple):
    start: int
    end: int
    kind: str = "secret"
