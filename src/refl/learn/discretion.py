"""Which words of one turn a person asks not to be remembered. Requests are English only."""

import re
from typing import NamedTuple

from refl.learn.detector.speech import without_injections
from refl.learn.detector.vocabulary import any_of
from refl.recall.terms import terms

_PRIVATE_TAG = re.compile(r"<(/?)(?i:private)(?:\s[^<>]{0,100})?>")
_GAP = "[private]"

# "I don't remember that" asks for nothing, so an order must open its clause.
_OPENS = r"(?:^|(?<=[.!?,;:(\n—–-])|\b(?:but|and|so|please|pls|plz|just|ok|btw)\b) {0,3}"  # noqa: RUF001
_WISH = any_of(
    r"""you_(?:should|must|need)(?:n'?t|_not) you_do(?:n'?t|_not)_(?:need|have)_to no_need_to
    (?:rather|prefer)_(?:that_|if_)?you_(?:di?d?o?n'?t|(?:did_)?not(?:_to)?) you_(?:please_)?not
    do(?:n'?t|_not)_(?:want|need)_you_to"""
)
_DO_NOT = rf"(?:{_OPENS}(?:do not|don'?t|never)|\b{_WISH})(?: ever)?"
_IT = (
    r"(?:any of )?(?:that (?:i|we|my|our)|that|this|it|the following|the above"
    r"|what i(?:'m| am)?(?: [\w']+){1,4}"
    r"|anything(?: (?:from|in|about|of) this| i (?:just )?(?:say|said|tell you|told you))?)"
    r"(?: (?:last |next )?(?:part|bit|message|detail|info\w*|conversation|chat|session))?"
)
_ENDS = r"(?= *(?:$|[.!?,;:)\n—–]|- |(?:please|though|thanks|ok|anywhere|about me)\b))"  # noqa: RUF001
_MEMORY = r"(?:(?:in|to|into|as) (?:\w+ )?(?:long.term )?memor(?:y|ies)|in(?:to)? your notes)"
# Saving and storing are also done to files and rows, so those need a bare "that", or "memory".
_REQUESTS = (
    rf"{_DO_NOT} (?:remember|memori[sz]e)(?: (?:or|and) \w+)? (?:{_IT}|my|these|those)\b",
    rf"\bplease do(?:n'?t| not) remember{_ENDS}",
    rf"{_DO_NOT} (?:\w+ or )?(?:save|store|record|retain|write|learn(?: from)?"
    rf"|(?:(?:make|keep|take) (?:a )?)?(?:note|record)(?: of)?) {_IT}(?: down)?{_ENDS}",
    rf"\b(?:delete|erase|remove|wipe) {_IT} from your memory\b",
    rf"\b(?:please|(?:can|could) you) forget (?:about )?(?:it{_ENDS}|my\b)",
    rf"{_DO_NOT} (?:save|store|keep|put|add|commit|write) (?:{_IT}|my(?: \w+){{1,3}}) {_MEMORY}",
    rf"\bdo(?:n'?t| not) want {_IT} (?:to be )?(?:remembered|memori[sz]ed|recorded{_ENDS})",
    rf"(?:{_OPENS}|\byou (?:can |to )?)forget (?:about )?"
    # After "and" with no comma it goes on from another verb: "easy to rush and forget that".
    r"(?:(?<!\w and forget )(?:that|this)(?= *(?:$|[.!?\n]|,? please))"
    r"|(?:that |what |everything )?i (?:\w+ )?(?:said|told|mentioned))",
    rf"\bkeep {_IT} (?:between (?:us|you and me)|to yourself|out of (?:\w+ )?memory)\b",
    rf"(?:{_OPENS}|\b(?:is|was|that'?s|stays?|keep \w+) )(?:just |strictly |all )?"
    rf"(?:off.the.record\b|between (?:us|you and me){_ENDS})",
)
_REQUEST = "|".join(_REQUESTS)  # slow to compile, and seldom needed
_MAY_ASK = re.compile(
    r"remember|memor|forget|record|between|yourself|(?:save|store|retain|note|write|learn|keep) "
)
_POINTS_BACK = re.compile(r"\b(?:that(?! (?:i|we|my|our)\b)|it|above|last|said|told|mentioned)\b")
_POINTS_AHEAD = re.compile(r"\b(?:following|next|about to|going to|say|tell)\b")
_QUOTES_THEMSELVES = re.compile(r"\b(?:said|told|mentioned)\b")
_TOPIC = re.compile(r"(?:(?:said|told you|mentioned)(?: \w+)? about|\bmy) ([\w' ]+)")
_WHOLE_SESSION = re.compile(r"\b(?:conversation|chat|session)\b")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n|$")
# What people say around such a request, and which is no content of its own.
_SMALL_TALK = frozenset(
    terms(
        """actually oh oops sorry thanks please pls plz ok okay wait hmm btw way hey second thought
        said say told tell mentioned private personal really just rather prefer want need anywhere
        though message one thing keep"""
    )
)


