"""Proposing memories, and recognising the ones that the store has already seen."""

from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.review.staging import Skipped, Staging, stage
from refl.review.workspace import Workspace
from refl.scan.secrets import redact
from refl.store.change import Change, Evidence
from refl.store.files import Content
from refl.text import encodable


def tidy(text: str) -> tuple[str, tuple[str, ...]]:
    """A memory's text as it is stored, and a warning if a secret was taken out."""
    text, kinds = redact(encodable(text).replace("\0", "").strip())
    if not text:
        raise BadInput("The memory is empty", "Give it some text.")
    return text, (f"a secret was redacted ({', '.join(dict.fromkeys(kinds))})",) if kinds else ()


def draft_memory(text: str, user: str | None, type: str, origin: Change) -> Change:
    """`origin` carries the provenance."""
    text, warnings = tidy(text)
    path, data = memory.new_entry(text, type, user)
    key = memory.lesson_key(text, memory.folder_for(user))
    draft = replace(
        origin,
        summary=text,
        lesson_keys=tuple(dict.fromkeys((key, *origin.lesson_keys))),
        warnings=warnings + origin.warnings,
    )
    return draft.with_edits({path: (None, Content(data))})


def remember(workspace: Workspace, text: str, user: str | None, origin: Change) -> Staging:
    """Stage a memory on request. Only a copy that is pending or in force stops it."""
    draft = draft_memory(text, user, "note", origin)
    if not draft.evidence:
        draft = replace(draft, evidence=(Evidence(draft.session, None, draft.text or ""),))
    key = draft.lesson_keys[0]
    for other in workspace.inbox.load_all()[0]:
        if key in other.lesson_keys and _holds(
            other.paths[0], other.content(other.files[0].after), key
        ):
            return Staging(skipped=[Skipped(f"already pending as {other.id}", other.id)])
    for id in workspace.ledger.linked("lesson", key):
        for path in workspace.ledger.load(id, detail=False).paths:
            if _holds(path, workspace.ledger.content(path), key):
                return Staging(skipped=[Skipped(f"already approved as {id}", id)])
    return stage(workspace, draft, pending=())


def stage_lessons(workspace: Workspace, drafts: list[Change]) -> Staging:
    """Stage learned memories. One that was ever proposed here does not come back."""
    seen = {
        key: Skipped(f"{verdict} as {change.id}: {change.summary}", change.id)
        for changes, verdict in (
            (workspace.inbox.load_all("rejected")[0], "rejected earlier"),
            (workspace.inbox.load_all()[0], "already pending"),
        )
        for change in changes
        for key in change.lesson_keys
    }
    result, undone = Staging(), workspace.ledger.undone()
    for draft in drafts:
        approved = [
            id for key in draft.lesson_keys for id in workspace.ledger.linked("lesson", key)
        ]
        if approved:
            verdict = "rolled back earlier" if approved[0] in undone else "already approved"
            result.skipped.append(
                Skipped(f"{verdict} as {approved[0]}: {draft.summary}", approved[0])
            )
        elif known := [seen[key] for key in draft.lesson_keys if key in seen]:
            result.skipped.append(known[0])
        else:
            result += stage(workspace, draft, pending=())
            new = result.staged[-1]
            seen |= dict.fromkeys(new.lesson_keys, Skipped(f"same as {new.id}", new.id))
    return result


def key_of(path: str, content: Content) -> str:
    return memory.lesson_key(memory.text_of(content.data, path), memory.folder_of(path))


def _holds(path: str, content: Content | None, key: str) -> bool:
    return content is not None and key_of(path, content) == key
