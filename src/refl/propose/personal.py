"""Whether an entry is about a person, by signs in its words."""

import re
from collections.abc import Iterable

from refl.store.entry import Entry

_SPEAKS_OF_ONESELF = re.compile(r"(?i)(?<![\w./-])(?:i|im|ive|me|my|mine|myself)(?![\w/-]|\.\w)")
_STATES_OF_ONESELF = re.compile(r"(?i)\b(?:i am|i.m|my)\b")
# Matters of anyone's life, not only the speaker's.
_OF_A_PERSON = re.compile(
    r"(?i)\b(?:medic\w+|sick|ill(?:ness)?|surgery|hospital|therap\w+|pregnan\w+|allerg\w+"
    r"|disabilit\w+|adhd|dyslex\w+|autis\w+|colou?r.?blind|burn.?out"
    r"|(?:on|parental|maternity|paternity) leave|vacation|holiday|out of office|days? off"
    r"|salary|fired|laid off|resign\w+|quitting|visa|divorce|funeral"
    r"|wife|husband|kids?|son|daughter|he|she|his|her|him)\b"
)
_OF_ONE_MACHINE = re.compile(r"(?i)(?:/home/|/Users/|\\Users\\)\w|\b(?:laptop|this machine)\b")


def is_about_a_person(entry: Entry) -> bool:
    """Surer than `looks_personal`, for entries that someone has already chosen to share."""
    return entry.traits.is_about_the_user or bool(
        _OF_A_PERSON.search(entry.text) or _STATES_OF_ONESELF.search(entry.text)
    )


def looks_personal(entry: Entry, quotes: Iterable[str] = ()) -> bool:
    if entry.traits.is_about_the_user or entry.traits.is_temporary:
        return True
    signs = _SPEAKS_OF_ONESELF, _OF_A_PERSON, _OF_ONE_MACHINE
    return any(sign.search(text) for text in (entry.text, *quotes) for sign in signs)


def is_for_the_team(entry: Entry, quotes: Iterable[str] = ()) -> bool:
    """In doubt it is not: the signs are English, and what expires is mostly about someone."""
    from refl.claims.language import is_english

    return not looks_personal(entry, quotes) and not entry.expires and is_english(entry.text)
