"""Walking through JSON text that is too long to hold.

Values are decoded by the standard library, which takes the raw control characters and lone
surrogates that transcripts contain. Streaming parsers refuse those.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from refl.formats.transcripts import limits

TOO_LONG = object()

_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
_LONGEST_TO_COUNT = 10_000  # beyond this, walking the value is quicker than counting brackets
_MARGIN = 16  # this near the end of the window, a number, word or escape may be cut in two


class BrokenJson(Exception):
    pass


class OverLimit(BrokenJson):
    """The JSON may be valid, but a value in it is too large or too deep."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(f"the record on line {line} is {problem}")
        self.problem = problem


class _Decoder(json.JSONDecoder):
    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        """Python's own limit on depth varies, and what just decodes may then fail to encode."""
        value, end = super().raw_decode(s, idx)
        if _may_be_too_deep(s, idx, end) and limits.is_too_deep(value):
            raise RecursionError
        return value, end


def _may_be_too_deep(text: str, start: int, end: int) -> bool:
    if end - start > _LONGEST_TO_COUNT:
        return True
    return text.count("{", start, end) + text.count("[", start, end) > limits.DEEPEST


DECODER = _Decoder(strict=False)


class Scanner:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._window, self._at, self._ended = "", 0, False
        self._passed, self._line, self._column = 0, 1, 0  # where the window starts

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._window, self._at)):
            self._at = len(self._window)
            if self._ended:
                return ""
            self._read_on()
        self._at = found.start()
        return found[0]

    def value(self, longest: int | None = None) -> Any:
        """The next value. One well over `longest` characters is left unread, as TOO_LONG."""
        self.peek()
        while True:
            edge = len(self._window) - _MARGIN
            try:
                value, end = DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                if self._ended or (error.pos < edge and "Unterminated" not in error.msg):
                    raise self._broken(error.msg, error.pos) from None
            except RecursionError:
                raise self._over(limits.TOO_DEEP) from None
            except ValueError:
                raise self._broken("Number too long", self._at) from None
            else:
                if self._ended or end < edge:
                    self._at = end
                    return value
            if longest is not None and len(self._window) - self._at > longest:
                return TOO_LONG
            self._read_on()

    def items(self) -> Iterator[None]:
        """Stop before each item of the list or object that starts here. The caller reads it."""
        closing = "]" if self.peek() == "[" else "}"
        self._at += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._at += 1

    def keys(self) -> Iterator[str]:
        """The keys of the object that starts here. The caller reads each one's value."""
        for _ in self.items():
            if self.peek() != '"':
                raise self._broken("Expecting property name enclosed in double quotes", self._at)
            key = self.value()
            self._expect(":")
            yield key

    def _expect(self, delimiter: str) -> None:
        if self.peek() != delimiter:
            raise self._broken(f"Expecting '{delimiter}' delimiter", self._at)
        self._at += 1

    def _read_on(self) -> None:
        parts = [self._window[self._at :]]
        held = limits.weight(parts[0])
        if held > limits.LARGEST_RECORD:
            raise self._over(limits.TOO_LARGE)
        self._line, self._column = self._place(self._at)
        self._passed += self._at
        # Doubling keeps the retries on one long value linear.
        wanted = min(held, limits.LARGEST_RECORD - held)
        while wanted >= 0 and not self._ended:
            chunk = next(self._chunks, None)
            self._ended = chunk is None
            parts.append(chunk or "")
            wanted -= limits.weight(parts[-1])
        self._window, self._at = "".join(parts), 0

    def _place(self, at: int) -> tuple[int, int]:
        if breaks := self._window.count("\n", 0, at):
            return self._line + breaks, at - self._window.rfind("\n", 0, at) - 1
        return self._line, self._column + at

    def _over(self, problem: str) -> OverLimit:
        return OverLimit(problem, self._place(self._at)[0])

    def _broken(self, problem: str, at: int) -> BrokenJson:
        line, column = self._place(at)
        return BrokenJson(f"{problem}: line {line} column {column + 1} (char {self._passed + at})")
