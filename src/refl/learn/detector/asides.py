"""Clauses about the moment, at either end of a lasting sentence: "…, so redo that file"."""

import re

from refl.learn.detector.classifier import aside_odds

_BOUNDARY = re.compile(
    r"(?<=[,;:]) (?=[^`\"]*(?:[`\"][^`\"]*[`\"][^`\"]*)*$)"
    r"| (?=so (?!many|much|far|long|that|often)\w)"
)
# Cutting one of these would make the rule claim more, or less, than was said.
_QUALIFIES = re.compile(
    r"(?i)^(?:but|not|no|never|always|or|only|for|in|on|at|across|before|after|during)\b"
    r"|\b(?:unless|except|if|when\w*|until|because|otherwise|instead)\b"
)
_REQUEST = re.compile(
    r"(?i)(?:so |and )?(?:please |can you )?"
    r"(?:redo|fix|change|swap|undo|revert|try) (?:it|th\w+|again)\b"
)
_SURELY_AN_ASIDE = 1.0


def clauses(sentence: str) -> list[str]:
    return _BOUNDARY.split(sentence)


def trimmed(sentence: str) -> str:
    parts = clauses(sentence)
    kept = [n for n in range(len(parts)) if not _is_aside(parts, n)] if len(parts) > 1 else []
    rest = " ".join(parts[kept[0] : kept[-1] + 1]) if kept else sentence
    return rest if len(rest.split()) >= 3 else sentence


def _is_aside(parts: list[str], index: int) -> bool:
    part = parts[index]
    is_list_item = index > 0 and len(part.split()) < 2
    if is_list_item or _QUALIFIES.search(part):
        return False
    return bool(_REQUEST.match(part)) or aside_odds(parts, index) > _SURELY_AN_ASIDE
