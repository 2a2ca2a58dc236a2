"""Which stretch of a turn makes one lesson: a rule with its other half, reason or exception."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.learn.detector import asides, cues, wording
from refl.learn.detector.classifier import probability
from refl.learn.detector.speech import Sentence

LASTING = 0.4  # the lowest score that makes a lesson, in log-odds

_JOINS_A_LESSON = -0.5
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
    r"|.*\binstead\W*$|\S+ should\b"
)
_NEW_TOPIC = re.compile(r"(?i)(?:and |oh,? )?(?:also|another|one more|separately)\b")
_TAKES_BACK = re.compile(
    r"(?i)(?:\w+,? ){0,3}(?:scratch that|forget that|never ?mind|i take that back|kidding)\b"
    r"|(?:just |only )?(?:for now|for today|this once|for this \w+)\W*$"
)
# What a colon can lead to: a short code block, or a list.
_BLOCK = re.compile(r"\s*```[^`]{1,500}```|(?:[ \t\r]*\n[ \t]*(?:[-*•]|\d+[.)]) [^\r\n]+){1,12}")


class Passage(NamedTuple):
    quote: str
    lesson: str
    reasons: tuple[str, ...]
    score: float


def lasting(text: str, said: list[Sentence], scores: list[float]) -> Iterator[Passage]:
    scores = list(scores)
    done = 0  # where the last passage ended
    for index, sentence in enumerate(said):
        if sentence.start < done or scores[index] < LASTING:
            continue
        first = last = index
        if not _stands_alone(wording.lesson(sentence.text)):
            # "From now on." or "Remember:" only marks the words beside it.
            if sentence.text.endswith(":"):
                _mark_list(said, scores, index)
                continue
            previous = said[index - 1]
            if (
                _adjoins(text, said, index)
                and previous.start >= done
                and not cues.is_ruled_out(previous.text)
            ):
                first -= 1
        elif _adjoins(text, said, index) and said[index - 1].start >= done:
            first -= scores[index - 1] > _JOINS_A_LESSON and not _NEW_TOPIC.match(sentence.text)
        while _joins(text, said, last + 1, scores, full=last + 1 - first >= _MOST_SENTENCES):
            last += 1
        group, done = said[first : last + 1], said[last].end
        worded = (wording.lesson(asides.trimmed(s.text), s is not group[0]) for s in group)
        lesson = " ".join(filter(None, worded))
        if group[-1].text.endswith(":"):
            if not (block := _BLOCK.match(text, done)):
                continue  # half a rule is worse than none
            lesson, done = f"{lesson.removesuffix('.')}:{block[0]}", block.end()
        retracted = any(_TAKES_BACK.match(each.text) for each in said[last + 1 : last + 2])
        if _stands_alone(lesson) and not retracted:
            best = max(scores[first : last + 1])
            found = tuple(dict.fromkeys(name for each in group for name in cues.reasons(each.text)))
            reasons = found or (f"reads as lasting ({probability(best):.2f})",)
            yield Passage(text[group[0].start : done], lesson, reasons, best)


def _mark_list(said: list[Sentence], scores: list[float], heading: int) -> None:
    for item in range(heading + 1, len(said)):
        if item > heading + 1 and not re.match(r"[-*•\d]", said[item].text):
            return
        scores[item] = max(scores[item], scores[heading])


def _adjoins(text: str, said: list[Sentence], index: int) -> bool:
    """Whether a sentence follows the one before it on the same line."""
    return 0 < index < len(said) and not text[said[index - 1].end : said[index].start].strip(" ")


def _joins(text: str, said: list[Sentence], index: int, scores: list[float], full: bool) -> bool:
    if index == len(said) or text[said[index - 1].end : said[index].start].strip():
        return False
    words = said[index].text
    if _TAKES_BACK.match(words) or _NEW_TOPIC.match(words):
        return False
    if _EXCEPTION.match(words):  # without it, the rule would claim more than was said
        return True
    explains = _EXPLAINS.match(cues.normalise(words)) and not cues.is_ruled_out(words)
    return (
        not full
        and _adjoins(text, said, index)
        and bool(scores[index] > _JOINS_A_LESSON or explains)
    )


def _stands_alone(lesson: str) -> bool:
    return len(lesson.split()) >= 2 and not _LEANS_BACK.match(lesson)
