"""The types of entry, and how refl treats each."""

from typing import NamedTuple


class EntryType(NamedTuple):
    section: str | None = "other"  # of an agent's context; None keeps it from agents
    has_parts: bool = False  # its text may say when, do, avoid and why
    is_about_the_user: bool = False  # so it holds for them in every project
    is_temporary: bool = False  # a note on the work in hand, which expires
    is_derived: bool = False  # made by `learn` from other entries, which it cites
    gives_rules: bool = False  # its wording may say how to work

    @property
    def is_lesson(self) -> bool:
        """Another entry can repeat it or take its place."""
        return not self.is_temporary and not self.is_derived

    @property
    def is_claim(self) -> bool:
        """It can contradict, and be contradicted."""
        return self.is_lesson and self.section is not None

    @property
    def is_for_anyone(self) -> bool:
        """It could be shared with other users, or go into a skill."""
        return self.is_lesson and not self.is_about_the_user


TYPES = {
    "note": EntryType(gives_rules=True),
    "profile": EntryType("profile", is_about_the_user=True, gives_rules=True),
    "fact": EntryType(gives_rules=True),  # as `learn` calls a plain "stop using var"
    "playbook": EntryType("rules", has_parts=True, gives_rules=True),
    "focus": EntryType("focus", is_temporary=True),
    "insight": EntryType(is_derived=True),
    "learning": EntryType(gives_rules=True),
    "error": EntryType("errors", has_parts=True),
    "feature-request": EntryType(None),
    "persona": EntryType("persona"),
    "goal": EntryType("persona"),
}


def traits_of(type: str) -> EntryType:
    """An adopted file may name any type, which is then treated as a note."""
    return TYPES.get(type, TYPES["note"])
