"""A name that means a secret, and its value, in any syntax and in prose."""

from collections.abc import Iterator

from refl.secrets import crowded, names, nearby, tables
from refl.secrets.clues import Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.links import MARGIN, links_at
from refl.secrets.literals import Value, value_at, whole_end
from refl.secrets.names import Meaning, Name
from refl.secrets.weighing import as_assigned, is_hinted

_PAIR = rf"(?i)\bvalue[\"']?\s?[:=]\s?(\S+)\s+{MARGIN}\s*[\"']?(?:name|key)\W+\Z"
_VALUE_FIRST = r"(?<!\S)[\"'`]?([^\s\"'`]{6,80}+)[\"'`]? (?:as|is|for) (?:the|my|our) (?:\w+ )?\Z"


def find(searched: Searched) -> Iterator[Secret]:
    text, done, places = searched.text, 0, names.places(searched)
    if crowded.is_crowded(text, places):
        yield from crowded.find(text, places)
        return
    for at in places:
        if at < done:
            continue
        name = names.name_at(text, at)
        done = name.end
        if not name.meaning:
            continue
        if value := _value_after(text, name):
            done = whole_end(text, value)
            yield Secret(value.start, done)
        else:
            yield from nearby.find(text, name)
            if name.meaning >= Meaning.TOKEN:
                yield from tables.column(text, name)
            if value := _value_before(text, name):
                yield Secret(value.start, value.end)


def _value_after(text: str, name: Name) -> Value | None:
    for link in links_at(text, name.end, name.is_directive):
        if value := value_at(text, link.end):
            if link.assigns and (secret := as_assigned(text, name, link.text, value)):
                return secret
            if not link.assigns and is_hinted(text, name, link.text, value):
                return value
    return None


def _value_before(text: str, name: Name) -> Value | None:
    """As in "use V as the password", or in a pair that has its value first."""
    start = name.end - len(name.text)
    if name.before.rstrip(" :=\"'").lower().endswith(("name", "key")):
        pair = pattern(_PAIR).search(text, max(start - 300, 0), start)
        value = pair and value_at(text, pair.start(1))
        return as_assigned(text, name, ": ", value) if value else None
    has_words = " as " in name.before or " is " in name.before or " for " in name.before
    if not has_words or not (match := pattern(_VALUE_FIRST).search(name.before)):
        return None
    offset = start - len(name.before)
    value = Value(offset + match.start(1), offset + match.end(1), match[1], is_quoted=False)
    return value if is_hinted(text, name, "", value) else None
