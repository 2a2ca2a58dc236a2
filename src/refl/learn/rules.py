"""The built-in extractor: lasting corrections and preferences, found without a model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from refl.formats.transcripts.model import Transcript
from refl.learn import cues, repetition, wording
from refl.learn.speech import Sentence, sentences
from refl.store.change import Evidence

NAME = "rules-1"  # goes into receipts: raise it when the rules change

_ABOUT_THE_USER = {"preference", "about the user"}
# A sentence that opens like this says nothing without the one before it.
_LEANS_BACK = re.compile(
    r"(?i)(?:(?:always|never|avoid|don'?t(?: ever)?|do not) )?(?:do(?:ing)? )?"
    r"(?:it|that|this|them|so)\b(?: again| way| like th\w+)?\.$"
)
# Gives the reason for the sentence before it, or what to do in its place.
_EXPLAINS = re.compile(
    r"(?:because|otherwise|use|instead)\b|(?:it|they|that) (?:breaks?|causes?)\b"
    r"|.*\binstead\W*$|\S+ should\b"
)


@dataclass(frozen=True)
class Lesson:
    text: str
    type: str  # preference or correction
    reasons: tuple[str, ...]
    evidence: tuple[Evidence, ...]


def extract(transcript: Transcript) -> list[Lesson]:
    lessons: list[Lesson] = []
    habits: dict[str, dict[str, Evidence]] = defaultdict(dict)
    for turn in transcript.turns:
        if turn.role != "user":
            continue
        said = sentences(turn.text)
        for group, reasons in _lasting_groups(turn.text, said):
            text = " ".join(filter(None, (wording.lesson(each.text) for each in group)))
            if _stands_alone(text):
                quote = turn.text[group[0].start : group[-1].end]
                kind = "preference" if _ABOUT_THE_USER & set(reasons) else "correction"
                lessons.append(
                    Lesson(text, kind, reasons, (Evidence(transcript.session, turn.id, quote),))
                )
        for sentence in said:
            if (habit := repetition.habit(sentence.text)) and not cues.reasons(sentence.text):
                habits[habit][turn.id] = Evidence(transcript.session, turn.id, sentence.text)
    repeated = [
        Lesson(text, "preference", (f"asked for {len(asked)} times",), tuple(asked.values()))
        for text, asked in habits.items()
        if len(asked) > 1
    ]
    if not lessons:
        return repeated
    speller = wording.Speller(turn.text for turn in transcript.turns if turn.role == "assistant")
    return repeated + [replace(each, text=speller.mend(each.text)) for each in lessons]


def _lasting_groups(
    text: str, said: list[Sentence]
) -> Iterator[tuple[list[Sentence], tuple[str, ...]]]:
    """Runs of sentences that make one lesson: a rule with its other half or its reason."""

    def adjoins(index: int) -> bool:
        return 0 < index < len(said) and not text[said[index - 1].end : said[index].start].strip(
            " "
        )

    reasons = [cues.reasons(each.text) for each in said]
    index = taken = 0
    while index < len(said):
        if not reasons[index]:
            index += 1
            continue
        first, last = index, index
        if not _stands_alone(wording.lesson(said[index].text)):
            # "From now on." or "Remember that." marks the sentence beside it.
            if adjoins(index) and index > taken and not cues.is_ruled_out(said[index - 1].text):
                first -= 1
            elif said[index].text.endswith(":") and index + 1 < len(said):
                for item in range(index + 1, len(said)):
                    if item > index + 1 and not re.match(r"[-*•\d]", said[item].text):
                        break
                    reasons[item] = reasons[item] or reasons[index]
        while (
            adjoins(last + 1) and last - first < 2 and _continues(said[last + 1], reasons[last + 1])
        ):
            last += 1
        if not any(_takes_back(each) for each in said[last + 1 : last + 2]):
            found = dict.fromkeys(name for each in reasons[first : last + 1] for name in each)
            yield said[first : last + 1], tuple(found)
        index = taken = last + 1


def _continues(sentence: Sentence, reasons: list[str]) -> bool:
    if re.match(r"(?i)(?:and |oh,? )?(?:also|another|one more|separately)\b", sentence.text):
        return False
    explains = _EXPLAINS.match(cues.normalise(sentence.text)) and not cues.is_ruled_out(
        sentence.text
    )
    return bool(reasons or explains)


def _takes_back(sentence: Sentence) -> bool:
    plain = cues.normalise(sentence.text)
    return bool(
        re.match(r"(?:just |only )?(?:kidding|for now|for today|this once|for this \w+)\W*$", plain)
    )


def _stands_alone(text: str) -> bool:
    return len(text.split()) >= 2 and not _LEANS_BACK.match(text)
