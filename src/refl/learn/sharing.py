"""A lesson that several users taught, proposed for everyone."""

import re
from dataclasses import replace

from refl.claims.relation import is_alike
from refl.claims.terms import claim_of
from refl.learn.detector import wording
from refl.learn.lesson import by_rules
from refl.learn.locks import sharing_lock
from refl.propose.across_users import admission_across_users
from refl.propose.known import Known
from refl.propose.memories import draft_memory
from refl.propose.origin import Origin
from refl.propose.workspace import Workspace
from refl.store.change import Change, joined
from refl.store.entry import Entry

_INTRODUCTION = re.compile(r"(?i)(?:(?:i'?m|i am|this is|it'?s) \w+(?: \w+)?|\w+(?: here)?)[,.:] ")


def any_for_everyone(lessons: list[Change]) -> bool:
    return any(each.entry and _may_be_shared(each.entry) for each in lessons)


def stage_for_everyone(workspace: Workspace, lessons: list[Change]) -> None:
    """After a run that saw one user's things only, and still under its `learn_lock`.

    `workspace` sees all users'. Most lessons are nobody else's, and those wait for no lock.
    """
    with admission_across_users(workspace) as gate:
        found = [shared_draft(workspace, gate.known, c.entry, c.author) for c in lessons if c.entry]
    if not any(found):
        return
    with sharing_lock(workspace), admission_across_users(workspace) as gate:
        for draft in filter(None, found):
            if twin := gate.twin(draft):
                gate.merge(twin, draft)
            else:
                gate.stage(draft)


def shared_draft(workspace: Workspace, known: Known, lesson: Entry, author: str) -> Change | None:
    needed = workspace.settings["users_to_share"]
    if not _may_be_shared(lesson) or (workspace.scope and needed > 1):
        return None
    taught = {
        entry.user: (item, entry)
        for item, entry in known.near(lesson.text)
        if entry.user and item.fate in ("pending", "approved") and _agree(entry, lesson)
    }
    if len(taught) < needed:
        return None
    entries = [entry for _, entry in taught.values()]
    names = _names(entries)
    texts = [text for entry in entries if (text := _without(names, entry.text))]
    if not texts:
        return None
    projects = {entry.project for entry in entries}
    shared = Entry(
        min(texts, key=len),  # the shortest says least that only one of them said
        "playbook",
        project=projects.pop() if len(projects) == 1 else None,
        importance=max(entry.importance for entry in entries),
        signature=lesson.signature,
    )
    sources = [item.change or workspace.ledger.load(item.id) for item, _ in taught.values()]
    quotes = [
        each for change in sources for each in change.evidence[:4] if not names.search(each.quote)
    ]
    quotes = [replace(q, session=None) if names.search(q.session or "") else q for q in quotes]
    origin = Origin(
        author,
        derived_from=tuple(change.id for change in sources),
        evaluator=by_rules(f"taught by {len(taught)} users"),
        evidence=joined((), quotes),
    )
    return draft_memory(shared, origin)


def _may_be_shared(lesson: Entry) -> bool:
    return bool(lesson.user and lesson.traits.is_for_anyone and not lesson.expires)


def _agree(one: Entry, other: Entry) -> bool:
    if one.signature or other.signature:
        return one.signature == other.signature
    return one.traits.is_for_anyone and not one.expires and is_alike(one.text, other.text)


def _names(entries: list[Entry]) -> re.Pattern[str]:
    """The users' own names, and any name that not all of them used."""
    words = {
        word
        for e in entries
        for word in re.findall(r"[^\W_]{3,}", (e.user or "").partition("@")[0])
    }
    words -= {"user"}
    claims = [claim_of(entry.text) for entry in entries]
    common = frozenset.intersection(*(claim.keys for claim in claims))
    words |= {t.word for claim in claims for t in claim.terms if t.is_name and t.key not in common}
    words |= {entry.user for entry in entries if entry.user and len(entry.user) > 1}
    any_name = "|".join(map(re.escape, sorted(words))) or "(?!)"  # which matches nothing
    return re.compile(rf"(?i)(?<![^\W_])(?:{any_name})(?![^\W_])")


def _without(names: re.Pattern[str], text: str) -> str | None:
    """A name can go only with an introduction. Anywhere else it may be part of the rule."""
    introduction = _INTRODUCTION.match(text)
    if introduction and names.search(introduction[0]):
        text = wording.lesson(text[introduction.end() :])
    return None if names.search(text) else text
