"""A sentence as clauses, each with the part that it plays."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from refl.enforce.rule import Action
from refl.enforce.wording import frames
from refl.enforce.wording.english import LIMITING, PRONOUNS
from refl.enforce.wording.sentences import is_quoted

Role = Literal[
    "ban",  # never X
    "contrast",  # instead of X
    "demand",  # always X
    "limit",  # where or when the others hold
    "exception",  # where or when they do not
    "label",  # a limit on what follows its colon
    "reason",
    "remark",
]


class Clause(NamedTuple):
    role: Role
    text: str
    action: Action = "deny"
    firmness: int = 0  # 1 for an order, and 2 with "always", "only" or "must"

    @property
    def is_positive(self) -> bool:
        return self.role in ("demand", "remark")


_ASIDE = re.compile(r" \(((?:[^()]|\([^()]*\))+)\)")
_FOR_EXAMPLE = r"(?:e\.g\.?|i\.e\.?|eg|like|such as|including|namely),?"
_EXAMPLES = re.compile(rf"(?i),? (?<!\bi )(?<!\bwe )(?<!n't )(?<!not ){_FOR_EXAMPLE} ")
_PART = re.compile(rf"(?i); | ?\u2014 ?| - |(?<=:) | -- (?=(?:{PRONOUNS}|use|run|always|never)\b)")
_AUXILIARY = "".join(
    rf"(?<!\b{word})"
    for word in "do does did is are was must should shall may can will would to we you i if and or"
    " but please remember agent agents it's that's you're they're even just also have has".split()
)
_BREAK = re.compile(
    r"(?i)(,) | (?=(?:because|since|so|otherwise|but|instead of|rather than|in place of|unless"
    r"|except|other than|apart from|even (?:if|when|for|in|on)|not even|which"
    r"|(?:as|or|and) (?:it|they|that|this|you|we|else)(?:'\w+)?"
    r"|and (?:never|don'?t|do not|not|no|use|always|avoid|stop))\b)"
    rf"|{_AUXILIARY} (?=(?:not|never) (?!be\b|to\b))"
)
_LEAD = re.compile(
    r"(?i)(?:(?:and|but|so|also|just|please|pls|again|seriously|ok|okay|hey|now|instead(?! of)"
    r"|from now on|going forward|in (?:the )?future|as a rule|for the last time|note that"
    r"|remember(?: that)?(?! to)|keep in mind(?: that)?)(?: |$))*"
)
_CONTRAST = re.compile(r"(?i)(?:not(?! even| to\b)|instead of|rather than|in place of) (.+)")
_EXCEPTION = re.compile(r"(?i)(?:unless|except|other than|apart from|excluding|save for)\b")
_LIMIT = re.compile(rf"(?i)(?:{LIMITING}|prior to|only (?:{LIMITING})|as long as|provided|with)\b")
_REASON = re.compile(
    r"(?i)(?:because|since|otherwise|as(?! long)|or|which|even|not even|no matter|especially"
    r"|to (?:avoid|keep|prevent|save|ensure)|for (?:example|\w+ reasons|consistency|speed|safety))\b"
)
_HAS_A_VERB = re.compile(r"(?i)\b(?:is|are|was|were|has|will|would|instead|only|works?|breaks?)\b")
_LONGEST_ITEM = 4  # words, in a list


def parts_of(sentence: str) -> list[list[Clause]]:
    """The clauses between each two strong marks, such as semicolons and dashes."""
    asides: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if names := _names_in(match[1]):
            return f" namely {names}"
        asides.append(match[1])
        return ""

    sentence = _EXAMPLES.sub(" namely ", _ASIDE.sub(set_aside, sentence))
    parts = [*_PART.split(sentence), *asides]
    return [list(_clauses(part)) for part in parts if part]


def _names_in(aside: str) -> str | None:
    """If it only names things, as in "generated files (`dist/`, `*.pb.go`)"."""
    names = re.sub(rf"(?i)^{_FOR_EXAMPLE} |,? etc\.?$", "", aside)
    items = re.split(r",? (?:and|or) |, | / ", names)
    is_named = all(re.fullmatch(r"\S+", i) and (is_quoted(i) or not i.isalpha()) for i in items)
    return " or ".join(items) if is_named else None


def _clauses(part: str) -> Iterator[Clause]:
    for piece in _with_lists_joined(_BREAK.split(part)):
        text = piece[_LEAD.match(piece).end() :].rstrip(",")  # type: ignore[union-attr]
        if not text:
            continue
        clauses = _read(text.removesuffix(":"))
        if clauses[0].role == "remark" and text.endswith(":"):
            clauses = [_label(text[:-1])]
        elif clauses[-1].role == "limit" and text.endswith(":"):
            clauses[-1] = clauses[-1]._replace(role="label")
        elif clauses[0].role in ("remark", "demand") and piece.lower().startswith("but "):
            clauses.insert(0, Clause("exception", frames.permitted(text) or text))
        yield from clauses


def _with_lists_joined(split: list[str]) -> list[str]:
    """`split` has pieces, and between them a comma or None. "A, B or C" is one piece."""
    pieces = [split[-1]]
    for before, comma in zip(split[-3::-2], split[-2::-2], strict=True):
        if (
            comma
            and (connector := _goes_on_with(pieces[-1]))
            and not before.lower().startswith("before")
        ):
            rest = re.sub(r"(?i)^(?:and|or|nor) ", "", pieces[-1])
            pieces[-1] = f"{before} {connector} {rest}"
        else:
            pieces.append(before)
    return pieces[::-1]


def _goes_on_with(piece: str) -> str | None:
    """The "and" or "or" of the list that this piece ends, if it ends one."""
    found = re.match(rf"(?i)((?:\S+ ){{0,{_LONGEST_ITEM}}}?)(and|or|nor) (.+)", piece)
    if not found or _HAS_A_VERB.search(piece):
        return None
    item = found[1] or found[3]
    starts_anew = re.match(rf"(?i)(?:{PRONOUNS}|use|run|so|but|then|please|just)\b", item)
    is_an_item = not starts_anew and _read(item.strip())[0].role == "remark"
    return found[2] if is_an_item and not _REASON.match(item) else None


def _read(text: str) -> list[Clause]:
    if _REASON.match(text):
        return [Clause("reason", text)]
    if _EXCEPTION.match(text):
        return [Clause("exception", text)]
    if found := _CONTRAST.fullmatch(text) or frames.IS_MISSING.fullmatch(text):
        return [Clause("contrast", found[1])]
    if ban := frames.banned(text):
        return [Clause("ban", *ban)]
    if _LIMIT.match(text):
        if found := frames.OPENS_WITH_A_LIMIT.fullmatch(text):
            return [Clause("limit", found[1]), *_read(found[2])]
        return [Clause("limit", text)]
    if permitted := frames.permitted(text):
        return [Clause("exception", permitted)]
    if demand := frames.demanded(text):
        text, action, firmness = demand
        chosen, other = frames.choice_in(text)
        contrast = [Clause("contrast", other)] if other else []
        return [Clause("demand", chosen, action, firmness), *contrast]
    return [Clause("remark", text)]


def _label(text: str) -> Clause:
    """ "Frontend:" says where a rule holds. "Important:" does not, nor does a whole statement."""
    is_idle = (
        frames.IDLE_LABEL.fullmatch(text)
        or re.match(rf"(?i)(?:{PRONOUNS})\b", text)
        or len(text.split()) > 3
        or _HAS_A_VERB.search(text)
    )
    return Clause("remark", text) if is_idle else Clause("label", f"in {text}")
