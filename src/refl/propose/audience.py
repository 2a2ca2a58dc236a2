"""Whom an entry is for, and copying a change into the store of the other audience."""

import re
from collections.abc import Iterable
from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.propose.admission import Admission
from refl.propose.known import Item
from refl.propose.memories import declines_rules, draft_memory, rules_settled
from refl.propose.origin import Origin
from refl.propose.staging import Skipped, Staging, stage
from refl.propose.workspace import Workspace
from refl.store.change import Change
from refl.store.entry import Entry

_SPEAKS_OF_ONESELF = re.compile(r"(?i)(?<![\w./-])(?:i|im|ive|me|my|mine|myself)(?![\w/-]|\.\w)")
_STATES_OF_ONESELF = re.compile(r"(?i)\b(?:i am|i.m|my)\b")
# Matters of anyone's life, not only the speaker's.
_OF_A_PERSON = re.compile(
    r"(?i)\b(?:medic\w+|sick|ill(?:ness)?|surgery|hospital|therap\w+|pregnan\w+|allerg\w+"
    r"|disabilit\w+|adhd|dyslex\w+|autis\w+|colou?r.?blind|burn.?out"
    r"|(?:on|parental|maternity|paternity) leave|vacation|holiday|out of office|days? off"
    r"|salary|fired|laid off|resign\w+|quitting|visa|divorce|funeral"
    r"|wife|husband|kids?|son|daughter|he|she|his|her|him)\b"
)
_OF_ONE_MACHINE = re.compile(r"(?i)(?:/home/|/Users/|\\Users\\)\w|\b(?:laptop|this machine)\b")


def is_about_a_person(entry: Entry) -> bool:
    """Surer than `looks_personal`, for entries that someone has already chosen to share."""
    return entry.traits.is_about_the_user or bool(
        _OF_A_PERSON.search(entry.text) or _STATES_OF_ONESELF.search(entry.text)
    )


def looks_personal(entry: Entry, quotes: Iterable[str] = ()) -> bool:
    if entry.traits.is_about_the_user or entry.traits.is_temporary:
        return True
    signs = _SPEAKS_OF_ONESELF, _OF_A_PERSON, _OF_ONE_MACHINE
    return any(sign.search(text) for text in (entry.text, *quotes) for sign in signs)


def is_for_the_team(entry: Entry, quotes: Iterable[str] = ()) -> bool:
    """In doubt it is not: the signs are English, and what expires is mostly about someone."""
    from refl.claims.language import is_english

    return not looks_personal(entry, quotes) and not entry.expires and is_english(entry.text)


def as_the_teams(entry: Entry) -> Entry:
    """A shared profile would tell each teammate's agent that it is about them."""
    return replace(entry, type="playbook") if entry.traits.is_about_the_user else entry


def stage_copy(workspace: Workspace, gate: Admission, change: Change, project: str) -> Staging:
    """Stage in this store what a change adds to the other."""
    if any(file.before or not file.after for file in change.files):
        raise BadInput(
            f"{change.id} alters what its store already holds, so it cannot move to the other",
            "Reject it, and propose it there.",
        )
    origin = Origin(change.author, change.session, change.evidence, change.evaluator)
    if not (entry := change.entry):
        draft = origin.draft("skill", change.edits(), change.summary)
        return stage(workspace, replace(draft, lesson_keys=change.lesson_keys))
    if memory.folder_of(change.paths[0]) != memory.SHARED:
        raise BadInput(f"{change.id} is a named user's", "Such entries stay in their store.")
    if change.audience == "private":
        entry = as_the_teams(entry)
    scope = None if entry.traits.is_about_the_user else entry.project or project
    draft = draft_memory(replace(entry, project=scope), origin, proposes_rules=False)
    draft = replace(draft, edited_by=change.edited_by, replaces=change.id)
    if (twin := gate.twin(draft)) and twin.fate in ("pending", "approved"):
        result = gate.merge(twin, draft)
        result.skipped += rules_left_behind(entry, twin)
        return result
    if declines_rules(change):
        draft = rules_settled(draft)
    return gate.stage(gate.superseding(draft, entry.text) or draft)


def rules_left_behind(entry: Entry, twin: Item) -> list[Skipped]:
    """The other store has the lesson already, and its rules stay as they are."""
    if not entry.enforce or (twin.entry and twin.entry.enforce == entry.enforce):
        return []
    reason = f"its rule, which {twin.id} does not have; `refl enforce {twin.id}` can set it there"
    return [Skipped(reason, twin.id)]
