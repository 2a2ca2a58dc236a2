"""Lessons too unsure to stage. They wait outside the queue, and only a person sees them.

Most are wrong, and would bury the sure ones.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from refl.errors import NotFound
from refl.formats.memory import folder_for
from refl.propose.workspace import Workspace, matching_id
from refl.store import records
from refl.store.change import ID_LENGTH, OWN_ID, Change, joined
from refl.store.layout import FORMAT
from refl.store.owners import EVERYONE, owner_of
from refl.store.suggestion_lists import IF_DAMAGED, SuggestionLists, suggestion_lists
from refl.text import encodable

MOST_KEPT = 500  # for each user


@dataclass(frozen=True)
class Suggestion:
    draft: Change  # an unsealed memory, as `draft_memory` makes it
    score: float  # from 0 to 1
    before: str  # the turn before the first quote, redacted and shortened

    @property
    def id(self) -> str:
        return self.draft.lesson_keys[0][:ID_LENGTH]

    @property
    def text(self) -> str:
        return self.draft.text or ""

    @property
    def user(self) -> str | None:
        return self.draft.entry.user if self.draft.entry else None

    @property
    def owner(self) -> str:
        return owner_of(self.draft.paths[0])

    def to_json(self) -> dict[str, Any]:
        entry = self.draft.entry
        assert entry
        return {
            "id": self.id,
            "text": self.text,
            "score": self.score,
            "before": self.before,
            "evidence": [vars(each) for each in self.draft.evidence],
            "session": self.draft.session,
            "type": entry.type,
            "user": entry.user,
            "project": entry.project,
            "expires": entry.expires,
        }


@dataclass
class Saved:
    open: dict[str, Suggestion] = field(default_factory=dict)  # by id
    closed: dict[str, str] = field(default_factory=dict)  # once taken or dropped: owner by key

    def find(self, prefix: str) -> Suggestion:
        if id := matching_id(prefix, list(self.open)):
            return self.open[id]
        raise NotFound(
            f"No open suggestion has the id {prefix!r}", "`refl pending --suggestions` lists them."
        )

    def close(self, suggestion: Suggestion) -> None:
        del self.open[suggestion.id]
        self.closed |= dict.fromkeys(suggestion.draft.lesson_keys, suggestion.owner)


def offer(workspace: Workspace, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Keep the best, and return those that are new. A lesson said again gains the evidence."""
    suggestions = list(suggestions)
    with updating(workspace, {each.owner for each in suggestions}) as saved:
        earlier = set(saved.open)
        ids = {key: id for id, each in saved.open.items() for key in each.draft.lesson_keys}
        for each in suggestions:
            keys = each.draft.lesson_keys
            if not saved.closed.keys().isdisjoint(keys):
                continue
            if id := next(filter(None, map(ids.get, keys)), None):
                saved.open[id] = _merged(saved.open[id], each)
            else:
                saved.open[each.id] = each
                ids |= dict.fromkeys(keys, each.id)
        saved.open = {each.id: each for each in _best_of_each_user(saved.open.values())}
        return [each for each in saved.open.values() if each.id not in earlier]


def withdraw(
    workspace: Workspace, turns: Iterable[tuple[str | None, str | None, str | None]]
) -> None:
    """Remove the open suggestions that quote a (user, session, turn) which a model has read."""
    read = set(turns)
    with updating(workspace, {owner_of(folder_for(user)) for user, *_ in read}) as saved:
        saved.open = {
            id: each
            for id, each in saved.open.items()
            if read.isdisjoint((each.user, q.session, q.turn) for q in each.draft.evidence)
        }


def drop(workspace: Workspace, prefix: str) -> Suggestion:
    """Only its keys stay, so that it is not offered again."""
    with updating(workspace, {each.owner for each in near_id(workspace, prefix)}) as saved:
        suggestion = saved.find(prefix)
        saved.close(suggestion)
        return suggestion


def ranked(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda each: (each.draft.support[0], each.score), reverse=True)


def load(workspace: Workspace, owners: Collection[str] | None = None) -> Saved:
    """With `owners`, those of other named users are not read."""
    wanted = _wanted(workspace, owners)
    return _part(_joined(_read(suggestion_lists(workspace.layout), wanted)), wanted)


