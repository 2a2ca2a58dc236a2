"""What a rule is about, and where it holds."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple


class Thing(NamedTuple):
    kind: Literal["command", "option", "path", "content"]
    patterns: tuple[str, ...]  # commands, options, globs or pieces of code
    unless: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()  # of the files in which such code stands; none if any


class Scope(NamedTuple):
    places: tuple[str, ...] = ()  # globs
    endings: tuple[str, ...] = ()  # of a language's files
    exempt_files: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()  # commands or options, as typed
    during: tuple[str, ...] = ()  # the commands in which an option is meant
    options: tuple[str, ...] = ()  # that the command must have
    branches: tuple[str, ...] = ()
    purpose: tuple[str, ...] = ()  # stems
    needs: tuple[str, ...] = ()  # phrases, for what must come first or come with it
    asks: bool = False  # the person may allow it when asked
    is_a_dodge: bool = False  # it is said to be done to get around something

    @property
    def is_of_files(self) -> bool:
        return bool(self.places or self.endings or self.exempt_files)

    def joined(self, other: "Scope") -> "Scope":
        pairs: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Scope._make(a + b if isinstance(a, tuple) else a or b for a, b in pairs)
