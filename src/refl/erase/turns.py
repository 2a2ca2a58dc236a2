"""Which recorded turns and items of histories hold what is to be erased."""

import json

from refl.erase.subject import Subject
from refl.recall.episode_store import Episodes, Item, Part
from refl.recall.turns import Recorded


def matching(episodes: Episodes, subject: Subject) -> tuple[list[Recorded], list[Item]]:
    quotes: dict[str | None, list[str]] = {}
    for each in subject.quotes:
        quotes.setdefault(each.session, []).append(each.quote)

    def holds(session: str, text: str) -> bool:
        return subject.is_in(text) or any(quote in text for quote in quotes.get(session, ()))

    turns: list[Recorded] = []
    for session in episodes.sessions(subject.folders):
        if subject.has_part(session.id, session.user):
            turns += episodes.turns_of(session)
        elif subject.texts or session.id in quotes:
            said = episodes.read(episodes.turns_of(session))
            turns += (turn for turn, text in said if holds(session.id, text))
    items = [
        each
        for each in episodes.items(subject.folders)
        if subject.has_part(*each.part) or holds(each.part.session, _strings(json.loads(each.json)))
    ]
    return turns, items


def last_recorded(episodes: Episodes, turns: list[Recorded]) -> dict[Part, float]:
    """Of each session and user that has one of these, a time just after its last recorded turn."""
    return {
        part: max((turn.time for turn in episodes.turns_of(session)), default=0) + 1
        for part in {Part(each.session, each.user) for each in turns}
        for session in episodes.sessions_named(*part)
    }


def _strings(value: object) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
