"""A file's text as the rules read it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from refl.scan.checks.passages import CONTINUED, Passage, count_words, passages
from refl.scan.finding import Finding
from refl.secrets import redaction
from refl.secrets.runs import long_runs
from refl.text import one_line, visible

_ORDINARY = bytes([9, 10, *range(32, 127)])
_MOST_QUOTES = 200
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
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<! \.)[ \n]|\n(?=\n|[-+|] |\d+[.)] )")
_STATEMENT_END = re.compile(r"\n(?:(?<![|&(\[{,+]\n)(?![)\]}]|\.\w)|(?=[|\n])|(?<=\) \{\n))")


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._quotes: dict[tuple[str, int], str] = {}

    @cached_property
    def is_plain(self) -> bool:
        """Only printable ASCII, tabs and line feeds."""
        return self.text.isascii() and not self.text.encode().translate(None, _ORDINARY)

    @cached_property
    def folded(self) -> str:
        """Lower-case ASCII with single spaces and the same line numbers, so disguises fall away."""
        text = self.text.replace("\r\n", "\n").replace("\t", " ").replace("\0\0", " ")
        text = re.sub(r"\x1b\[[\d;]{0,20}m", "", text)
        if not self.is_plain:
            text = re.sub(r"[^\n -~]", lambda match: _fold(match[0]), text)
        text = re.sub("  +", " ", text.lower()).replace("\n ", "\n").replace(" \n", "\n")
        # To a shell, c''url is curl, and Markdown's emphasis can start inside a word.
        for mark in ("''", '""', "**", "*"):
            if mark in text:
                text = re.sub(rf"{re.escape(mark)}(?<=[a-z]{re.escape(mark)})(?=[a-z])", "", text)
        # Padding must not push the halves of a command into different passages.
        cuts = [at for start, end in long_runs(text, "_%+=-", 120) for at in (start + 80, end)]
        kept = zip([0, *cuts[1::2]], [*cuts[::2], len(text)], strict=True)
        return "".join(text[start:end] for start, end in kept)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def words(self) -> Counter[str]:
        return count_words(self.folded)

    def sentences(self, cues: Iterable[str]) -> Iterator[Passage]:
        """Prose, wherever it wraps, without emphasis or the marks that start a comment."""
        if present := self.words.keys() & cues:
            text = re.sub(r"\n(?:#+|>+|//+) ?", "\n", self.folded.replace("\n* ", "\n- "))
            text = text.replace("*", "").replace("`", "")
            yield from passages(text, _SENTENCE_END, present, go_on=lambda: False)

    def statements(self, cues: Iterable[str], go_on: Callable[[], bool]) -> Iterator[Passage]:
        """Lines of code with their continuations."""
        if present := self.words.keys() & cues:
            text = self.folded.replace(" \\\n", CONTINUED).replace("\\\n", CONTINUED)
            yield from passages(text, _STATEMENT_END, present, go_on)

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
    text = one_line(redaction(line[start : start + 1000]).text)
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
