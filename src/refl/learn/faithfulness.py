"""Whether a model's wording still says what the user said. Errs towards refusing it."""

import re

from refl.learn.vocabulary import SWEARING

_NEGATION = re.compile(
    r"(?i)\b(?:no|not|never|avoid|without|instead|rather|stop|hate|dislike)\b|\b\w+n't\b|\bdont\b"
)
# Numbers, paths, flags and identifiers: what a lesson is useless or harmful without.
_EXACT = re.compile(r"[\w./-]*(?:\d|_|\w[./]\w|[a-z][A-Z]|--\w)[\w./-]*")
_FILLER = set(
    """a about all always an and any are as at avoid be because by can do does each ensure for from
    has have if in instead is it keep make most must never no not of on only or our please rather
    should sure than that the their them they this to use user we when with write you
    your ever want""".split()  # noqa: SIM905
)


def unfaithful(wording: str, lesson: str, quote: str) -> str | None:
    """How a model's wording departs from the rules' lesson and its quote, if it does."""
    source = f"{quote} {lesson}"
    if invented := _exact(wording) - _exact(source) - set(re.findall(r"[\w./-]+", source.lower())):
        return f"adds {min(invented)}"
    if lost := _exact(lesson) - _exact(wording):
        return f"drops {min(lost)}"
    (asked, forbidden), (affirmed, denied) = _by_polarity(lesson), _by_polarity(wording)
    if forbidden - asked - denied or (asked - forbidden) & (denied - affirmed):
        return "changes what is negated"
    if denied - _stems(source):
        return "forbids something that the user did not"
    if re.search(r"(?i)\byour\b", wording) and not re.search(r"(?i)\byou", source):
        return "mistakes the user for the assistant"
    if re.search(SWEARING, wording.lower()) and not re.search(SWEARING, lesson.lower()):
        return "keeps the swearing"
    said, wanted = _stems(wording), _stems(lesson)
    if not said or len(said - _stems(source)) > len(said) / 3:
        return "says something else"
    return "leaves too much out" if len(wanted - said) > len(wanted) / 3 else None


def _exact(text: str) -> set[str]:
    return {word.strip("./").lower() for word in _EXACT.findall(text)}


def _stems(text: str) -> set[str]:
    return {
        word[:4].rstrip("s")
        for word in re.findall(r"\w{2,}", _NEGATION.sub("", text).lower())
        if word not in _FILLER
    }


def _by_polarity(text: str) -> tuple[set[str], set[str]]:
    """The words outside a negation, and those from a negation to the end of its clause."""
    affirmed, denied = set(), set()
    for clause in re.split(r"[,;:.!](?:\s|$)|\b(?:because|but|so|and always)\b", text):
        before, *after = _NEGATION.split(clause)
        affirmed |= _stems(before)
        denied |= _stems(" ".join(after))
    return affirmed, denied
