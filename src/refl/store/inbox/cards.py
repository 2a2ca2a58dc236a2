"""What the catalog notes of a change, so that it can be found without being read."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.store.change import Change
from refl.store.owners import EVERYONE, MIXED, owner_of_all
from refl.store.paths import is_memory
from refl.text import encodable, one_line

_MOST_SEARCHED = 20_000  # characters
_MOST_STEMS, _STEM_LENGTH = 24, 5
_MOST_SUPPORT = 999


class Card(NamedTuple):
    id: str
    owner: str
    rank: str  # sorts the best supported first, and of equals the oldest
    age: str  # sorts the oldest first
    source: str  # the first change that it is derived from, if any
    kinds: str  # each between spaces
    words: str


def card_of(change: Change) -> Card:
    age = f"{change.created} {change.id}"
    rank = "".join(f"{max(0, _MOST_SUPPORT - each):03}" for each in change.support) + age
    user = change.entry.user if change.entry else None
    texts = [change.id, user or "", change.summary, change.text or "", *change.paths]
    texts += [each.quote for each in change.evidence]
    words = searchable(" ".join(dict.fromkeys(texts))[:_MOST_SEARCHED])
    kinds = searchable(" ".join(sorted(kinds_of(change))))
    source = searchable(next(iter(change.derived_from), ""))
    return Card(change.id, owner_of_all(change.paths), rank, age, source, f" {kinds} ", words)


def card_of_damaged(id: str) -> Card:
    """It is nobody's, and comes first, so that whoever sees all changes is told of it."""
    return Card(id, MIXED, f" {id}", f" {id}", "", "", "")


def kinds_of(change: Change) -> set[str]:
    """An adopted edit is also a change of the memory or the skill that was edited."""
    kinds = {change.kind, change.entry.type} if change.entry else {change.kind}
    if change.kind == "adopt":
        kinds |= {"memory" if is_memory(path) else "skill" for path in change.paths}
    return kinds


def searchable(text: str) -> str:
    return one_line(encodable(text).replace("\0", " ")).casefold()


def labels_of(change: Change) -> set[int]:
    return {label(relation, target) for relation, target in _links(change) if target}


def stem_labels(text: str, *, is_shared: bool) -> list[int]:
    """Apart for shared changes, which many users' like lessons would otherwise crowd out."""
    return [label(_stem_relation(is_shared), stem) for stem in _stems(text)]


def label(relation: str, target: str) -> int:
    """A hash, so that a target of any length and with any characters can be a key."""
    digest = hashlib.sha256(f"{relation} {target}".encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8], signed=True)


def _links(change: Change) -> Iterator[tuple[str, str | None]]:
    yield from (("path", change.paths[0]), ("replaces", change.replaces))
    yield from (("session", change.session), ("proposer", change.proposer_tag))
    yield from (("session", each.session) for each in change.evidence)
    yield from (("lesson", key) for key in change.lesson_keys)
    yield from (("derived_from", id) for id in change.derived_from)
    relation = _stem_relation(owner_of_all(change.paths) == EVERYONE)
    yield from ((relation, stem) for stem in _stems(change.text or ""))


def _stem_relation(is_shared: bool) -> str:
    return "shared stem" if is_shared else "stem"


def _stems(text: str) -> list[str]:
    """The starts of words: crude, but they only choose candidates, and no release changes them."""
    words = re.findall(r"\w{2,}", text[:_MOST_SEARCHED].casefold())
    stems = dict.fromkeys(word[:_STEM_LENGTH].removesuffix("s") for word in words)
    return list(stems)[:_MOST_STEMS]
