"""Which of an OpenClaw session's records are on branches that the user left."""

from array import array
from collections.abc import Callable

from refl.formats.transcripts.model import Records, kind_of, label

_MOVES_THE_TIP = ("message", "custom_message", "branch_summary", "compaction", "reset")


def on_live_branch(records: Records) -> Callable[[int], bool]:
    """A test of a record's index. The live branch runs from the newest entry back to the root."""
    if _is_straight(records):
        return lambda index: True
    parents, tip = _tree(records)
    live = bytearray(len(parents))
    while tip >= 0:
        live[tip], tip = True, parents[tip]
    return lambda index: bool(live[index])


def _is_straight(records: Records) -> bool:
    """Nearly every session is, and then no table of ids is needed."""
    previous, linked = None, False
    for _, record in records:
        parent = record.get("parentId", previous)
        forks = parent != previous and (linked or parent is not None)
        if forks or kind_of(record) == "leaf" or record.get("appendMode") == "side":
            return False
        linked = linked or record.get("parentId") is not None
        previous = record.get("id")
    return True


def _tree(records: Records) -> tuple["array[int]", int]:
    indexes: dict[str | None, int] = {}
    parents, tip, aside = array("q"), -1, set()
    for index, (_, record) in enumerate(records):
        kind, parent_id = kind_of(record), label(record.get("parentId"))
        # After a broken line the parent is unknown. What came before must not be lost for that.
        parent = indexes.get(parent_id, tip)
        if record.get("appendMode") == "side" and kind != "leaf":
            aside.add(index)
        elif kind == "leaf":
            target = label(record.get("targetId"))
            parent = tip = indexes.get(target, tip) if target else -1
        elif kind in _MOVES_THE_TIP:
            if parent in aside or kind == "reset":
                parent = tip
            elif record.get("parentId", "") is None and kind != "compaction":
                parent = -1  # the first message was replaced
            tip = index
        parents.append(parent)
        if id := label(record.get("id")):
            indexes[id] = index
    return parents, tip
