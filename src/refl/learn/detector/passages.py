"""Which stretch of a turn makes one lesson: a rule with its other half, reason or exception."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.claims.naming import apart
from refl.claims.terms import claim_of
from refl.claims.words import ABOUT_RULES
from refl.learn.detector import asides, cues, wording
from refl.learn.detector.classifier import SURE, WORTH_SUGGESTING
from refl.learn.detector.pointing import points_elsewhere, stands_alone
from refl.learn.detector.speech import Sentence

_JOINS_A_LESSON = 0.0
_MOST_SENTENCES = 3
# A sentence like this says nothing without the one before it.
_LEANS_BACK = re.compile(
    r"(?i)(?:(?:always|never|avoid|don'?t(?: ever)?|do not) )?(?:do(?:ing)? )?"
    r"(?:it|that|this|them|so)\b(?: again| way| like th\w+)?\.$"
    r"|(?:\w+[- ]wide(?: rule)?|(?:house|team) rule|in general|no exceptions|applies to \w+)\.$"
)
_EXCEPTION = re.compile(
    r"(?i)(?:but |well,? )?(?:unless|except|apart from|other than|only|not)\b|but\b"
)
# Gives the reason for the sentence before it, or what to do in its place.
_EXPLAINS = re.compile(
    r"(?:because|otherwise|use|instead)\b|(?:it|they|that) (?:breaks?|causes?)\b"
    r"|.*\binstead\W*$"
)
_NEW_TOPIC = re.compile(
    r"(?i)(?:and,? |oh,? )?(?:also|another|one more|separately|additionally|in addition|besides"
    r"|furthermore|moreover|second(?:ly)?|next|finally|lastly)\b"
)
_TAKES_BACK = re.compile(
    r"(?i)(?:\w+,? ){0,3}(?:scratch that|forget that|never ?mind|i take that back|kidding)\b"
    r"|(?:just |only )?(?:for now|for today|this once|for this \w+)\W*$"
)
# What a colon can lead to: a short code block, or a list.
_BLOCK = re.compile(r"\s*```[^`]{1,500}```|(?:[ \t\r]*\n[ \t]*(?:[-*•]|\d+[.)]) [^\r\n]+){1,12}")


class Passage(NamedTuple):
    start: int
    end: int
    lesson: str
    reasons: tuple[str, ...]  # the names of its cues
    score: float

    @property
    def is_sure(self) -> bool:
        return self.score >= SURE and stands_alone(self.lesson)


def lasting(text: str, said: list[Sentence], scores: list[float]) -> list[Passage]:
    """The sure ones are cut first, so that no doubtful sentence becomes part of one."""
    sure = list(_passages(text, said, list(scores), SURE))
    rest = [
        -math.inf if score >= SURE or any(p.start <= each.start < p.end for p in sure) else score
        for each, score in zip(said, scores, strict=True)
    ]
    return sure + list(_passages(text, said, rest, WORTH_SUGGESTING))


def _passages(
    text: str, said: list[Sentence], scores: list[float], least: float
) -> Iterator[Passage]:
    done = 0  # where the last passage ended
    for index, sentence in enumerate(said):
        if sentence.start < done or scores[index] < least:
            continue
        if sentence.text.endswith(":") and not _says_something(wording.lesson(sentence.text)):
            _mark_list(said, scores, index)  # "Remember:" only marks what follows
            continue
        is_free = index > 0 and said[index - 1].start >= done
        first = index - 1 if is_free and _joins_previous(text, said, index, scores) else index
        last = index
        while _joins(text, said, last + 1, scores, full=last + 1 - first >= _MOST_SENTENCES):
            last += 1
        group, done = said[first : last + 1], said[last].end
        worded = (wording.lesson(asides.trimmed(s.text), s is not group[0]) for s in group)
        lesson = " ".join(each for each in worded if not _only_talks_of_rules(each))
        if group[-1].text.endswith(":"):
            if not (block := _BLOCK.match(text, done)):
                continue  # half a rule is worse than none
            lesson, done = f"{lesson.removesuffix('.')}:{block[0]}", block.end()
        retracted = any(_TAKES_BACK.match(each.text) for each in said[last + 1 : last + 2])
        if _says_something(lesson) and not retracted:
            found = tuple(dict.fromkeys(name for each in group for name in cues.reasons(each.text)))
            best = max(scores[first : last + 1])
            yield from (Passage(group[0].start, done, each, found, best) for each in apart(lesson))


def _mark_list(said: list[Sentence], scores: list[float], heading: int) -> None:
    for item in range(heading + 1, len(said)):
        if item > heading + 1 and not re.match(r"[-*•\d]", said[item].text):
            return
        scores[item] = max(scores[item], scores[heading])


def _adjoins(text: str, said: list[Sentence], index: int) -> bool:
    """Whether a sentence follows the one before it on the same line."""
    return 0 < index < len(said) and not text[said[index - 1].end : said[index].start].strip(" ")


def _joins_previous(text: str, said: list[Sentence], index: int, scores: list[float]) -> bool:
    if not _adjoins(text, said, index) or scores[index - 1] == -math.inf:
        return False
    lesson = wording.lesson(said[index].text)
    if not _says_something(lesson) or points_elsewhere(lesson) or _only_talks_of_rules(lesson):
        return not cues.is_ruled_out(said[index - 1].text)
    is_new_topic = _NEW_TOPIC.match(said[index].text)
    return scores[index - 1] > _JOINS_A_LESSON and not is_new_topic and _are_one_rule(said, index)


def _joins(text: str, said: list[Sentence], index: int, scores: list[float], full: bool) -> bool:
    if index == len(said) or text[said[index - 1].end : said[index].start].strip():
        return False
    words = said[index].text
    if _TAKES_BACK.match(words) or _NEW_TOPIC.match(words) or scores[index] == -math.inf:
        return False
    if _EXCEPTION.match(words):  # without it, the rule would claim more than was said
        return True
    explains = _EXPLAINS.match(cues.normalise(words)) and not cues.is_ruled_out(words)
    goes_on = scores[index] > _JOINS_A_LESSON and _are_one_rule(said, index)
    return not full and _adjoins(text, said, index) and bool(goes_on or explains)


def _are_one_rule(said: list[Sentence], index: int) -> bool:
    """Of two lasting sentences in a row: a do with its don't, or a rule and more about it."""
    texts = said[index - 1].text, said[index].text
    return any(claim_of(each).negations for each in texts) or points_elsewhere(texts[1])


def _only_talks_of_rules(sentence: str) -> bool:
    """As "This is an important convention." does, which marks a lesson and is no part of it."""
    is_part_of_one = _EXCEPTION.match(sentence) or re.match(r"(?i)always|never", sentence)
    keys = claim_of(sentence).keys
    allowed = len(keys) / 3 if re.match(r"(?i)(?:this|that|it)\b", sentence) else 0
    return len(keys - ABOUT_RULES) <= allowed and not is_part_of_one


def _says_something(lesson: str) -> bool:
    return len(lesson.split()) >= 2 and not _LEANS_BACK.match(lesson)
