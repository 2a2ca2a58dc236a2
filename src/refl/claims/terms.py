"""A sentence reduced to the terms that it affirms and denies."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from refl.claims.words import CHANGE, GRAMMAR, LIGHT, NUMBERS, SYNONYMS, stem

_TOKEN = re.compile(r"(?:--?(?=[a-z])|[#@./~]+(?=\w))?\w+(?:(?:[./:@+-]+|,(?=\d{3}))\w+)*\+*", re.I)
_CLAUSE_END = re.compile(r"[,;:.!?()](?:\s|$)|\s[-–—(]\s?|\n|\b(?:but|so|and (?=always|use))\b")  # noqa: RUF001
_REASON = re.compile(
    r"(?i)\b(?:because|since|otherwise|cuz|as it|as they)\b|^(?:it|that|they)\b|^why$"
)
_NEGATION = re.compile(
    r"(?i)\b(?:no(?! (?:more|later|longer) than)|not|never|avoid\w*|without|instead of|rather than"
    r"|stop\w*|quit|hates?|dislikes?|cannot|nobody|none|nothing|neither|nor|omit|skip|exclude"
    r"|(?:do|does|did|is|are|ca|wo|should|must)n'?t|leave out|away from)\b"
)
_DENIED_AFTERWARDS = re.compile(r"(?i)\b(?:banned|forbidden|prohibited|off.limits|deprecated)\b")
# Numbers, paths, flags and identifiers: what a lesson is useless or harmful without.
_EXACT = re.compile(r"\d|_|\w[./:@]\w|^[-#@./~]|[a-z][A-Z]")
_NUMBER_AND_UNIT = re.compile(r"(?i)(\d[\d.,:]*)-?([a-z]{1,10})")


class Term(NamedTuple):
    key: str  # a stem, or an exact value in lower case
    word: str  # as it was written
    exact: bool
    denied: bool
    in_reason: bool


@dataclass(frozen=True)
class Claim:
    terms: tuple[Term, ...]
    announces_change: bool

    def keys(self) -> set[str]:
        return {term.key for term in self.terms}

    def core(self) -> "Claim":
        """Without its reasons, which two people give differently for the same rule."""
        terms = tuple(term for term in self.terms if not term.in_reason)
        return Claim(terms or self.terms, self.announces_change)

    def affirmed(self) -> set[str]:
        return {term.key for term in self.terms if not term.denied}

    def denied(self) -> set[str]:
        return {term.key for term in self.terms if term.denied} - self.affirmed()


@lru_cache(maxsize=4096)
def claim_of(text: str) -> Claim:
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    terms = [
        term
        for number, clause in enumerate(_CLAUSE_END.split(text))
        for term in _clause_terms(clause.strip(), is_first=not number)
    ]
    changes = any(stem(word) in CHANGE for word in re.findall("[a-z]+", text.lower()))
    return Claim(tuple(terms), changes)


def _clause_terms(clause: str, is_first: bool) -> Iterator[Term]:
    reason = None if is_first and clause.lower().startswith("it") else _REASON.search(clause)
    negation = _NEGATION.search(clause)
    denied_from = negation.end() if negation else 0 if _DENIED_AFTERWARDS.search(clause) else None
    for pattern in (_NEGATION, _DENIED_AFTERWARDS, re.compile(r"(?<=\w)'(?:s|re|ve|m|d|ll)\b")):
        clause = pattern.sub(lambda match: " " * len(match[0]), clause)
    for token in _TOKEN.finditer(clause):
        denied = denied_from is not None and token.start() >= denied_from
        in_reason = bool(reason and token.start() >= reason.start())
        for word in _words(token[0]):
            exact = bool(_EXACT.search(word))
            if key := word.lower().replace(",", "") if exact else _plain_key(word.lower()):
                yield Term(key, word, exact, denied, in_reason)


def _words(token: str) -> list[str]:
    if quantity := _NUMBER_AND_UNIT.fullmatch(token):
        unit = [] if quantity[2] in ("st", "nd", "rd", "th") else [quantity[2]]
        return [quantity[1].removesuffix(":00"), *unit]
    words = [token.removesuffix(":00")] if _EXACT.search(token) else token.split("-")
    return [NUMBERS.get(word.lower(), word) for word in words]


def _plain_key(word: str) -> str | None:
    key = stem(word)
    return None if word in GRAMMAR or key in LIGHT else SYNONYMS.get(key, key)
