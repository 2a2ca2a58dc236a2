"""A reviewer's own version of a pending change."""

from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.review.memories import key_of, tidy
from refl.review.staging import Skipped, Staging, redact_edits, restage
from refl.review.workspace import Workspace
from refl.store.change import Change, FileChange
from refl.store.files import Content
from refl.store.paths import SKILL_FILE, is_memory
from refl.text import as_text


def editable(change: Change, name: str | None) -> tuple[FileChange, str]:
    """The file that an edit applies to, and its text; for a memory, without the frontmatter."""
    if change.kind in ("forget", "rollback"):
        raise BadInput(f"A {change.kind} cannot be edited", "Approve it or reject it.")
    texts = {
        file: text
        for file in change.files
        if file.after and (text := as_text(change.blobs[file.after.sha256])) is not None
    }
    if not texts:
        raise BadInput(f"{change.id} writes no text file", "Approve it or reject it.")
    matches = [file for file in texts if f"/{file.path}".endswith(f"/{name or SKILL_FILE}")]
    if not matches and (name or len(texts) > 1):
        choices = ", ".join(file.path for file in texts)
        raise BadInput(f"Which file of {change.id}?", f"Give --file one of: {choices}.")
    file = min(matches or texts, key=lambda file: len(file.path))
    if is_memory(file.path):
        return file, memory.text_of(texts[file].encode(), file.path) + "\n"
    return file, texts[file]


def edit(workspace: Workspace, change: Change, text: str, name: str | None, editor: str) -> Staging:
    file, was = editable(change, name)
    if text == was or (is_memory(file.path) and text.strip() == was.strip()):
        return Staging(skipped=[Skipped(f"{change.id} was left as it is", change.id)])
    edits = change.edits()
    old, new = edits.pop(file.path)
    assert new
    draft, path = replace(change, edited_by=(*change.edited_by, editor), warnings=()), file.path
    if is_memory(path):
        text, warnings = tidy(text)
        new = Content(memory.with_text(new.data, text), new.mode)
        keys = tuple(dict.fromkeys((key_of(path, new), *change.lesson_keys)))
        draft = replace(draft, summary=text, lesson_keys=keys, warnings=warnings)
        if change.id in path:
            path = memory.path_for(text, path.rpartition("/")[0])
    else:
        new = Content(text.encode(errors="replace"), new.mode)
    edits, warnings = redact_edits(edits | {path: (old, new)})
    if not edits:
        raise BadInput("The edit leaves nothing to change", f"Run `refl reject {change.id}`.")
    found = {each.path: each.found for each in change.files}
    draft = replace(draft, warnings=draft.warnings + warnings)
    return restage(workspace, change, draft.with_edits(edits, found))
