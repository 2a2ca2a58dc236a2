"""Whether a lesson turns its evidence round: by a negation, an opposite, or two things swapped."""

import re
from difflib import get_close_matches
from itertools import combinations

from refl.claims.relation import is_mirrored
from refl.claims.spelling import plainly
from refl.claims.terms import Claim, claim_of
from refl.claims.words import OPPOSITES, stem

# Ways to rule something out with no word of negation, and to give a prohibition a positive form.
_IMPLIES_A_NEGATION = re.compile(
    r"(?i)\b(?:only|max\w*|unless|until|till|except|just|or|if|but|off|alone|before|first"
    r"|under|below|within|limit\w*|cut|left|remove\w*|strip|ban\w*|exclusively"
    r"|require\w*|needs?|last|hard|lose|enough|ditch\w*)\b"
)
_CLEAR_SWAP = 6  # of the eight neighbours that two terms have


def is_negated(lesson: str, quote: str, turn: str) -> bool:
    said, quoted = claim_of(lesson), claim_of(quote)
    if is_mirrored(quote, lesson):
        return True
    if _has_opposite(said, quoted):
        same_sign = said.negations % 2 == quoted.negations % 2
        return same_sign and bool(said.denied()) == bool(quoted.denied())
    if "without" in said.words & quoted.words and said.negations != quoted.negations:
        return True
    trade_places = said.denied() & quoted.affirmed() and said.affirmed() & quoted.denied()
    if trade_places and not said.negations and not quoted.negations:  # two contrasts
        return True
    denies, denied = denied_head(said), denied_head(quoted)
    same_clause = _clause_of(denies, quoted) == _clause_of(denied, quoted)
    # The user may have misspelt the word.
    denied = next(iter(get_close_matches(denied or "", said.keys, 1, 0.75)), denied)
    if denies and denied and denies != denied:
        crossed = denies in quoted.affirmed() and denied in said.affirmed() - quoted.affirmed()
        if crossed and not (same_clause and said.negations and quoted.negations):
            return True
    denies_once = quoted.negations == 1 or (denied and not quoted.negations)
    if denies_once and not said.negations and not denies:
        return _drops_it(lesson, quote, denied)
    if said.negations == 1 and not quoted.negations and not denied:
        is_denied_nearby = claim_of(turn).denied() & said.denied()
        # A later clause often rules something out in its own way: "…, so that is pointless".
        opening = {term.key for term in quoted.terms if term.clause == quoted.terms[0].clause}
        affirms = denies in opening or not said.denied()
        return affirms and not is_denied_nearby and not _implied_only_in(quote, lesson)
    return False


def denied_head(claim: Claim) -> str | None:
    """The first thing after a negation is what it is about. How far it reaches is a guess."""
    denied = [term.key for term in claim.core().terms if term.denied]
    return next((key for key in denied if key not in claim.affirmed()), next(iter(denied), None))


def swaps_two(lesson: str, quote: str) -> bool:
    """Two terms, each between the words that the other one was between."""
    said, quoted = _surroundings(lesson), _surroundings(quote)
    for one, other in combinations(said.keys() & quoted.keys(), 2):
        crossed = said[one] & quoted[other], said[other] & quoted[one]
        straight = len(said[one] & quoted[one]) + len(said[other] & quoted[other])
        # Changing ends alone is what the passive voice does.
        by_a_word = any(word and side in ("before", "after") for e in crossed for side, word in e)
        if all(crossed) and by_a_word and sum(map(len, crossed)) >= straight + _CLEAR_SWAP:
            return True
    return _pairs_differently(lesson, quote)


def _pairs_differently(lesson: str, quote: str) -> bool:
    """As "A with Y, and B with X" does "A with X, and B with Y"."""
    said, quoted = (
        [claim_of(half).keys for half in re.split(r",? (?:and|while|but) |[,;] ", text)]
        for text in (lesson, quote)
    )
    if len(said) != 2 or len(quoted) != 2:
        return False
    own = [(one - other) for one, other in (said, said[::-1], quoted, quoted[::-1])]
    return all(mine & theirs for mine in own[:2] for theirs in own[2:])


def _surroundings(text: str) -> dict[str, set[tuple[str, str]]]:
    """For each term that occurs once, the words and the terms on either side."""
    terms = claim_of(text).terms
    words = ["", *re.findall(r"\w+(?:[./:-]\w+)*", plainly(text).lower()), ""]
    words = [word for word in words if word not in ("the", "a", "an")]
    keys = ["", *(term.key for term in terms), ""]
    found = {}
    for place, term in enumerate(terms, 1):
        if keys.count(term.key) == 1 and term.word.lower() in words:
            at = words.index(term.word.lower())
            beside = keys[place - 1], keys[place + 1], words[at - 1], words[at + 1]
            sides = zip(("term before", "term after", "before", "after"), beside, strict=True)
            found[term.key] = {(side, each) for side, each in sides if each not in ("and", "or")}
    return found


def _drops_it(lesson: str, quote: str, denied: str | None) -> bool:
    """The quote has one negation, and the lesson says the same things without it."""
    said, quoted = claim_of(lesson), claim_of(quote)
    if _implied_only_in(lesson, quote) or "wait" in said.words - quoted.words:
        return False
    negated = {term.clause for term in quoted.terms if term.denied}
    has_a_remedy = any(t.clause > max(negated, default=t.clause) for t in quoted.core().terms)
    if denied in said.affirmed() - quoted.affirmed():
        return not has_a_remedy or said.keys <= {t.key for t in quoted.terms if t.clause in negated}
    is_one_clause = len({term.clause for term in quoted.terms}) == 1
    return bool(quoted.negations and is_one_clause and (not denied or said.keys & quoted.denied()))


def _implied_only_in(text: str, other: str) -> bool:
    words = {word.lower() for word in _IMPLIES_A_NEGATION.findall(text)}
    others = claim_of(other).words
    if others & {"need", "needs"}:
        words -= {"require", "requires", "required"}
    return bool(words - others)


def _has_opposite(said: Claim, quoted: Claim) -> bool:
    said_stems, quoted_stems = set(map(stem, said.words)), set(map(stem, quoted.words))
    new, lost = said_stems - quoted_stems, quoted_stems - said_stems
    prefixed = any(
        f"un{word}" in b for a, b in ((new, lost), (lost, new)) for word in a if len(word) > 3
    )
    return prefixed or any(
        (new & one and lost & other and not lost & one)
        or (new & other and lost & one and not lost & other)
        for one, other in OPPOSITES
    )


def _clause_of(key: str | None, claim: Claim) -> int | None:
    return next((term.clause for term in claim.terms if term.key == key), None)
