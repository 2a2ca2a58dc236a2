"""Whether a lesson is borne out by its evidence. Errs towards refusing it."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from refl.claims.relation import is_mirrored
from refl.claims.terms import Claim, Term, claim_of
from refl.claims.words import RIVALS, UNITS

_CODE = re.compile(r"`([^`]+)`")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_CLAUSE = re.compile(r"(?i)[,;]\s|\s(?:and|but|because|except|unless|so|for|with|to avoid)\s")


def misquoted(quote: str, turn: str) -> bool:
    return not quote.strip() or quote not in turn


def unsupported(lesson: str, quote: str, turn: str = "") -> str | None:
    """How a lesson departs from the quoted words, if it does. The turn may add context."""
    whole = turn if quote in turn else f"{quote}\n{turn}"
    said, quoted, source = claim_of(lesson), claim_of(quote), claim_of(whole)
    for invented in _invented_commands(lesson, whole):
        return f"adds `{invented}`"
    new = [term for term in said.terms if not _occurs(term, source)]
    for term in new:
        swaps_unit = term.key in UNITS and any(each.exact for each in said.terms)
        is_means = re.search(rf"\b(?:with|via|using) {re.escape(term.word)}\b", lesson)
        if term.exact or term.is_name or is_means or term.key in RIVALS or swaps_unit:
            return f"adds {term.word}"
    if _negation_differs(said, quoted, source) or is_mirrored(quote, lesson):
        return "changes what is negated"
    if not said.terms or len(new) > max(len(said.terms) / 2, 1) or len(new) == len(said.terms):
        return "says something else"
    for clause in _CLAUSE.split(lesson)[1:]:
        terms = claim_of(clause).terms
        unknown = sum(not _occurs(term, source) for term in terms)
        if unknown >= 2 and unknown > len(terms) / 2:
            return f"adds “{clause.strip(' .')}”"
    for term in new:
        if lost := _displaced(term, said, quoted):
            return f"puts {term.word} for {lost.word}"
    return None


def incomplete(wording: str, lesson: str) -> str | None:
    """What another wording of a lesson leaves out, if that matters."""
    said, wanted = claim_of(wording), claim_of(lesson).core()
    lost = [term for term in wanted.terms if not _occurs(term, said)]
    for term in lost:
        if term.exact or term.key in RIVALS:
            return f"drops {term.word}"
    return "leaves too much out" if len(lost) > len(wanted.terms) / 3 else None


def _invented_commands(lesson: str, source: str) -> Iterator[str]:
    """Commands and flags are compared letter for letter."""
    flat = " ".join(source.replace("`", "").split())
    yield from (code for code in _CODE.findall(lesson) if " ".join(code.split()) not in flat)
    yield from sorted(set(_FLAG.findall(lesson)) - set(_FLAG.findall(source)))


def _occurs(term: Term, claim: Claim) -> bool:
    """Also in another form of the word, or misspelt. Exact values must match exactly."""
    keys = claim.keys()
    if term.key in keys or term.word.lower() in {each.word.lower() for each in claim.terms}:
        return True
    if term.exact:
        return False
    if any(term.key in re.split(r"[\W_]+", each.key) for each in claim.terms if each.exact):
        return True
    plain = [each for each in claim.terms if not each.exact]
    if term.key in RIVALS:  # a misspelling is never itself a known word
        plain = [each for each in plain if each.key not in RIVALS]
    plain = [each for each in plain if not (term.is_name and each.is_name)]
    if any(_same_root(term.key, each.key) for each in plain):
        return True
    words = [each.word.lower() for each in plain]
    return bool(get_close_matches(term.word.lower(), words, n=1, cutoff=0.8))


def _same_root(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= 4 and (one.startswith(other) or other.startswith(one))


def _negation_differs(said: Claim, quoted: Claim, source: Claim) -> bool:
    if not said.denied() and quoted.core().denied():
        return bool(said.affirmed() & quoted.core().denied() - source.affirmed())
    if said.denied() and not source.denied() and not quoted.restricts:
        return bool(said.denied() & quoted.affirmed())
    swapped = said.denied() & quoted.affirmed() and said.affirmed() & quoted.denied()
    return bool(swapped and not said.denied() & quoted.denied())


def _displaced(term: Term, said: Claim, quoted: Claim) -> Term | None:
    """The quoted name in whose place a new word stands, between the same neighbours."""
    for lost in quoted.terms:
        is_name = lost.is_name or lost.key in RIVALS
        if (
            is_name
            and not _occurs(lost, said)
            and _neighbours(lost, quoted) & _neighbours(term, said)
        ):
            return lost
    return None


def _neighbours(term: Term, claim: Claim) -> set[tuple[int, str]]:
    keys = ["", *(each.key for each in claim.terms), ""]
    place = claim.terms.index(term) + 1
    return {(side, keys[place + side]) for side in (-1, 1) if keys[place + side]}
