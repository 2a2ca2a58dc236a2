"""Instructions that the user had to give more than once in a session."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from refl.claims.relation import relate
from refl.claims.terms import claim_of
from refl.learn.detector import wording
from refl.learn.detector.cues import is_ruled_out, normalise
from refl.learn.detector.vocabulary import TOLD_YOU, VERB
from refl.store.change import Evidence

_MANNER = (
    r"in full|in (?:its|their) entirety|completely|end to end|one at a time|step by step|verbatim"
    r"|before (?:you )?(?:commit|push|merg|deploy|edit|answer)\w*|without asking"
)
_REQUEST = re.compile(
    rf"(?:^|[,;] |\b(?:and|then|please) )({VERB}) ((?:[^\s,]+ ){{1,4}}?)({_MANNER})\b"
)
_FILE = re.compile(r"\w\.[a-z]{1,5}\b|\bfiles?\b")
_INSTRUCTION = re.compile(rf"(?i)(?:{VERB}|no|don'?t|stop|\w+er)\b")
_EXASPERATED = re.compile(rf"(?i)\b{TOLD_YOU}\b|^\W*again\b|\bi said\b|\byou (?:forgot|keep)\b")
_LEAD_IN = re.compile(r"(?i)^\W*(?:i said|you forgot(?: to| again)?)\b\W*")
# "Run the tests" is often said twice. A repeat counts if it was half a rule already.
_NEARLY_A_RULE = -1.5
_NEXT_INSTRUCTION = re.compile(rf",(?: and)? (?={VERB} )")
_STYLE = re.compile(r"\b(?:keep it|be) (short|brief|concise|simple|formal|casual)\b")
_REMEMBERED = 40


@dataclass
class Request:
    text: str
    quotes: dict[str | None, Evidence] = field(default_factory=dict)  # by turn
    counts: bool = False


class Repeats:
    def __init__(self) -> None:
        self._recent: deque[Request] = deque(maxlen=_REMEMBERED)
        self._habits: dict[str, Request] = {}

    def take(self, said: Evidence, score: float) -> Request | None:
        """The request that this sentence makes again, if it does."""
        if is_ruled_out(said.quote):
            return None
        if habit := _habit(said.quote):
            requests = [self._habits.setdefault(habit, Request(habit, counts=True))]
        else:
            requests = list(self._requests(said.quote, score))
        for request in requests:
            request.quotes = dict(list(request.quotes.items())[-9:]) | {said.turn: said}
        return next((each for each in requests if each.counts and len(each.quotes) > 1), None)

    def _requests(self, sentence: str, score: float) -> Iterator[Request]:
        exasperated = bool(_EXASPERATED.search(sentence))
        clauses = _NEXT_INSTRUCTION.split(_LEAD_IN.sub("", sentence))
        for clause in clauses:
            if exasperated or _INSTRUCTION.match(normalise(clause)):
                text = wording.lesson(clause)
                if len(claim_of(text).terms) >= 2:
                    request = self._earlier(text)
                    request.counts |= exasperated or (len(clauses) == 1 and score > _NEARLY_A_RULE)
                    yield request

    def _earlier(self, text: str) -> Request:
        keys = claim_of(text).keys
        for request in self._recent:
            shared = keys & claim_of(request.text).keys
            if 2 * len(shared) > len(keys) and relate(request.text, text) == "same":
                return request
        self._recent.append(Request(text))
        return self._recent[-1]


def _habit(sentence: str) -> str | None:
    """A request reduced to what would recur: "read a.py in full" gives "Read files in full."."""
    plain = normalise(sentence)
    if style := _STYLE.search(plain):
        return f"Keep it {style[1]}."
    match = _REQUEST.search(plain)
    if not match:
        return None
    verb, thing, manner = match[1], match[2].strip(), match[3]
    pronoun = thing in ("it", "them", "this", "that")
    if _FILE.search(plain[: match.start(2)] if pronoun else thing):
        thing = "files"
    elif pronoun or "`" in thing:
        return None
    return f"{verb.capitalize()} {thing} {manner}."
