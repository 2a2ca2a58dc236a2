"""What a lesson says that its evidence does not: commands, values, names and whole clauses."""

import re
from collections.abc import Iterator

from refl.claims.occurrence import absent_from
from refl.claims.terms import Claim, Term, claim_of
from refl.claims.tools import CODE, COMMAND, TOOLS
from refl.claims.words import RIVALS, UNITS, is_common

_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_CURRENCIES = {"$": "dollar|usd|buck", "£": "pound|gbp|quid", "€": "eur"}
_CLAUSE = re.compile(
    r"(?i)([,;]\s(?!and )"
    r"|\s(?:and|or(?! later)|plus|but|because|since|except|unless|so|for|with|that)\s)"
)
_MOST_SURPLUS = 3  # new terms, beyond those that they could be standing for
_ADDS_A_DEMAND = ("and", "or", "plus", "except", "unless")


def invented(lesson: str, quote: str, turn: str) -> Iterator[str]:
    flat = " ".join(turn.replace("`", "").split())
    yield from (code for code in CODE.findall(lesson) if " ".join(code.split()) not in flat)
    yield from sorted(set(_FLAG.findall(lesson)) - set(_FLAG.findall(turn)))
    typed = set(COMMAND.findall(flat))
    for program, subcommand in set(COMMAND.findall(lesson)) - typed:
        if program in dict(typed):
            yield f"{program} {subcommand}"
    named = {
        sign for sign, words in _CURRENCIES.items() if re.search(f"(?i)[{sign}]|{words}", turn)
    }
    yield from (sign for sign in _CURRENCIES if named and sign in lesson and sign not in named)

    new, lost = absent_from(turn, lesson), absent_from(lesson, quote)
    for term in new:
        is_a_value = _is_a_value(term, lesson, quote, new, lost)
        if is_a_value or _displaces_a_name(term, lesson, quote, lost):
            yield term.word

    parts, new_keys = _CLAUSE.split(lesson), {term.key for term in new}
    for joiner, clause in zip(parts[1::2], parts[2::2], strict=True):
        keys = claim_of(clause).keys
        unknown = len(keys & new_keys)
        # A rewording trades words for others. An addition loses none.
        surplus = unknown - len(lost)
        if joiner.strip() in _ADDS_A_DEMAND:
            is_added = surplus > 0 and (unknown == len(keys) or surplus >= 2)
        else:
            is_added = unknown >= 2 and unknown > len(keys) / 2 and surplus >= 2
        if is_added:
            yield f"“{clause.strip(' .')}”"
    if len(new_keys) - len(lost) >= _MOST_SURPLUS:
        yield ", ".join(term.word for term in new)


def _is_a_value(term: Term, lesson: str, quote: str, new: list[Term], lost: list[Term]) -> bool:
    if term.exact:
        return term.key != "1" or any(each.exact for each in lost)
    if term.key in TOOLS:
        return True
    if term.key in UNITS:
        return any(each.key in UNITS or each.key in RIVALS for each in lost)
    if term.key in RIVALS and RIVALS[term.key] in map(RIVALS.get, claim_of(quote).keys):
        return True
    if term.is_name:
        # "Microsoft Teams" and "HTTP 422" only say more fully what was said.
        after = re.search(rf"\b{re.escape(term.word)} ([A-Z\d]\w*)", lesson)
        return not after or any(each.word == after[1] for each in new) or bool(lost)
    means = rf"\b(?:with|via|using) {re.escape(term.word)}\b(?:\W*$|,| before| after)"
    return bool(re.search(means, lesson)) or (term.key in RIVALS and not is_common(term.word))


def _displaces_a_name(term: Term, lesson: str, quote: str, lost: list[Term]) -> bool:
    """An uncommon word where a name was, or in the very place of the one word that is gone."""
    if is_common(term.word) or len(lost) > 2:
        return False
    around = _neighbours(term, claim_of(lesson))
    return any(
        old.is_name
        or old.key in RIVALS
        or old.key in TOOLS
        or (not is_common(old.word) and around & _neighbours(old, claim_of(quote)))
        or (len(lost) == 1 and len(around & _neighbours(old, claim_of(quote))) == 2)
        for old in lost
    )


def _neighbours(term: Term, claim: Claim) -> set[tuple[int, str]]:
    keys = ["", *(each.key for each in claim.terms), ""]
    place = claim.terms.index(term) + 1
    return {(side, keys[place + side]) for side in (-1, 1)}
