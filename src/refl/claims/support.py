"""Whether a lesson is borne out by its evidence. Errs towards refusing it."""

import re

from refl.claims import additions, reversal
from refl.claims.language import is_english
from refl.claims.occurrence import absent_from
from refl.claims.specifics import missing_from
from refl.claims.terms import claim_of
from refl.claims.words import RIVALS

_REPROACH = re.compile(r"(?i)\?|\b(?:why|you|your|u|again|still)\b")


def misquoted(quote: str, turn: str) -> bool:
    return not quote.strip() or quote not in turn


def unsupported(lesson: str, quote: str, turn: str = "") -> str | None:
    """How a lesson departs from the quoted words, if it does. The turn may add context."""
    whole = turn if quote in turn else f"{quote}\n{turn}"
    for words in additions.invented(lesson, quote, whole):
        return f"adds {words}"
    if reversal.is_negated(lesson, quote, whole):
        return "changes what is negated"
    if reversal.swaps_two(lesson, quote):
        return "swaps two things"
    said, new = len(claim_of(lesson).terms), len(absent_from(whole, lesson))
    return "says something else" if new == said or new > max(0.67 * said, 2) else None


def refusal_of(lesson: str, quote: str, turn: str, conversation: str) -> str | None:
    """Why a capable model's lesson cannot be staged. It may reword freely, but not invent."""
    if invented := missing_from(f"{turn}\n{conversation}", lesson):
        return f"adds {invented[0]}"
    if not _letter_runs(lesson) & _letter_runs(f"{turn}\n{conversation}"):
        return "says something else"
    has_only_its_words = is_english(turn) and not absent_from(quote, lesson)
    if has_only_its_words and _is_reversed(lesson, quote, turn):
        return "changes what is negated"
    return None


def doubts_about(lesson: str, quote: str, turn: str, conversation: str) -> list[str]:
    """What the reviewer should check in a lesson that is not refused."""
    doubts = []
    if borrowed := missing_from(turn, lesson):
        doubts.append(f"{', '.join(borrowed)}: from elsewhere in the session, not the quoted turn")
    if is_english(turn) and is_english(lesson):
        if _is_reversed(lesson, quote, turn):
            doubts.append("the wording may reverse what the quote says")
        new = absent_from(f"{turn}\n{conversation}", lesson)
        if len(new) > max(len(claim_of(lesson).terms) / 2, 3):
            doubts.append("most of the wording is the model's own")
        elif len(absent_from(turn, lesson)) == len(claim_of(lesson).terms):
            doubts.append("none of the wording is from the quoted turn")
    return doubts


def _is_reversed(lesson: str, quote: str, turn: str) -> bool:
    """A reproach names what is not wanted, so its lesson rightly turns it round."""
    return not _REPROACH.search(quote) and reversal.is_negated(lesson, quote, turn)


def _letter_runs(text: str) -> set[str]:
    """Of a word's start, or of two characters in a script that has no spaces."""
    plain = text.casefold()
    return {*re.findall(r"\b\w{3,4}", plain), *re.findall(r"(?=([\u2e80-\ud7af]{2}))", plain)}


def incomplete(wording: str, lesson: str) -> str | None:
    """What another wording of a lesson leaves out or rules out, if that matters."""
    said, wanted = claim_of(wording), claim_of(lesson).core()
    lost = [term for term in absent_from(wording, lesson) if term in wanted.terms]
    for term in lost:
        if term.exact or term.key in RIVALS:
            return f"drops {term.word}"
    if (head := reversal.denied_head(said)) and not wanted.denied():
        for term in absent_from(lesson, wording):
            if term.key == head:
                return f"forbids {term.word}"
    negated = {term.clause for term in wanted.terms if term.denied}
    asked = {term.key for term in wanted.terms if term.clause not in negated}
    if asked & said.denied() or any(t.key == reversal.denied_head(wanted) for t in lost):
        return "changes what is negated"
    return "leaves too much out" if len(lost) > len(wanted.terms) / 3 else None
