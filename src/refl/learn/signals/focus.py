"""What the user left for the next session."""

import re
from datetime import date, timedelta

from refl.claims.terms import claim_of
from refl.learn.detector import wording
from refl.learn.detector.speech import Sentence
from refl.learn.detector.vocabulary import any_of
from refl.learn.lesson import Lesson, by_rules
from refl.store.change import Evidence
from refl.store.entry import Entry

_LATER = any_of(
    r"tomorrow next_(?:session|run) on_monday when_(?:we|i)(?:'re|'m)?_(?:are_|get_|come_)?back"
)
_RESUME = any_of(
    r"""(?:pick|picking)_(?:\w+_)?up continue carry_on resume finish tackle start_(?:with|on|by)
    focus_on work_on look_(?:at|into) come_back_to still_need"""
)
_HANDOVER = re.compile(
    rf"(?i)\b(?:{_LATER}|next time)\b.*\b(?:we|let'?s|you)\b.*\b{_RESUME}\b"
    rf"|^\W*{_LATER}\W+{_RESUME}\b"
    rf"|\b(?:we(?:'ll| will| can)|let'?s) {_RESUME}\b.*\b(?:{_LATER}|next time)\b"
    rf"|\b(?:for|in) the next (?:session|run)\b[,:]|^next (?:session|run)\b"
    rf"|\bleave .+ (?:for|until|till) (?:the )?{_LATER}\b"
)
_FRAME = re.compile(rf"(?i)\b(?:{_LATER}|{_RESUME}|next time|leave|rest|morning|stop\w*|today)\b")


def is_handover(sentence: str) -> bool:
    """It names the work: "let's continue tomorrow" alone tells the next run nothing."""
    if "?" in sentence or not _HANDOVER.search(sentence):
        return False
    return len(claim_of(_FRAME.sub("", sentence)).terms) >= 2


def note(session: str | None, turn: str, sentence: Sentence, day: date, days: int) -> Lesson:
    text = f"Left open on {day}: {wording.lesson(sentence.text)}"
    entry = Entry(text, "focus", expires=str(day + timedelta(days)), importance=2)
    evidence = Evidence(session, turn, sentence.text)
    return Lesson(entry, (evidence,), by_rules("left for the next run"))
