"""Whether a lesson is borne out by its evidence. Errs towards refusing it."""

from refl.claims import additions, reversal
from refl.claims.occurrence import absent_from
from refl.claims.terms import claim_of
from refl.claims.words import RIVALS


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