class Parted(NamedTuple):
    kept: str
    withheld: str
    # How far beyond its own turn a request reaches
    previous: bool = False
    next: bool = False
    session: bool = False
    topic: frozenset[str] = frozenset()  # of an earlier turn, as in "what I said about the clinic"


def without_private_blocks(text: str, is_typed: bool) -> Parted:
    """A block that a person leaves open runs to the end of their turn."""
    spans, depth, start = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1):
            spans.append((start, tag.end()))
    if depth and is_typed:
        spans.append((start, len(text)))
    kept, done = [], 0
    for start, end in spans:
        # A sentence that silently lost a part could say something else.
        last = text[done:start].rstrip(" \t")[-1:]
        kept += [text[done:start], "" if last in ".!?\n" else _GAP]
        done = end
    blocks = "\n".join(_PRIVATE_TAG.sub("", text[start:end]) for start, end in spans)
    return Parted("".join([*kept, text[done:]]), blocks)


def without_confidences(text: str) -> Parted:
    """A request reaches the start or the end of its turn. Where it could mean either, both."""
    plain = text.replace("\u0130", "i").lower().replace("\u2019", "'")  # as long as `text`
    if not _MAY_ASK.search(plain):
        return Parted(text, "")
    plain = without_injections(plain)
    if not (requests := list(re.finditer(_REQUEST, plain))):
        return Parted(text, "")
    first, last = requests[0].start(), requests[-1].end()
    words = " ".join(each[0] for each in requests)
    back, ahead = bool(_POINTS_BACK.search(words)), bool(_POINTS_AHEAD.search(words))
    has_before, has_after = _says_something(plain[:first]), _says_something(plain[last:])
    # The bounds of the sentence that asks. In "Off the record, I smoke" it holds the matter too.
    opening = max(plain.rfind(mark, 0, first + 1) + 1 for mark in (". ", "! ", "? ", "\n"))
    closing = next(_SENTENCE_END.finditer(plain, last)).end()
    introduces = _says_something(plain[last:closing]) or plain[:closing].rstrip().endswith(":")
    start, end = 0, len(text)
    if back and not (ahead or introduces or requests[1:]):
        end = closing
    elif (ahead or introduces) and not (back or _says_something(plain[opening:first])):
        start = opening
    is_bare = not has_before and not has_after
    topic = _TOPIC.search(plain, first, closing)
    only_names_it = topic and not _says_something(plain[:first] + plain[topic.end() :])
    means_earlier = not has_before and (back or (is_bare and not ahead))
    return Parted(
        (text[:start] + text[end:]).strip(),
        re.sub(_REQUEST, " ", plain[start:end]),
        previous=bool(means_earlier or only_names_it or _QUOTES_THEMSELVES.search(words)),
        next=not has_after and (ahead or (is_bare and not back)),
        session=bool(_WHOLE_SESSION.search(words)),
        topic=frozenset(telling_terms(topic[1]) if topic else ()),
    )


def telling_terms(text: str) -> set[str]:
    return set(terms(text)) - _SMALL_TALK


def _says_something(text: str) -> bool:
    return bool(telling_terms(text))
