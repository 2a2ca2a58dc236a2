"""Whether a lesson points at something that it does not name, as "Always ship there." does."""

import re

from refl.claims.words import GRAMMAR
from refl.learn.detector.vocabulary import QUOTED, VERB, any_of, none_of

_KNOWN_PLACE = any_of(
    r"""repo\w* project codebase code_base monorepo app\w* team company org service machine library
    week month quarter year in_mind"""
)
_POINTS = re.compile(
    r"\b(?:it|them|they|there(?! (?:is|are|should|must)\b)"
    rf"|(?:these|those|this)(?! {_KNOWN_PLACE}\b)"
    rf"|that(?= {none_of('the all every you we')})|the same)\b(?!')|\b(?:it's|that's|they're)"
)
# In the middle of a clause, these point at the screen, and not at an earlier word.
_POINTS_AT_THE_TASK = re.compile(
    rf"(?<=\w )(?:this|these|those)\b(?! {_KNOWN_PLACE}\b| is\b| are\b)(?: (\w{{5}}))?"
    r"|(?<!\w)#\d"
)
_STANDS_FOR_NOTHING = re.compile(
    r"\bit (?:comes to|when)\b|\bit(?:'s| is) \w+ (?:to|that)\b|\bkeep it (?:short|brief|simple)\b"
    r"|^i (?!don't|do not|never|always|want|prefer|like|hate)[^,]+,"  # the reason for what follows
)
_NAMES_NOTHING = re.compile(
    rf"{VERB}|not?|never|don't|doesn't|can't|won't|shouldn't|need|want|like|sure|let'?s|get"
    r"|\w+ly|\w+ing"
)
_HALF_A_SENTENCE = re.compile(r"^(?:since|because)\b[^,]*$|\([^)]*$")


def stands_alone(lesson: str) -> bool:
    """Only its first sentence counts, since the others may point at that one."""
    first = _plain(lesson).partition(". ")[0]
    for match in _POINTS_AT_THE_TASK.finditer(first):
        if not match[1] or match[1] not in first[: match.start()]:
            return False
    return not points_elsewhere(lesson) and not _HALF_A_SENTENCE.search(_plain(lesson))


def points_elsewhere(lesson: str) -> bool:
    """A pronoun after a word that it could stand for is taken to mean that word."""
    if not (pronoun := _POINTS.search(plain := _plain(lesson))):
        return False
    before = re.findall(r"[\w'-]+", plain[: pronoun.start()])
    return all(word in GRAMMAR or _NAMES_NOTHING.fullmatch(word) for word in before)


def _plain(lesson: str) -> str:
    return _STANDS_FOR_NOTHING.sub("", QUOTED.sub("name", lesson.lower()))
