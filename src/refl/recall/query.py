"""What is asked, and who may see what."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from refl.recall.terms import is_light, terms
from refl.store import project

_MOST_TERMS = 200  # a whole prompt can be the query
_LIGHT_WEIGHT = 0.6
_SATURATION = 1.2  # BM25's k1


class View:
    """Shared content and one user's, for the project around a folder."""

    def __init__(self, store_root: Path, user: str | None, folder: Path) -> None:
        self.store_root, self.user, self.folder = store_root, user, folder

    @cached_property
    def projects(self) -> list[str] | None:
        """None stands for every project."""
        return project.in_view(self.store_root, self.folder)


def query_terms(text: str) -> list[str]:
    found = list(dict.fromkeys(terms(text, asking=True)))
    half = _MOST_TERMS // 2  # the question is at one end of a long paste
    return found if len(found) <= _MOST_TERMS else found[:half] + found[-half:]


def telling(asked: Iterable[str]) -> set[str]:
    """The terms of which a result must have one: those that name a subject, if there are any."""
    asked = set(asked)
    return {term for term in asked if not is_light(term)} or asked


def rarity(having: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (max(total - having, 0) + 0.5) / (having + 0.5))


def weight(term: str, having: int, total: int) -> float:
    return rarity(having, total) * (_LIGHT_WEIGHT if is_light(term) else 1)


def strength(count: float, length: float) -> float:
    """BM25's term frequency: 1 for one mention in a text of the usual `length`, which is 1."""
    return count * (_SATURATION + 1) / (count + _SATURATION * length)


def coverage(matched: Iterable[str], asked: Iterable[str]) -> float:
    """How much of the query a text has. Unlike BM25 it compares across indexes."""
    shares, total = _shares(tuple(asked))
    return sum(filter(None, map(shares.get, matched))) / total


@lru_cache(maxsize=4)  # it is asked of each candidate
def _shares(asked: tuple[str, ...]) -> tuple[dict[str, float], float]:
    shares = {term: _LIGHT_WEIGHT if is_light(term) else 1 for term in asked}
    return shares, sum(shares.values()) or 1
