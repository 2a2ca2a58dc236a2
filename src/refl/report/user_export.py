"""All that a store keeps of one user, as JSON, with nothing of anyone else's."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from refl.formats.memory import folder_for
from refl.learn import jobs
from refl.learn.bookmarks import Bookmarks
from refl.propose import suggestions
from refl.propose.workspace import Workspace
from refl.recall import episodes, events
from refl.recall.user_scope import UserScope
from refl.review import listing
from refl.store.change import Change
from refl.store.entry import entry_in
from refl.store.inbox import SHELVES, Shelf, Wanted
from refl.store.layout import Layout
from refl.store.ledger_owners import not_of_users
from refl.store.owners import EVERYONE, MIXED, owner_of
from refl.text import one_line

Json = dict[str, Any]


def export(workspace: Workspace, user: str) -> dict[str, list[Json]]:
    layout, ledger, folder = workspace.layout, workspace.ledger, folder_for(user)
    sessions, histories = _recorded(layout, user)

    def shelved(shelf: Shelf) -> list[Change]:
        return workspace.inbox.find(Wanted(shelf, owners=[folder, MIXED]))

    changes = {
        "approved": listing.approved(workspace, ledger.touching(folder)),
        "pending": [listing.as_pending(workspace, each) for each in shelved("inbox")],
        "rejected": [listing.as_rejected(workspace, each) for each in shelved("rejected")],
        "replaced": shelved("replaced"),
    }
    offered = suggestions.load(workspace, [folder]).open.values()
    with closing(Bookmarks(layout)) as bookmarks:
        judged = bookmarks.evaluations(None, UserScope(user))
    return {
        "entries": list(_in_force(workspace, folder)),
        **{name: list(_own_parts(found, folder)) for name, found in changes.items()},
        "suggestions": [each.to_json() for each in offered if each.owner == folder],
        "quoted": list(_quoted_in_shared(workspace, sessions)),
        "sessions": sessions,
        "histories": histories,
        "evaluations": [each.to_json() for each in judged if each.user == user],
        "jobs": jobs.export(layout, user),
        "counts": [
            {"what": e.what, "lesson": e.id or None, "session": e.session, "times": e.times}
            | {"time": _written(e.time)}
            for e in sorted(events.of(layout, [folder]), key=lambda each: (each.time, each))
            if e.user == user
        ],
    }


def _in_force(workspace: Workspace, folder: str) -> Iterator[Json]:
    for path in workspace.ledger.approved(folder):
        if (written := workspace.ledger.written(path)) and (entry := entry_in(written[2], path)):
            rules = json.loads(entry.enforce) if entry.enforce else None
            known = {"id": written[0], "path": path, "approved_at": written[1]}
            yield known | vars(entry) | {"enforce": rules}


def _own_parts(changes: list[Change], folder: str) -> Iterator[Json]:
    """Warnings are left out, since they quote other changes. So is the store's folder."""
    for change in changes:
        own = tuple(file for file in change.files if owner_of(file.path) == folder)
        if not own:
            continue
        data = replace(change, files=own).to_json()
        if own != change.files:  # as a group's rollback is, whose words may be about the others
            kept = "id", "kind", "paths", "created", "text", "reviewer", "approved_at"
            data = {key: data[key] for key in kept if key in data}
        yield {key: value for key, value in data.items() if key not in ("warnings", "store")}


def _recorded(layout: Layout, user: str) -> tuple[list[Json], list[Json]]:
    if not episodes.exist(layout):
        return [], []
    sessions, items = [], defaultdict(list)
    with episodes.opened(layout) as kept:
        for session in (e for e in kept.sessions([folder_for(user)]) if e.user == user):
            turns = [
                {"id": turn.turn, "role": turn.role, "name": turn.name, "content": text}
                | {"timestamp": turn.timestamp or _written(turn.time)}
                for turn, text in kept.read(kept.turns_of(session))
            ]
            names = {"session_id": session.id, "user_id": user, "project": session.project}
            sessions.append(names | {"messages": turns})
        for item in (e for e in kept.items([folder_for(user)]) if e.part.user == user):
            items[item.part.session].append(json.loads(item.json))
    return sessions, [{"session_id": id, "items": own} for id, own in items.items()]


def _quoted_in_shared(workspace: Workspace, sessions: list[Json]) -> Iterator[Json]:
    """Another user may have a session of the same id, so a quote must be in this one's turns."""
    turns = {each["session_id"]: each["messages"] for each in sessions}
    if not turns:
        return
    waiting = (c for shelf in SHELVES for c in workspace.inbox.find(Wanted(shelf, [EVERYONE])))
    for change in (*waiting, *map(workspace.ledger.load, not_of_users(workspace.ledger))):
        for each in change.evidence:
            said = (one_line(turn["content"]) for turn in turns.get(each.session, ()))
            if any(one_line(each.quote) in text for text in said):
                yield {"change": change.id} | vars(each)


def _written(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
