"""One quick search that tells every finder where to look.

A clue is a pattern for the text in lower case, in which every character outside ASCII is a `?`. It
opens with plain characters, which no repeat or `|` may follow; `~` stands for a space. `re` is slow
wherever the first character of a pattern fits, so clues are looked for by their rarest one.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache

_RAREST_FIRST = b"zqjxk=:vwybgpuc"  # in English and in code

_Search = Callable[[bytes, int], re.Match[bytes] | None]
_Candidate = tuple["Clues", bytes, int, bytes]  # owner, stem, its rarest character's place, clue
_every: list["Clues"] = []


class Clues:
    def __init__(self, clues: str) -> None:
        """`clues` are parted by white space."""
        self.each = [clue.replace(b"~", b" ") for clue in clues.encode().split()]
        _every.append(self)
        _searches.cache_clear()


class Searched:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = lower = text.encode("ascii", "replace").lower()  # a byte for each character
        self._places: dict[Clues, list[int]] = {}
        for search, candidates in _searches():
            at = -1
            while hit := search(lower, at + 1):
                at = hit.start()
                for owner, stem, back, clue in candidates[lower[at]]:
                    if lower.startswith(stem, at - back) and compiled(clue).match(lower, at - back):
                        self._places.setdefault(owner, []).append(at - back)

    def has_any(self) -> bool:
        return bool(self._places)

    def first_place(self) -> int:
        return min(map(min, self._places.values()), default=0)

    def has(self, clues: Clues) -> bool:
        return clues in self._places

    def places(self, clues: Clues) -> list[int]:
        return sorted(self._places[clues]) if clues in self._places else []


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since most commands meet no text that needs it."""
    return re.compile(source)


@cache
def compiled(clue: bytes) -> re.Pattern[bytes]:
    return re.compile(clue)


@cache
def _searches() -> list[tuple[_Search, dict[int, list[_Candidate]]]]:
    """One search for all clues that have a rare character, and one for each other clue."""
    searches = []
    candidates, branches = defaultdict(list), defaultdict(list)
    for owner in _every:
        for clue in owner.each:
            stem = re.split(rb"[^\w =:-]", clue)[0]
            # A branch that opens with a plain character is quickly ruled out, so not the last.
            rare = next((x for part in (stem[:-1], stem) for x in _RAREST_FIRST if x in part), None)
            if rare is None:
                searches.append((compiled(clue).search, {stem[0]: [(owner, stem, 0, clue)]}))
                continue
            at = stem.index(rare)
            candidates[rare].append((owner, stem, at, clue))
            behind = b"(?<=%s)" % stem if at else b""
            branches[rare].append(stem[at + 1 :] + behind + clue[len(stem) :])
    commonest_first = sorted(branches, key=_RAREST_FIRST.find, reverse=True)
    every = (b"%c(?:%s)" % (rare, _either(branches[rare])) for rare in commonest_first)
    return [(re.compile(b"|".join(every)).search, candidates), *searches]


def _either(branches: list[bytes]) -> bytes:
    """Grouped by their first character, so that fewer are tried."""
    groups, behind = defaultdict(list), b""
    for branch in dict.fromkeys(branches):
        first = branch[:1] if re.match(rb"[\w =:-]", branch) else b""
        groups[first].append(branch[len(first) :])
    # Those that open by looking back share one look.
    looks = [re.match(rb"\(\?<=[\w =:-]*?([\w =:-]).\)", each) for each in groups.get(b"", ())]
    if looks and all(looks):
        behind = b"(?<=[%s].)" % re.escape(b"".join(look[1] for look in looks if look))
    return b"|".join(b"%s(?:%s)" % (x or behind, b"|".join(rest)) for x, rest in groups.items())
