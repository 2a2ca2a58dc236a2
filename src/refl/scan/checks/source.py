"""A file's text as the rules read it: folded, and cut into short passages.

No pattern sees more than one passage, which keeps a scan linear in the size of a file.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from refl.scan.finding import Finding
from refl.scan.secrets import redact
from refl.text import one_line, visible

_WINDOW, _STEP, _CONTEXT = 900, 600, 240
_MOST_QUOTES = 200
_CONTINUED = "\r"  # stands for a backslash and its line break
# Cyrillic and Greek letters that pass for Latin ones.
LOOKALIKES = dict(
    zip(
        "\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u04cf\u043e\u0440\u051b\u0455\u051d\u0445\u0443"
        "\u0410\u0412\u0421\u0415\u041d\u0406\u041a\u041c\u041e\u0420\u0405\u0422\u0425"
        "\u03bf\u03b9\u03b1\u03bd\u0391\u0392\u0395\u0399\u039d\u039f\u03a1\u03a4\u0131\u0261",
        "acdehijlopqswxyabcehikmopstxoiavabeinoptig",
        strict=True,
    )
)
_PLAIN = LOOKALIKES | dict(
    zip("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---", strict=True)
)
_TO_SPACE = {code: " " for code in range(128) if not chr(code).isalnum()}
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<! \.)[ \n]|\n(?=\n|[-+|] |\d+[.)] )")
_STATEMENT_END = re.compile(r"\n(?:(?<![|&(\[{,+]\n)(?![)\]}]|\.\w)|(?=[|\n])|(?<=\) \{\n))")


class Passage(NamedTuple):
    text: str  # on one line
    words: list[str]
    line: int
    wrapped: str  # the same text with its line breaks
    before: str

    def line_at(self, offset: int) -> int:
        return self.line + _breaks(self.wrapped, 0, offset)


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._quotes: dict[tuple[str, int], str] = {}

    @cached_property
    def folded(self) -> str:
        """Lower-case ASCII with single spaces and the same line numbers, so disguises fall away."""
        text = self.text.replace("\r\n", "\n").replace("\t", " ").replace("\0\0", " ")
        text = re.sub(r"\x1b\[[\d;]{0,20}m", "", text)
        text = re.sub(r"[^\n -~]", lambda match: _fold(match[0]), text)
        text = re.sub("  +", " ", text.lower()).replace("\n ", "\n").replace(" \n", "\n")
        # Padding must not push the halves of a command into different passages.
        return re.sub(r"(?<![\w%+=-])([\w%+=-]{80})[\w%+=-]{40,}", r"\1", text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def sentences(self) -> Iterator[Passage]:
        """Prose, wherever it wraps, without emphasis or the marks that start a comment."""
        text = re.sub(r"\n(?:#+|>+|//+) ?", "\n", self.folded.replace("\n* ", "\n- "))
        return _passages(text.replace("*", "").replace("`", ""), _SENTENCE_END)

    def statements(self) -> Iterator[Passage]:
        """Lines of code with their continuations."""
        text = self.folded.replace(" \\\n", _CONTINUED).replace("\\\n", _CONTINUED)
        # To a shell, c''url is curl.
        return _passages(re.sub(r"""(?:''|"")(?<=\w..)(?=\w)""", "", text), _STATEMENT_END)

    def finding(self, rule: str, severity: str, line: int, message: str) -> Finding:
        return Finding(rule, severity, self.path, line, visible(message))

    def quoting(self, rule: str, severity: str, line: int, message: str, near: str = "") -> Finding:
        """A finding that shows the part of its line around `near`, without its secrets."""
        # Redacting is slow, and a hostile file can match a million times.
        if (rule, line) not in self._quotes and len(self._quotes) < _MOST_QUOTES:
            self._quotes[rule, line] = f": {_excerpt(self.lines[line - 1], near[:12])}"
        return self.finding(rule, severity, line, message + self._quotes.get((rule, line), ""))


def _excerpt(line: str, near: str) -> str:
    start = max(line.lower().find(near) - 500, 0)
    text = one_line(redact(line[start : start + 1000]).text)
    start = text.lower().find(near) - 20 if len(text) > 120 else 0
    return one_line(f"…{text[start:]}" if start > 0 else text, 120)


@lru_cache(maxsize=4096)
def _fold(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if char.isspace():
        return " "
    parts = unicodedata.normalize("NFKD", char)[:3]
    seen = (each for each in parts if unicodedata.category(each) not in ("Cc", "Cf", "Mn"))
    return "".join(each if each.isascii() else "~" for each in seen)


def _breaks(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count(_CONTINUED, start, end)


def _passages(text: str, ending: re.Pattern[str]) -> Iterator[Passage]:
    flat = text.replace(_CONTINUED, " ").replace("\n", " ")
    spaced = flat.translate(_TO_SPACE)
    start, counted, line = 0, 0, 1
    for end in [*(match.end() for match in ending.finditer(text)), len(text)]:
        while start < end:
            stop = min(end, start + _WINDOW)
            if words := spaced[start:stop].split():
                line += _breaks(text, counted, start)
                counted = start
                before = flat[max(start - _CONTEXT, 0) : start]
                yield Passage(flat[start:stop].rstrip(), words, line, text[start:stop], before)
            start = end if stop == end else start + _STEP
