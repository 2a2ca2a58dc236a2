"""Splitting a batch where one change's checks depend on whether an earlier one has landed."""

from collections.abc import Iterable, Iterator

from refl.propose.checks import top_of
from refl.store.change import Change
from refl.store.paths import folded, folders_above, is_memory

_TAKEN = "/"  # the spelling of no folder


def independent_groups(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """The changes in their order. No two in a group share a memory or a skill, or clash by name."""
    group: list[Change] = []
    spellings: dict[str, str] = {}
    for change in changes:
        places = {path if is_memory(path) else top_of(path) for path in change.paths}
        folders = {folder for place in places for folder in folders_above(place)}
        clashes = any(folded(place) in spellings for place in places) or any(
            spellings.get(folded(folder), folder) != folder for folder in folders
        )
        # A rollback is planned again from the whole ledger, and it alone may land unsigned.
        if group and (clashes or change.reverts or group[-1].reverts):
            yield group
            group, spellings = [], {}
        group.append(change)
        spellings |= {folded(folder): folder for folder in folders}
        spellings |= {folded(place): _TAKEN for place in places}
    if group:
        yield group
