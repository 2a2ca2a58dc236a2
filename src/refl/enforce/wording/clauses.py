"""A sentence as clauses, each with the part that it plays."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from refl.enforce.rule import Action
from refl.enforce.wording.consent import permitted
from refl.enforce.wording.cutting import BREAK, cut_at_strong_marks
from refl.enforce.wording.demanding import choice_in, demanded
from refl.enforce.wording.english import LIMITING, PRONOUNS
from refl.enforce.wording.forbidding import banned
from refl.enforce.wording.openings import IDLE_LABEL, LEAD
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


_CONTRAST = re.compile(r"(?i)(?:not(?! (?:even|to|just|only)\b)|instead of|rather than) (.+)")
_EXCEPTION = re.compile(r"(?i)(?:unless|except|other than|apart from|excluding|save for)\b")
_LIMIT = re.compile(rf"(?i)(?:{LIMITING}|prior to|only (?:{LIMITING})|as long as|provided|with)\b")
_OPENS_WITH_A_LIMIT = re.compile(
    rf"(?i)((?:{LIMITING}) .+?) "
    r"((?:always|never|don'?t|do not|please|make sure|(?<!you )run|use) .+)"
)
# Beside "use A", this says not to use B.
_IS_MISSING = re.compile(
    r"(?i)(?:plain |bare )?(\S+) (?:does(?: not|n't) (?:exist|work)|is (?:deprecated"
    r"|broken|gone|wrong)"
    r"|is(?: not|n't) (?:installed|available|supported|used|on (?:the )?path))"
    r"(?: here| (?:on|in|for) this \w+)?"
)
_DESCRIBES = re.compile(
    r"(?i)never (?:runs|uses|calls|edits|commits|pushes|merges|imports|touches)\b"
)
_REASON = re.compile(
    r"(?i)(?:because|since|otherwise|as(?! long)|or|which|even|no matter|especially"
    r"|to (?:avoid|keep|prevent|save|ensure)|for (?:example|\w+ reasons|consistency|safety))\b"
)
_HAS_A_VERB = re.compile(
    r"(?i)\b(?:is|are|was|were|has|will|would|can|does|doesn't|isn't|handles|instead|only|works?"
    r"|breaks?)\b"
)
_STARTS_ANEW = re.compile(rf"(?i)(?:{PRONOUNS}|use|run|so|but|then|please|just)\b")
_DISOWNS = re.compile(r"(?i)\b(?:ignore|old|outdated|used to|says|example|wrong|no longer)\b")
# In "reviewers read and never commit", the agent is not meant. A comma would start an order anew.
_ANOTHER_SUBJECT = re.compile(
    r"(?i)(?!.*\b(?:is|are) )(?:(?:the|our|an?) \w+|ci|[a-z-]+[^\Wsu]s)(?: .*[^,])?"
)
_LONGEST_ITEM = 4  # words, in a list


def parts_of(sentence: str) -> list[list[Clause]]:
    """The clauses between each two strong marks, such as semicolons and dashes."""
    if sentence.endswith("?") and not sentence.endswith(" ?"):  # which is an operator
        return [[Clause("remark", f"why {sentence.rstrip('?')}")]]  # it may name what "it" is
    return [list(_clauses(part)) for part in cut_at_strong_marks(sentence)]


def _clauses(part: str) -> Iterator[Clause]:
    is_of_another = False
    for piece in _with_lists_joined(BREAK.split(part)):
        text = LEAD.sub("", piece).rstrip(",")
        if not text:
            continue
        clauses = _read(text.removesuffix(":"))
        if is_of_another and re.match(r"(?i)(?:never|do not|don'?t) (?!be\b)", text):
            continue
        is_of_another = clauses[0].role == "remark" and bool(
            _ANOTHER_SUBJECT.fullmatch(LEAD.sub("", piece))
        )
        if clauses[0].role == "remark" and text.endswith(":"):
            clauses = [_label(text[:-1])]
        elif clauses[-1].role == "limit" and text.endswith(":"):
            clauses[-1] = clauses[-1]._replace(role="label")
        elif clauses[0].role in ("remark", "demand") and piece.lower().startswith("but "):
            clauses.insert(0, Clause("exception", permitted(text) or text))
        yield from clauses


def _with_lists_joined(split: list[str]) -> list[str]:
    """`split` has pieces, and between them a comma or None. "A, B or C" is one piece."""
    pieces = [split[-1]]
    for before, comma in zip(split[-3::-2], split[-2::-2], strict=True):
        if comma and (connector := _connector(before, pieces[-1])):
            rest = re.sub(r"(?i)^(?:and|or|nor) ", "", pieces[-1])
            pieces[-1] = f"{before} {connector} {rest}"
        else:
            pieces.append(before + (comma or ""))
    return pieces[::-1]


def _connector(before: str, piece: str) -> str | None:
    """The "and" or "or" of the list in which a piece follows another, if there is one."""
    if before.lower().startswith("before") or _HAS_A_VERB.search(piece):
        return None
    found = re.match(rf"(?i)((?:\S+ ){{0,{_LONGEST_ITEM}}}?)(and|or|nor) (.+)", piece)
    if not found:
        return "and" if is_quoted(before[-1:]) and is_quoted(piece) else None
    item = found[1] or found[3]
    is_an_item = not _STARTS_ANEW.match(item) and _read(item.strip())[0].role == "remark"
    return found[2] if is_an_item else None


def _read(text: str) -> list[Clause]:
    if found := re.fullmatch(r"(?i)not even (?:with )?(.+)", text):
        return [Clause("ban", found[1])]
    if _REASON.match(text):
        return [Clause("reason", text)]
    if _EXCEPTION.match(text):
        return [Clause("exception", text)]
    if found := _CONTRAST.fullmatch(text) or _IS_MISSING.fullmatch(text):
        return [Clause("contrast", found[1])]
    if _DESCRIBES.match(text):
        return [Clause("remark", f"it {text}")]
    if ban := banned(text):
        return [Clause("ban", *ban)]
    if _LIMIT.match(text):
        if found := _OPENS_WITH_A_LIMIT.fullmatch(text):
            return [Clause("limit", found[1]), *_read(found[2])]
        return [Clause("limit", text)]
    if exception := permitted(text):
        return [Clause("exception", exception)]
    if demand := demanded(text):
        text, action, firmness = demand
        chosen, other = choice_in(text)
        contrast = [Clause("contrast", other)] if other else []
        return [Clause("demand", chosen, action, firmness), *contrast]
    return [Clause("remark", text)]


def _label(text: str) -> Clause:
    """One like "Frontend:" says where a rule holds. "Important:" does not, nor does a sentence."""
    if _DISOWNS.search(text):
        return Clause("label", text)
    is_a_statement = len(text.split()) > 3 or _HAS_A_VERB.search(text) or _STARTS_ANEW.match(text)
    if is_a_statement or IDLE_LABEL.fullmatch(text):
        return Clause("remark", text)
    return Clause("label", f"regarding {text}")
