"""Whether a lesson is borne out by its evidence. Errs towards refusing it."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain

from refl.claims.relation import is_mirrored
from refl.claims.terms import Claim, Term, claim_of
from refl.claims.words import RIVALS, UNITS, is_common

_CODE = re.compile(r"`([^`]+)`")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_CLAUSE = re.compile(
    r"(?i)([,;]\s(?!and )|\s(?:and|plus|but|because|since|except|unless|so|for|with)\s)"
)


def misquoted(quote: str, turn: str) -> bool:
    return not quote.strip() or quote not in turn


def unsupported(lesson: str, quote: str, turn: str = "") -> str | None:
    """How a lesson departs from the quoted words, if it does. The turn may add context."""
    whole = turn if quote in turn else f"{quote}\n{turn}"
    said, quoted, source = claim_of(lesson), claim_of(quote), claim_of(whole)
    new = [term for term in said.terms if not _occurs(term, source)]
    lost = [term for term in quoted.terms if not _occurs(term, said)]
    invented = chain(
        _invented_commands(lesson, whole),
        (term.word for term in new if _is_invented(term, lesson, said, lost, quoted)),
        _invented_clauses(lesson, source),
    )
    for words in invented:
        return f"adds {words}"
    if _negation_differs(said, quoted, source) or is_mirrored(quote, lesson):
        return "changes what is negated"
    if _are_swapped(said, quoted):
        return "swaps two values"
    is_foreign = len(new) == len(said.terms) or len(new) > max(0.6 * len(said.terms), 1)
    return "says something else" if is_foreign else None


def incomplete(wording: str, lesson: str) -> str | None:
    """What another wording of a lesson leaves out, if that matters."""
    said, wanted = claim_of(wording), claim_of(lesson).core()
    lost = [term for term in wanted.terms if not _occurs(term, said)]
    for term in lost:
        if term.exact or term.key in RIVALS:
            return f"drops {term.word}"
    negated = {term.clause for term in wanted.terms if term.denied}
    asked = {term.key for term in wanted.terms if term.clause not in negated}
    if asked & said.denied() or any(t.key == _denied_head(wanted) for t in lost):
        return "changes what is negated"
    return "leaves too much out" if len(lost) > len(wanted.terms) / 3 else None


def absent_from(source: str, text: str) -> list[Term]:
    known = claim_of(source)
    return [term for term in claim_of(text).terms if not _occurs(term, known)]


def _invented_commands(lesson: str, source: str) -> Iterator[str]:
    """Commands and flags are compared letter for letter."""
    flat = " ".join(source.replace("`", "").split())
    yield from (code for code in _CODE.findall(lesson) if " ".join(code.split()) not in flat)
    yield from sorted(set(_FLAG.findall(lesson)) - set(_FLAG.findall(source)))


def _occurs(term: Term, claim: Claim) -> bool:
    """Also in another form of the word, or misspelt. Exact values must match exactly."""
    keys = claim.keys
    if term.key in keys or (term.word.isalpha() and term.word.lower() in claim.words):
        return True
    if term.exact:
        return term.key[-2:] in ("am", "pm") and term.key[:-2] in keys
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


def _is_invented(term: Term, lesson: str, said: Claim, lost: list[Term], quoted: Claim) -> bool:
    """A new word that is a value or a name, as opposed to another way of putting things."""
    if term.exact or term.is_name or term.key in RIVALS:
        return True
    if term.key in UNITS:
        return any(each.key in UNITS or each.key in RIVALS for each in lost)
    if re.search(
        rf"\b(?:with|via|using) {re.escape(term.word)}\b(?:\W*$|,| before| after)", lesson
    ):
        return True
    around = _neighbours(term, said)
    for old in lost:
        in_its_place = bool(around & _neighbours(old, quoted))
        was_a_name = old.is_name or old.key in RIVALS or not is_common(old.word)
        if not is_common(term.word) and (
            (was_a_name and len(lost) <= 2) or (in_its_place and len(lost) == 1)
        ):
            return True
    return False


def _invented_clauses(lesson: str, source: Claim) -> Iterator[str]:
    parts = _CLAUSE.split(lesson)
    for joiner, clause in zip(parts[1::2], parts[2::2], strict=True):
        terms = claim_of(clause).terms
        unknown = sum(not _occurs(term, source) for term in terms)
        adds_a_demand = joiner.strip() in ("and", "plus", "except", "unless")
        is_mostly_new = unknown > len(terms) / 2 and unknown >= 2
        if is_mostly_new or (adds_a_demand and unknown == len(terms) > 0):
            yield f"“{clause.strip(' .')}”"


def _negation_differs(said: Claim, quoted: Claim, source: Claim) -> bool:
    denies, denied = _denied_head(said), _denied_head(quoted)
    # The user may have misspelt the word.
    denied = next(iter(get_close_matches(denied or "", said.keys, 1, 0.8)), denied)
    if denies and denied:
        swapped = denies in quoted.affirmed() and denied in said.affirmed() - quoted.affirmed()
        return swapped and denies != denied and not (said.negations and quoted.negations)
    if denied and not said.negations:
        # "Never A without B" and "never A unless B" have positive forms.
        is_plain = quoted.negations <= 1 and not quoted.restricts and not said.restricts
        return is_plain and not denies and denied in said.affirmed() - quoted.affirmed()
    if said.negations and not source.negations and not source.denied() and not quoted.restricts:
        return said.negations == 1 and bool(said.core().denied() & quoted.affirmed())
    return False


def _denied_head(claim: Claim) -> str | None:
    """The first thing after a negation is what it is about. How far it reaches is a guess."""
    denied = [term.key for term in claim.core().terms if term.denied]
    return next((key for key in denied if key not in claim.affirmed()), next(iter(denied), None))


def _are_swapped(said: Claim, quoted: Claim) -> bool:
    """Two numbers, each beside what the other one was beside."""
    beside = [
        {t.key: {key for _, key in _neighbours(t, c)} for t in c.terms if t.key.isdecimal()}
        for c in (said, quoted)
    ]
    moved = [n for n in beside[0].keys() & beside[1].keys() if not beside[0][n] & beside[1][n]]
    return (
        len(moved) >= 1
        and len(beside[1]) >= 2
        and any(beside[0][n] & each for n in moved for each in beside[1].values())
    )


def _neighbours(term: Term, claim: Claim) -> set[tuple[int, str]]:
    keys = ["", *(each.key for each in claim.terms), ""]
    place = claim.terms.index(term) + 1
    return {(side, keys[place + side]) for side in (-1, 1) if keys[place + side]}
