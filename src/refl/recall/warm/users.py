"""The shelves of every user, or where there are too many, of those who asked last."""

from collections import OrderedDict

from refl.recall.warm.shelf import EMPTY, Shelf

MOST_ROWS = 200_000  # each takes about 2 kB
_ROWS_OF_A_SHELF = 3  # what an empty one weighs


class UserShelves:
    """One thread at a time may `put`, while any others `get`."""

    def __init__(self, *, has_all: bool) -> None:
        """With `has_all`, a scope that is not put here has no entries."""
        self._by_scope = OrderedDict[str, Shelf]()  # the least recently used first
        self._has_all, self._rows = has_all, 0

    def get(self, scope: str | None) -> Shelf | None:
        if scope is None:
            return EMPTY
        try:
            self._by_scope.move_to_end(scope)
            return self._by_scope[scope]
        except KeyError:
            return EMPTY if self._has_all else None

    def put(self, scope: str, shelf: Shelf) -> None:
        old, self._by_scope[scope] = self._by_scope.get(scope), shelf
        self._rows += _weight(shelf) - (0 if old is None else _weight(old))
        while self._rows > MOST_ROWS and len(self._by_scope) > 1:
            self._has_all = False
            self._rows -= _weight(self._by_scope.popitem(last=False)[1])


def _weight(shelf: Shelf) -> int:
    return len(shelf) + _ROWS_OF_A_SHELF
