"""Erasing counts: of uses, and those of the report, which name sessions and users."""

from refl.erase.subject import Subject
from refl.recall import counts, events, usage
from refl.recall.tally import Event
from refl.recall.warm import counting
from refl.store.layout import Layout
from refl.store.paths import SKILL_FILE


def matching(layout: Layout, subject: Subject) -> list[Event]:
    counting.finish_all()  # what a service in this process has served, and not yet counted
    return list(filter(subject.has_count, events.of(layout, subject.folders)))


def erase(layout: Layout, subject: Subject, turns: list[str]) -> None:
    """`turns` are the ids of those that are erased."""
    skills = [path.split("/")[-2] for path in subject.paths if path.endswith(f"/{SKILL_FILE}")]
    used = {"skill": skills, "memory": subject.ids, "turn": turns}
    kept = counts.of(layout)
    kept.erase_uses([usage.key_of(kind, id) for kind, ids in used.items() for id in ids])
    kept.erase_events(matching(layout, subject), subject.user if subject.is_whole_user else None)
