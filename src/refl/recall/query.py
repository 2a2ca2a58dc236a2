"""Text as FTS5 should see it, and what a search returns."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

TOKENIZER = "porter unicode61 remove_diacritics 2"

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]+")
_STOP_WORDS = frozenset(
    """a about all am an and any are as at be been but by can could d did do does for from had has
    have he her here him his how i if in into is it its just ll m me my no not of on or our re s
    shall she should so t than that the their them then there these they this those to us ve was we
    were what when where which who whom why will with would you your""".split()  # noqa: SIM905
)
_MOST_TERMS = 64


@dataclass(frozen=True)
class Hit:
    id: str
    text: str
    tier: str  # semantic, procedural or episodic
    score: float  # relative to the best hit of the same tier group, which has 1
    reviewed: bool
    path: str | None = None
    session: str | None = None
    turn: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


def searchable(text: str) -> str:
    """Scripts written without spaces become overlapping pairs of characters."""
    if text.isascii():
        return text

    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        return f" {' '.join(run[n : n + 2] for n in range(max(len(run) - 1, 1)))} "

    return _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text))


def match_expression(query: str) -> str | None:
    """Any of the query's words. Each is quoted, so nothing typed acts as an operator."""
    words = re.findall(r"[^\W_]+", searchable(query).lower())
    terms = dict.fromkeys(word for word in words if word not in _STOP_WORDS)
    return " OR ".join(f'"{term}"' for term in list(terms)[:_MOST_TERMS]) or None
