"""What a prompt asks for and what it forbids, clause by clause. It knows English only."""

import re
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 4000  # characters from each end: what lies between is pasted, not asked

_PASTED = r"(?ms)^```.*?(?:^```|\Z)|^[ \t]*>[^\n]*"
_SENTENCE_END = r"[.!?;:]+(?:\s|$)|\n|\s[-\u2013\u2014]+\s|\u2014"
_JOINT = r"(,|&&|\b(?:and|or|but|then|so|without|instead of|rather than|not(?= \w+$))\b)"
_OPENING = (
    r"(?:(?:please|pls|ok|okay|yes|yeah|yep|sure|now|just|also|first|next|finally|actually|fine|"
    r"great|good|nice|cool|perfect|awesome|thanks|lgtm|we (?:need to|can|should)|"
    r"go ahead|go on|go|let's|lets|feel free to|this time|this once|for now|for this one|"
    r"(?:can|could|would|will) (?:you|we)|you(?: can| may| should|'re allowed to| are allowed to)|"
    r"you have (?:my )?permission to|i(?: want| need|'d like| would like) you to|time to|"
    r"(?:it's|its|it is) (?:ok|okay|fine|safe) to|ok to|make sure to|make sure you|"
    r"remember to|don't forget to|to(?= (?:open|create|push)\b)|\d+\)|[-*])(?: |$))*"
)
_FORBIDS = (
    r"(?:(?:you|we) )?(?:do not|don't|dont|never|no need to|no|not|avoid|stop|hold off on|"
    r"(?:must|should|can|may) ?(?:not|n't|never)|can't)(?: ever)?(?: |$)"
)
# These open a question or a remark, whose other clauses ask for nothing either.
_REMARK = (
    r"(?:why|what|how|which|who|where|did|does|is|are|was|should|shall|explain|describe|document|"
    r"tell me|show me|i'll|i will|i'm|i am|i usually|i already|you|he|she|they|it)\b"
)
_PERMITS = r" (?:is|are) (?:ok|okay|fine|allowed)\b.*"


class Clause(NamedTuple):
    words: list[str]  # from its verb on
    forbids: bool


def words_of(text: str) -> list[str]:
    """`--force` is `force`, and `force-push` two words; paths and dotted names stay whole."""
    text = re.sub(r"\b(force|hard)-(?!with)", r"\1 ", text.lower())
    text = re.sub(r"\b(?:skip|bypass)\w* (?:the )?(?:[\w-]+ )?hooks?\b", "skip-hooks", text)
    return [word.lstrip("-").rstrip(".") or "." for word in re.findall(r"[\w./=-]+", text)]


@lru_cache(maxsize=2)
def clauses_of(prompt: str) -> list[Clause]:
    text = re.sub(_PASTED, "", prompt)
    if len(text) > 2 * _LONGEST:
        text = f"{text[:_LONGEST]}\n{text[-_LONGEST:]}"
    text = re.sub(r"[`*]", "", text.lower().replace("\u2019", "'"))
    return [clause for one in re.split(_SENTENCE_END, text) for clause in _clauses(one)]


def _clauses(sentence: str) -> list[Clause]:
    parts = ["", *re.split(_JOINT, " ".join(sentence.split()))]
    clauses: list[Clause] = []
    forbids = is_remark = False
    ends_with_or = "or" in parts
    for joint, part in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        rest = re.sub(f"^{_OPENING}", "", part)
        # "Don't commit, push or deploy" forbids all three. "Don't test, just commit" does not.
        is_listed = joint != "," or ends_with_or
        if joint in ("but", "then", "so") or rest != part or not is_listed:
            forbids = is_remark = False
        if negation := re.match(_FORBIDS, rest):
            forbids, is_remark, rest = True, False, rest[negation.end() :]
        elif re.match(_REMARK, rest):
            is_remark = True
        excludes = joint in ("without", "instead of", "rather than", "not")
        words = words_of(re.sub(_PERMITS, "", rest))
        is_statement = not {"is", "was", "fails", "failed", "failing", "err"}.isdisjoint(words[:4])
        if words and not is_remark and not is_statement:
            clauses.append(Clause(words, forbids != excludes))
            if words[0] == "skip-hooks" and clauses[1:] and not forbids:
                clauses[-2].words.append("skip-hooks")
    return clauses