def near_id(workspace: Workspace, prefix: str) -> list[Suggestion]:
    """The open ones whose id starts so."""
    start, wanted = encodable(prefix).strip().lower(), _wanted(workspace, None)
    lists = _read(suggestion_lists(workspace.layout), wanted, f'"{start}'.encode())
    return [each for id, each in _part(_joined(lists), wanted).open.items() if id.startswith(start)]


@contextmanager
def updating(workspace: Workspace, owners: Collection[str] | None = None) -> Iterator[Saved]:
    """A background `learn` may offer while a person reviews, so each holds a lock."""
    kept, wanted = suggestion_lists(workspace.layout), _wanted(workspace, owners)
    with kept.locked():
        lists = _read(kept, wanted)
        # An older refl keeps all users' in the shared list, and they move to their own now.
        if wanted and any(each.owner not in wanted for each in _joined(lists).open.values()):
            lists = _read(kept, None)
        whole = _joined(lists)
        saved, was = _part(whole, wanted), _part(whole, wanted)
        yield saved
        whole.open = {id: each for id, each in whole.open.items() if id not in was.open}
        whole.closed = {key: of for key, of in whole.closed.items() if key not in was.closed}
        updated = _by_owner(Saved(whole.open | saved.open, whole.closed | saved.closed))
        for owner in sorted({*lists, *updated}, reverse=True):  # the shared list last
            if updated.get(owner) != lists.get(owner):
                kept.write(owner, _dumped(owner, updated[owner]) if owner in updated else None)


def _wanted(workspace: Workspace, owners: Collection[str] | None) -> Collection[str] | None:
    if workspace.scope:
        return workspace.scope.owners
    return None if owners is None else {EVERYONE, *owners}


def _read(
    kept: SuggestionLists, owners: Collection[str] | None, holding: bytes = b""
) -> dict[str, Saved]:
    lists = {}
    for name, data in kept.read(owners, holding).items():
        with records.reading(name, IF_DAMAGED):
            record = records.load(data, name)
            owner, found = (
                records.string(record.get("owner", EVERYONE)),
                map(_parse, record["open"]),
            )
            closed = dict.fromkeys(records.strings(record["closed"]), owner)
            lists[owner] = Saved({each.id: each for each in found}, closed)
    return lists


def _dumped(owner: str, saved: Saved) -> bytes:
    kept = list(map(_record, saved.open.values()))
    record = {"format": FORMAT, "open": kept, "closed": sorted(saved.closed)}
    return records.dump(record if owner == EVERYONE else record | {"owner": owner})


def _joined(lists: dict[str, Saved]) -> Saved:
    whole = Saved()
    for each in lists.values():
        whole.open |= each.open
        whole.closed |= each.closed
    return whole


def _by_owner(saved: Saved) -> dict[str, Saved]:
    lists: dict[str, Saved] = defaultdict(Saved)
    for id, each in saved.open.items():
        lists[each.owner].open[id] = each
    for key, owner in saved.closed.items():
        lists[owner].closed[key] = owner
    return dict(lists)


def _part(saved: Saved, owners: Collection[str] | None) -> Saved:
    return Saved(
        {id: each for id, each in saved.open.items() if owners is None or each.owner in owners},
        {key: owner for key, owner in saved.closed.items() if owners is None or owner in owners},
    )


def _best_of_each_user(suggestions: Iterable[Suggestion]) -> Iterator[Suggestion]:
    kept: Counter[str | None] = Counter()
    for each in ranked(suggestions):
        kept[each.user] += 1
        if kept[each.user] <= MOST_KEPT:
            yield each


def _merged(first: Suggestion, again: Suggestion) -> Suggestion:
    draft = replace(first.draft, evidence=joined(first.draft.evidence, again.draft.evidence))
    return replace(first, draft=draft, score=max(first.score, again.score))


def _record(suggestion: Suggestion) -> dict[str, Any]:
    change = suggestion.draft.sealed()  # so that the inbox's format and checks serve here too
    own = {"score": float(suggestion.score), "before": encodable(suggestion.before)}
    return records.head(change) | records.detail(change) | own


def _parse(record: dict[str, Any]) -> Suggestion:
    change = records.parse_detail(records.parse_head(record), record)
    if change.kind != "memory" or not change.lesson_keys or not change.text:
        raise ValueError("a suggestion is not a memory")
    unnamed = tuple(f._replace(path=f.path.replace(change.id, OWN_ID)) for f in change.files)
    draft = replace(change, files=unnamed, sha256="", created="")
    return Suggestion(draft, float(record["score"]), records.string(record["before"]))
