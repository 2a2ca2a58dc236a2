"""The recorded conversation around a change's quote."""

from refl.recall import episodes
from refl.recall.episode_store import Episodes, Session
from refl.recall.hits import Hit
from refl.recall.turns import hit_of
from refl.recall.user_scope import UserScope
from refl.store.change import Change, Evidence
from refl.store.layout import Layout
from refl.text import encodable, one_line


def turns_around(
    layout: Layout,
    change: Change,
    evidence: Evidence,
    before: int,
    after: int,
    scope: UserScope | None,
) -> list[Hit]:
    """Empty if that turn is not recorded. `scope` is the reviewer's, if they act for one user."""
    owner = change.entry.user if change.entry else None
    if not evidence.session or not episodes.exist(layout):
        return []
    if scope and not all(map(scope.has_path, change.paths)):
        return []
    user = (scope.user or "") if scope else owner
    with episodes.opened(layout) as kept:
        sessions = kept.sessions_named(encodable(evidence.session), user and encodable(user))
        found = [hits for e in sessions if (hits := _around(kept, e, evidence, before, after))]
    # Users may share a session's id and its words. Nobody's turns are shown on a guess.
    return found[0] if len(found) == 1 else []


def _around(
    kept: Episodes, session: Session, evidence: Evidence, before: int, after: int
) -> list[Hit]:
    """An id may come again with other words, so the quote must be in the turn."""
    turns, quote = kept.turns_of(session), one_line(encodable(evidence.quote))
    named = [each for each in turns if evidence.turn in (None, each.turn)]
    for turn, text in kept.read(named):
        if quote in one_line(text):
            place = turns.index(turn)
            near = kept.read(turns[max(place - before, 0) : place + after + 1])
            return [hit_of(each, said, float(each == turn)) for each, said in near]
    return []
