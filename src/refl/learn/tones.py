"""How plainly a sentence, or a clause of it, lays down a rule."""

import re
from typing import Literal, NamedTuple

from refl.claims.terms import claim_of
from refl.learn.detector import cues
from refl.learn.detector.vocabulary import FROM_NOW_ON, OPENING, SWEARING, TOLD_YOU, any_of

Tone = Literal["plain", "insists", "reproaches", "blames"]

_REMINDS = any_of(
    r"""(?:i|we)(?:_already|_just)?_(?:said|agreed) (?:don'?t|do_not|never)_forget
    (?:as_a_)?reminder ^(?:once_)?again(?=[,:]) why_(?:did|do|have|are)(?:n'?t_you|_you_not)
    you_(?:forgot|missed|skipped|ignored|keep_forgetting|always_forget|should_have)
    you_(?:did|have)(?:n'?t|_not)"""
)
# What follows these is what the agent did, so it is the lesson turned round.
_BLAMES = any_of(
    r"""why_(?:did|do|are|have|would)_you you_keep you(?:'re|_are)_still you(?=_.{1,60}\bagain\b)"""
)
_INSISTS = any_of(
    r"""always never not no \w+n't dont must should make_sure be_sure ensure remember stop avoid
    only instead rather prefer (?:need|have)_to every each we_use stick_(?:to|with) ^use"""
)
_REMINDER = re.compile(rf"(?i)\b(?:{TOLD_YOU}|{_REMINDS})\b")
_BLAME = re.compile(rf"(?i)\b{_BLAMES}\b")
_INSISTENCE = re.compile(rf"(?i)\b(?:{FROM_NOW_ON}|{_INSISTS})\b")
_NOISE = re.compile(rf"(?i){SWEARING}|\b{FROM_NOW_ON}\b")
_BETWEEN_CLAUSES = re.compile(
    r"(?i)[,;:] | [-\u2013\u2014] | but | and (?=(?:to )?(?:not|don'?t|do not|never|always)\b)"
)


class Saying(NamedTuple):
    text: str  # without the words that only give its tone
    tone: Tone


def sayings_in(sentence: str, objects: bool) -> list[Saying]:
    """The whole sentence, then each clause that has a tone. None in a question or an exception.

    `objects`: the turn finds fault with what the agent did.
    """
    sentence = sentence.replace("\u2019", "'")
    clauses = [_saying(each) for each in _BETWEEN_CLAUSES.split(sentence)]
    is_a_reproach = any(each.tone in ("reproaches", "blames") for each in clauses)
    if not is_a_reproach and cues.is_ruled_out(sentence):
        return []
    # In "I told you, pnpm", the first clause is all tone, and gives it to the rest.
    is_bare = (each.tone == "reproaches" and not claim_of(each.text).terms for each in clauses)
    objects = objects or any(is_bare)
    found = [Saying(_saying(sentence).text, "plain")]
    for each in clauses:
        if objects and each.tone != "blames":
            found.append(each._replace(tone="reproaches"))
        elif each.tone != "plain":
            found.append(each)
    return found


def _saying(words: str) -> Saying:
    tone: Tone
    if _REMINDER.search(words):
        tone = "reproaches"
    elif _BLAME.search(words):
        tone = "blames"
    else:
        tone = "insists" if _INSISTENCE.search(OPENING.sub("", words)) else "plain"
    rest = _NOISE.sub("", _BLAME.sub("", _REMINDER.sub("", words)))
    return Saying(OPENING.sub("", rest.lstrip(" ,:")), tone)
