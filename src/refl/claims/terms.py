"""A sentence reduced to the terms that it affirms and denies."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from refl.claims.words import CHANGE, GRAMMAR, LIGHT, NUMBERS, SYNONYMS, stem

_TOKEN = re.compile(r"(?:--?(?=[a-z])|[#@./~]+(?=\w))?\w+(?:(?:[./:@+-]+|,(?=\d{3}))\w+)*\+*", re.I)
_CLAUSE_END = re.compile(
    r"[,;:.!?()](?:\s|$)|\s[-–—(]\s?|\n|\b(?:but|so|and (?=always|use|do|never))\b| (?=instead of|rather than|without)"
)  # noqa: RUF001
_REASON = re.compile(
    r"(?i)\b(?:because|since|otherwise|cuz|as it|as they)\b|^(?:it|that|they)\b|^why$"
)
_NEGATION = re.compile(
    r"(?i)\b(?:no(?! (?:more|later|longer) than)|not|never|avoid\w*|without|instead of|rather than"
    r"|stop\w*|quit|hates?|dislikes?|cannot|nobody|none|nothing|neither|nor|omit|skip|exclude"
    r"|(?:do|does|did|is|are|ca|wo|should|must)n'?t|leave out|away from|dropped|given up)\b"
)
_DENIED_AFTERWARDS = re.compile(r"(?i)\b(?:banned|forbidden|prohibited|off.limits|deprecated)\b")
# Numbers, paths, flags and identifiers: what a lesson is useless or harmful without.
_EXACT = re.compile(r"\d|_|\w[./:@]\w|^[-#@./~]|[a-z][A-Z]")
_NUMBER_AND_UNIT = re.compile(r"(?i)(\d[\d.,:]*)-?([a-z]{1,10})")
_SPELLED_OUT: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (
        re.compile(
            r"(?i)\b(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)[- ](one|two|three|four|five|six|seven|eight|nine)\b"
        ),
        lambda m: NUMBERS[m[1].lower()][0] + NUMBERS.get(m[2].lower(), "1"),
    ),
    (
        re.compile(r"(?i)\b(\w+) (hundred|thousand)\b"),
        lambda m: (
            NUMBERS.get(m[1].lower(), m[1] if m[1].isdigit() else "1")
            + ("00" if m[2].lower() == "hundred" else "000")
        ),
    ),
    (
        re.compile(
            r"(?i)\b(?:one|an?) (?=(?:second|minute|hour|line|sentence|page|approval)\b)|\bone (?=day|week|month|year)"
        ),
        "1 ",
    ),
    (re.compile(r"(?i)(?<=\d) ([ap]m)\b"), r"\1"),
    (re.compile(r"(?<=\d)%"), " percent"),
    (re.compile(r"\b0(?=\d:\d)"), ""),
    (re.compile(r"(?:^|(?<=[.!?:] )|(?<=\n))[A-Z](?=[a-z'-]*\b)"), lambda m: m[0].lower()),
    (re.compile(r"(?i)\b(rather (?!than)[^,.]+?) than "), r"\1, not "),
    (re.compile(r"\bPRs?\b"), "pull request"),
    (re.compile(r"(?i)\b(\w+)-free\b"), r", no \1,"),
    (re.compile(r"(?i)\b(?:keep|leave) ([^,.]+?) (?:out(?: of)?|off)\b"), r"no \1"),
    (re.compile(r"(?i)\bun(safe|available|supported|necessary)\b|\bin(sensitive)\b"), r"not \1\2"),
    (re.compile(r"(?i)\b(prefer\w* [^,.]+?) (?:over|to) "), r"\1, not "),
]


class Term(NamedTuple):
    key: str  # a stem, or an exact value in lower case
    word: str  # as it was written
    exact: bool
    is_name: bool  # it has a capital, and does not open the sentence
    denied: bool
    in_reason: bool
    clause: int


@dataclass(frozen=True)
class Claim:
    terms: tuple[Term, ...]
    announces_change: bool
    restricts: bool  # "only A" rules the rest out without naming it
    former: frozenset[str]  # in "from A to B", A

    def keys(self) -> set[str]:
        return {term.key for term in self.terms}

    def core(self) -> "Claim":
        """Without its reasons, which two people give differently for the same rule."""
        terms = tuple(term for term in self.terms if not term.in_reason)
        return replace(self, terms=terms or self.terms)

    def affirmed(self) -> set[str]:
        return {term.key for term in self.terms if not term.denied}

    def denied(self) -> set[str]:
        return {term.key for term in self.terms if term.denied} - self.affirmed()


@lru_cache(maxsize=4096)
def claim_of(text: str) -> Claim:
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    for pattern, replacement in _SPELLED_OUT:
        text = pattern.sub(replacement, text)
    terms = [
        term
        for number, clause in enumerate(_CLAUSE_END.split(text))
        for term in _clause_terms(clause.strip(), number)
    ]
    changes = any(stem(word) in CHANGE for word in re.findall("[a-z]+", text.lower()))
    former = re.search(r"(?i)\bfrom (?:port |version )?(\S+) to\b", text) if changes else None
    left = frozenset(term.key for term in _clause_terms(former[1], 0)) if former else frozenset()
    return Claim(tuple(terms), changes, bool(re.search(r"(?i)\b(?:only|max)\b", text)), left)


def _clause_terms(clause: str, number: int) -> Iterator[Term]:
    reason = None if not number and clause.lower().startswith("it") else _REASON.search(clause)
    negation = _NEGATION.search(clause)
    denied_from = negation.end() if negation else 0 if _DENIED_AFTERWARDS.search(clause) else None
    for pattern in (_NEGATION, _DENIED_AFTERWARDS, re.compile(r"(?<=\w)'(?:s|re|ve|m|d|ll)\b")):
        clause = pattern.sub(lambda match: " " * len(match[0]), clause)
    for token in _TOKEN.finditer(clause):
        denied = denied_from is not None and token.start() >= denied_from
        in_reason = bool(reason and token.start() >= reason.start())
        for word in _words(token[0]):
            exact = bool(_EXACT.search(word)) and stem(word.lower()) not in SYNONYMS
            if key := word.lower().replace(",", "") if exact else _plain_key(word.lower()):
                yield Term(key, word, exact, word[0].isupper(), denied, in_reason, number)


def _words(token: str) -> list[str]:
    if quantity := _NUMBER_AND_UNIT.fullmatch(token):
        number, unit = quantity[1].removesuffix(":00").lstrip("0") or "0", quantity[2].lower()
        if unit in ("am", "pm"):
            return [number + unit]
        return [number] if unit in ("st", "nd", "rd", "th") else [number, unit]
    words = [token.removesuffix(":00")] if _EXACT.search(token) else token.split("-")
    return [NUMBERS.get(word.lower(), word) for word in words]


def _plain_key(word: str) -> str | None:
    key = stem(word)
    return None if word in GRAMMAR or key in LIGHT else SYNONYMS.get(key, key)
