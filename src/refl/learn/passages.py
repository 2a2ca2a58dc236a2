"""Which stretch of a turn makes one lesson: a rule with its other half, reason or exception."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.learn import cues, wording
from refl.learn.speech import Sentence

_MOST_SENTENCES = 3
# A sentence like this says nothing without the one before it.
_LEANS_BACK = re.compile(
    r"(?i)(?:(?:always|never|avoid|don'?t(?: ever)?|do not) )?(?:do(?:ing)? )?"
    r"(?:it|that|this|them|so)\b(?: again| way| like th\w+)?\.$"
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


def lasting(text: str, said: list[Sentence]) -> Iterator[Passage]:
    reasons = [cues.reasons(each.text) for each in said]
    done = 0  # where the last passage ended
    for index, sentence in enumerate(said):
        if sentence.start < done or not reasons[index]:
            continue
        first = last = index
        if not _stands_alone(wording.lesson(sentence.text)):
            # "From now on." or "Remember:" only marks the words beside it.
            if sentence.text.endswith(":"):
                _mark_list(said, reasons, index)
                continue
            previous = said[index - 1]
            if (
                _adjoins(text, said, index)
                and previous.start >= done
                and not cues.is_ruled_out(previous.text)
            ):
                first -= 1
        while _joins(text, said, last + 1, reasons, full=last + 1 - first >= _MOST_SENTENCES):
            last += 1
        group, done = said[first : last + 1], said[last].end
        lesson = " ".join(filter(None, (wording.lesson(s.text, s is not group[0]) for s in group)))
        if group[-1].text.endswith(":"):
            if not (block := _BLOCK.match(text, done)):
                continue  # half a rule is worse than none
            lesson, done = f"{lesson.removesuffix('.')}:{block[0]}", block.end()
        retracted = any(_TAKES_BACK.match(each.text) for each in said[last + 1 : last + 2])
        if _stands_alone(lesson) and not retracted:
            found = dict.fromkeys(name for each in reasons[first : last + 1] for name in each)
            yield Passage(text[group[0].start : done], lesson, tuple(found))


def _mark_list(said: list[Sentence], reasons: list[list[str]], heading: int) -> None:
    for item in range(heading + 1, len(said)):
        if item > heading + 1 and not re.match(r"[-*•\d]", said[item].text):
            return
        reasons[item] = reasons[item] or reasons[heading]


def _adjoins(text: str, said: list[Sentence], index: int) -> bool:
    """Whether a sentence follows the one before it on the same line."""
    return 0 < index < len(said) and not text[said[index - 1].end : said[index].start].strip(" ")


def _joins(
    text: str, said: list[Sentence], index: int, reasons: list[list[str]], full: bool
) -> bool:
    if index == len(said) or text[said[index - 1].end : said[index].start].strip():
        return False
    words = said[index].text
    if _TAKES_BACK.match(words) or _NEW_TOPIC.match(words):
        return False
    if _EXCEPTION.match(words):  # without it, the rule would claim more than was said
        return True
    explains = _EXPLAINS.match(cues.normalise(words)) and not cues.is_ruled_out(words)
    return not full and _adjoins(text, said, index) and bool(reasons[index] or explains)


def _stands_alone(lesson: str) -> bool:
    return len(lesson.split()) >= 2 and not _LEANS_BACK.match(lesson)
