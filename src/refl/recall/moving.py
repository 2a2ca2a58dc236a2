"""Taking over recorded turns and counts: into the database, or from a work tree's local state."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refl.recall import episodes, events
from refl.recall.embedded import counts, episode_file
from refl.recall.episode_store import Episodes, Item, NewTurn, Part, Piece
from refl.recall.postgres.counts import SCHEMA, PostgresCounts
from refl.recall.postgres.keys import digest_of
from refl.store import postgres
from refl.store.layout import Layout

_EPISODES = f"{episode_file.FILE}*"  # with its journal
_TURNS_AT_ONCE = 500


def unmoved(layout: Layout) -> bool:
    """Whether local state has turns or counts, which a store with a database does not read."""
    return bool(_files(layout, _EPISODES, counts.USES, counts.EVENTS, counts.APPROVALS))


def move(layout: Layout) -> dict[str, int]:
    """Move them into the layout's database, and say how many of each kind were new there.

    Each file is deleted once the database has all of it, or a purge would leave its words behind.
    It is safe to interrupt and to repeat. Vectors are not moved: `refl index` makes them again.
    """
    source, moved = layout._replace(database=None), Counter[str]()
    if episodes.exist(source):
        with episodes.opened(source) as old, episodes.opened(layout) as new:
            moved["turns"] = copy_turns(old, new)
            for part, items in histories_in(old).items():
                with _once(layout, items) as is_new:
                    if is_new:
                        moved["history items"] += len(new.add_items(part, [e.json for e in items]))
    _delete(layout, _EPISODES)
    local, shared = counts.EmbeddedCounts(source), PostgresCounts(layout)
    for pattern, uses, noted in (
        (counts.USES, local.uses(), []),
        (counts.EVENTS, {}, events.of(source)),
    ):
        with _once(layout, uses, noted) as is_new:
            if is_new:
                shared.add(uses, noted)
                moved["counts"] += len(uses) + len(noted)
        _delete(layout, pattern)
    shared.note_approvals([each for own in local.notes_by_change.values() for each in own])
    _delete(layout, counts.APPROVALS)
    return {kind: moved[kind] for kind in ("turns", "history items", "counts")}


def copy_turns(old: Episodes, new: Episodes) -> int:
    """With their ids and times. What was in the archive is archived again."""
    added, last_archived = 0, None
    for session in old.sessions():
        turns = old.turns_of(session)
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            own = [
                NewTurn(each.id, each.turn, each.role, each.name, each.timestamp, each.time, text)
                for each, text in old.read(turns[start : start + _TURNS_AT_ONCE])
            ]
            added += len(new.add([Piece(Part(session.id, session.user), session.project, own)]))
        if archived := [each.time for each in turns if each.block is not None]:
            last_archived = max(*archived, last_archived or archived[0])
    if last_archived is not None:
        new.compact(last_archived)
    return added


def histories_in(old: Episodes) -> dict[Part, list[Item]]:
    found = defaultdict(list)
    for each in old.items():
        found[each.part].append(each)
    return found


@contextmanager
def _once(layout: Layout, *content: object) -> Iterator[bool]:
    """A transaction for what would count twice. False if an interrupted move has committed it."""
    with postgres.transaction(layout, SCHEMA) as db:
        mark = "INSERT INTO moved_parts VALUES (%s) ON CONFLICT DO NOTHING"
        yield db.execute(mark, [digest_of(*content)]).rowcount == 1


def _files(layout: Layout, *patterns: str) -> list[Path]:
    return [file for pattern in patterns for file in layout.state.glob(pattern)]


def _delete(layout: Layout, pattern: str) -> None:
    for file in _files(layout, pattern):
        file.unlink(missing_ok=True)
