"""What is worked out from a turn's text when it is recorded, the same on both back ends."""

import re
from typing import NamedTuple

from refl.formats.transcripts.model import KNOWN_ROLES
from refl.recall import dates, terms
from refl.recall.turns import ASKS, DATED, PERSONAL, SPOKEN

_STRETCH_LENGTH = 100_000
_STRETCH = re.compile(rf"(?s).{{1,{_STRETCH_LENGTH}}}\S{{0,1000}}")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|my|me|we|our)\b")


class Facts(NamedTuple):
    terms: str  # parted by spaces
    length: int | None  # their number; None while they are not worked out
    traits: int


def facts_of(role: str, text: str) -> Facts:
    # In stretches, because a list of a huge text's terms takes many times the text's memory.
    stretches = _STRETCH.findall(text) if len(text) > _STRETCH_LENGTH else [text]
    found, traits = " ".join(filter(None, map(terms.joined_terms, stretches))), 0
    if role not in ("tool", "system"):
        opening, ending = text[:2000], text[-500:]
        traits = SPOKEN
        traits |= ASKS if "?" in ending or "\uff1f" in ending else 0
        traits |= DATED if dates.tells_time(opening) else 0
        traits |= PERSONAL if _FIRST_PERSON.search(opening) else 0
    return Facts(found, found.count(" ") + 1 if found else 0, traits)


def first_facts(role: str, text: str) -> Facts:
    """Tools' turns are most of a coding session and few people search them, so they wait."""
    return Facts("", None, 0) if role == "tool" else facts_of(role, text)


def is_speaker(name: str | None, traits: int) -> bool:
    """Whether a query can name the one who said it."""
    return bool(traits & SPOKEN and name and name.lower() not in (*KNOWN_ROLES, "agent"))
