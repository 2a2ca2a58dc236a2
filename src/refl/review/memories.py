"""Proposing memories, and recognising the ones that the store has already seen."""

from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.review.staging import Skipped, Staging, stage
from refl.review.workspace import Workspace
from refl.scan.secrets import redact
from refl.store.change import OWN_ID, Change, Evidence
from refl.store.files import Content
from refl.text import encodable


def tidy(text: str) -> tuple[str, tuple[str, ...]]:
    """A memory's text as it is stored, and a warning if a secret was taken out."""
    text, kinds = redact(encodable(text).replace("\0", "").strip())
    if not text:
        raise BadInput("The memory is empty", "Give it some text.")
    return text, (f"a secret was redacted ({', '.join(dict.fromkeys(kinds))})",) if kinds else ()


def draft_memory(entry: memory.Entry, origin: Change) -> Change:
    """`origin` carries the provenance."""
    text, warnings = tidy(entry.text)
    path, data = memory.new_entry(replace(entry, text=text))
    key = key_of(path, Content(data))
    draft = replace(
        origin,
        summary=text,
        lesson_keys=tuple(dict.fromkeys((key, *origin.lesson_keys))),
        warnings=warnings + origin.warnings,
    )
    return draft.with_edits({path: (None, Content(data))})


def reworded(change: Change, text: str) -> Change:
    """A change to one memory, with other words. It keeps the keys of its earlier ones."""
    ((path, (old, new)),) = change.edits().items()
    assert new
    text, warnings = tidy(text)
    new = Content(memory.with_text(new.data, text), new.mode)
    keys = tuple(dict.fromkeys((key_of(path, new), *change.lesson_keys)))
    found = {path: change.files[0].found}
    if path.endswith(f"-{change.id or OWN_ID}.md"):  # a new entry, named after its text
        path = memory.path_for(text, path.rpartition("/")[0])
    draft = replace(change, summary=text, lesson_keys=keys, warnings=warnings)
    return draft.with_edits({path: (old, new)}, found)


def remember(workspace: Workspace, text: str, user: str | None, origin: Change) -> Staging:
    """Stage a memory on request. Only a copy that is pending or in force stops it."""
    draft = draft_memory(memory.Entry(text, user=user), origin)
    if not draft.evidence:
        draft = replace(draft, evidence=(Evidence(draft.session, None, draft.text or ""),))
    return stage_unless_present(workspace, draft)


def stage_unless_present(workspace: Workspace, draft: Change) -> Staging:
    key = draft.lesson_keys[0]
    for other in workspace.inbox.load_all()[0]:
        if key in other.lesson_keys and any(
            _holds(p, new, key) for p, (_, new) in other.edits().items()
        ):
            return Staging(skipped=[Skipped(f"already pending as {other.id}", other.id)])
    for id in workspace.ledger.linked("lesson", key):
        for path in workspace.ledger.load(id, detail=False).paths:
            if _holds(path, workspace.ledger.content(path), key):
                return Staging(skipped=[Skipped(f"already approved as {id}", id)])
    return stage(workspace, draft, pending=())


class SeenLessons:
    """Every lesson that was ever proposed here. `learn` does not bring one back."""

    def __init__(self, workspace: Workspace) -> None:
        self._ledger, self._undone = workspace.ledger, workspace.ledger.undone()
        self._local: dict[str, tuple[str, str]] = {}
        for change in workspace.inbox.load_all("rejected")[0]:
            self.add(change, "rejected earlier")
        self.pending = workspace.inbox.load_all()[0]
        for change in self.pending:
            self.add(change)

    def add(self, change: Change, verdict: str = "already pending") -> None:
        self._local |= dict.fromkeys(change.lesson_keys, (change.id, verdict))

    def reason_to_skip(self, draft: Change) -> Skipped | None:
        for key in draft.lesson_keys:
            found = self._local.get(key)
            for id in self._ledger.linked("lesson", key)[:1]:
                found = id, "rolled back earlier" if id in self._undone else "approved earlier"
            if found:
                return Skipped(f"{found[1]} as {found[0]}: {draft.summary}", found[0])
        return None


def key_of(path: str, content: Content) -> str:
    entry = memory.read_entry(content.data, path)
    return memory.lesson_key(entry.text, memory.folder_of(path), entry.project)


def _holds(path: str, content: Content | None, key: str) -> bool:
    return content is not None and key_of(path, content) == key
