"""A sentence reduced to the terms that it affirms and denies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from refl.claims.spelling import plainly
from refl.claims.words import CHANGE, GRAMMAR, LIGHT, LIGHT_NOUNS, NUMBERS, SYNONYMS, stem

_TOKEN = re.compile(r"(?:--?(?=[a-z])|[#@./~]+(?=\w))?\w+(?:(?:[./:@+-]+|,(?=\d{3}))\w+)*\+*", re.I)
_CLAUSE_END = re.compile(
    r"[,;:.!?()](?:\s|$)|\s[-\u2013\u2014]\s|\s\(|\n|\b(?:but|so|and (?=always|use|do|never))\b"
    r"| (?=instead of|rather than|as opposed to|without|to avoid)"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|otherwise|cuz|as it|as they)\b|^(?:it|that|they)\b|^why$"
)
_NEGATION = re.compile(
    r"(?i)\b(?:no longer|no(?! (?:more|later|earlier|longer|fewer|less) than)|not|never|cannot"
    r"|(?:do|does|did|is|are|ca|wo|must|has|have|was|[sw]h?ou?l?d)n'?t(?: stand)?|without"
    r"|nobody|none|nothing|neither|nor|insted of|instead of|rather than|as opposed to|away from"
    r"|avoid\w*|stop\w*|quit"
    r"|(?:hate|dislike|omit|skip|exclude|prohibit|forbid|lack|refuse|hide|disable)s?"
    r"|leave out|dropp?ed|g[ai]ven? up|(?:called|turn|switch) off|enough with|unable|unwilling"
    r"|(?:free|independent|clear|rid) of|spare me|excluding|kill the)\b"
)
_DENIED_AFTERWARDS = re.compile(
    r"(?i)\b(?:banned|forbidden|prohibited|off.limits|deprecated|disabled|is gone"
    r"|(?:switched|turned|stays|is) off)\b"
)
_CONTRAST = re.compile(r"(?i)(?:instead of|rather than|as opposed to|not|to avoid)\b")
_CORRECTION = re.compile(
    r"(?i)^(?:no|nope|wrong|correction|actually)[,.:!]|\bas of\b|these days"
    r"|\b(?:my|our) new\b|\b(?:down|back|up) to\b"
)
_APOSTROPHE = re.compile(r"(?<=\w)'(?:s|re|ve|m|d|ll)\b")
# Numbers, paths, flags and identifiers: what a lesson is useless or harmful without.
_EXACT = re.compile(r"\d|_|\w[./:@]\w|^[-#@./~]|[a-z][A-Z]")
_NUMBER_AND_UNIT = re.compile(r"(?i)(\d[\d.,:]*)-?([a-z]{1,10})")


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
    words: frozenset[str]  # every one, in lower case
    announces_change: bool
    negations: int  # leaving out those of contrasts, such as "B rather than A"
    former: frozenset[str]  # in "from A to B", A

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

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
    text = plainly(text)
    clauses = [each.strip() for each in _CLAUSE_END.split(text)]
    terms = [term for n, clause in enumerate(clauses) for term in _clause_terms(clause, n)]
    negations = sum(
        len(_NEGATION.findall(clause) + _DENIED_AFTERWARDS.findall(clause))
        for number, clause in enumerate(clauses)
        if not (number and _CONTRAST.match(clause))
    )
    words = re.findall(r"\w+", text.lower())
    changes = bool(_CORRECTION.search(text)) or any(word in CHANGE for word in words)
    former = re.search(r"(?i)\bfrom (?:port |version )?(\S+) to\b", text) if changes else None
    left = frozenset(term.key for term in _clause_terms(former[1], 0)) if former else frozenset()
    return Claim(tuple(terms), frozenset(words), changes, negations, left)


def _clause_terms(clause: str, number: int) -> Iterator[Term]:
    reason = None if not number and clause.lower().startswith("it") else _REASON.search(clause)
    negation = _NEGATION.search(clause)
    denies = bool(negation or _DENIED_AFTERWARDS.search(clause))
    denied_from = negation.end() if negation else 0
    for pattern in (_NEGATION, _DENIED_AFTERWARDS, _APOSTROPHE):
        clause = pattern.sub(lambda match: " " * len(match[0]), clause)
    for token in _TOKEN.finditer(clause):
        denied = denies and token.start() >= denied_from
        in_reason = bool(reason and token.start() >= reason.start())
        for word in _words(token[0]):
            exact = bool(_EXACT.search(word)) and stem(word.lower()) not in SYNONYMS
            is_name = word[0].isupper() and word != "I"
            key = word.lower().replace(",", "") if exact else _plain_key(word.lower())
            if (is_name and word.istitle()) or _narrows(clause, token):  # Go, Make, plan A
                key = key or word.lower()
            if key:
                yield Term(key, word, exact, is_name, denied, in_reason, number)


def _narrows(clause: str, token: re.Match[str]) -> bool:
    """A light noun before another noun says which one is meant: "the user service"."""
    following = re.match(r" (\w+)", clause[token.end() :]) if token[0] in LIGHT_NOUNS else None
    if not following or not _plain_key(following[1].lower()):
        return False
    is_the_subject = clause[: token.start()].strip() in ("the", "this", "our")
    return not (is_the_subject and following[1].endswith(("s", "ed")))


def _words(token: str) -> list[str]:
    if quantity := _NUMBER_AND_UNIT.fullmatch(token):
        number, unit = quantity[1].removesuffix(":00").lstrip("0") or "0", quantity[2].lower()
        if unit in ("am", "pm"):
            return [number + unit]
        return [number] if unit in ("st", "nd", "rd", "th") else [number, unit]
    words = [token.removesuffix(":00")] if _EXACT.search(token) else token.split("-")
    return [NUMBERS.get(word.lower(), word) for word in words if word]


def _plain_key(word: str) -> str | None:
    key = stem(word)
    return None if word in GRAMMAR or word in LIGHT else SYNONYMS.get(key, key)
