"""Drafting a change to one memory, and the keys by which it is recognised later."""

from collections.abc import Mapping
from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.propose import rules
from refl.propose.following import (
    Followed,
    chosen_rules,
    followed,
    following,
    rules_still_fit,
    with_rules,
)
from refl.propose.origin import Origin
from refl.propose.staging import redact_edits
from refl.propose.workspace import Workspace
from refl.secrets import redaction
from refl.store import limits, playbook
from refl.store.change import OWN_ID, Change, Edits
from refl.store.entry import Entry, entry_in, read_entry
from refl.store.files import Content
from refl.text import BOM, encodable


def tidy(text: str) -> tuple[str, tuple[str, ...]]:
    """A memory's text as it is stored, and a warning if a secret was taken out."""
    limits.require_memory_size(len(text))
    text, kinds = redaction(encodable(text).replace("\0", "").removeprefix(BOM).strip())
    if not text:
        raise BadInput("The memory is empty", "Give it some text.")
    return text, (f"a secret was redacted ({', '.join(dict.fromkeys(kinds))})",) if kinds else ()


def draft_memory(entry: Entry, origin: Origin, *, proposes_rules: bool = True) -> Change:
    """An entry that has no rules gets those of its wording."""
    text, warnings = tidy(entry.text)
    entry = replace(entry, text=text, enforce=rules.redacted(entry.enforce))
    if proposes_rules and not entry.enforce:
        entry = replace(entry, enforce=rules.proposed_for(entry))
    path, data = memory.new_entry(entry)
    keys = [key_of(path, Content(data))]
    if entry.signature:
        keys.append(signature_key(entry))
    edits: Edits = {path: (None, Content(data))}
    summary = playbook.as_sentence(text)
    return origin.draft("memory", edits, summary, warnings=warnings, lesson_keys=keys)


def draft_edit(
    workspace: Workspace, contents: Mapping[str, bytes | None], origin: Origin
) -> Change:
    """These memory files with these bytes, at the paths that they are given. None removes one."""
    edits, warnings = redact_edits(
        {
            path: (workspace.ledger.content(path), None if data is None else Content(data))
            for path, data in contents.items()
        }
    )
    if not edits:
        raise BadInput("That is already the approved text", "There is nothing to do.")
    moved = {old for old, new in edits.values() if not new}
    for path, (old, new) in edits.items():
        if new and old:
            new, notes = followed(old, new, path)
            warnings += notes
        elif new and new not in moved and (entry := entry_in(new, path)):
            new = with_rules(new, entry.enforce or rules.proposed_for(entry), path)
        edits[path] = old, new
    keys = tuple(key_of(path, new) for path, (_, new) in edits.items() if new)
    draft = origin.draft("memory" if keys else "forget", edits, warnings=warnings, lesson_keys=keys)
    names = ", ".join(path.rpartition("/")[2] for path in edits)
    if not keys:
        return replace(draft, summary=f"Forget: {draft.text or names}")
    return replace(draft, summary=draft.text or f"Move: {names}")


def reworded(change: Change, text: str, proposed: Change | None = None) -> Change:
    """A change to one memory, with other words. It keeps the keys of its earlier ones.

    Its rule follows from `proposed`, if the change itself only holds a conflict to settle.
    """
    ((path, (old, new)),) = change.edits().items()
    assert new
    text, warnings = tidy(text)
    new = Content(memory.with_text(new.data, text), new.mode)
    enforce, notes = _rules_under(proposed or change, read_entry(new.data, path))
    new = with_rules(new, enforce, path)
    keys = tuple(dict.fromkeys((key_of(path, new), *change.lesson_keys)))
    found = {path: change.files[0].found}
    if path.endswith(f"-{change.id or OWN_ID}.md"):  # a new entry, named after its text
        path = memory.path_for(text, path.rpartition("/")[0])
    draft = replace(change, summary=text, lesson_keys=keys, warnings=warnings + notes)
    draft = draft.with_edits({path: (old, new)}, found)
    return rules_settled(draft) if declines_rules(proposed or change) else draft


def _rules_under(change: Change, new: Entry) -> Followed:
    _, approved, pending = change.versions[0]
    if not pending or declines_rules(change):
        return Followed(None)
    # A reviewer may edit the words back to what the approved rule was set for.
    is_back = approved and approved.enforce and rules_still_fit(approved, new.text)
    if approved and is_back and not chosen_rules(pending):
        return Followed(approved.enforce)
    return following(pending, new)


def rules_settled(change: Change) -> Change:
    """The change, marked as someone's word on whether its lesson has a rule."""
    assert change.entry
    keys = (*change.lesson_keys, memory.rule_key(change.entry, change.paths[0]))
    return replace(change, lesson_keys=tuple(dict.fromkeys(keys)))


def declines_rules(change: Change) -> bool:
    if not change.entry or change.entry.enforce:
        return False
    return memory.rule_key(change.entry, change.paths[0]) in change.lesson_keys


def signature_key(entry: Entry) -> str:
    """Equal for two entries in one scope that answer the same error."""
    return memory.lesson_key(
        f"error {entry.signature}", memory.folder_for(entry.user), entry.project
    )


def key_of(path: str, content: Content) -> str:
    entry = read_entry(content.data, path)
    return memory.lesson_key(entry.text, memory.folder_of(path), entry.project)
