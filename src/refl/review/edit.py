"""A reviewer's own version of a pending change."""

from dataclasses import replace

from refl.errors import BadInput, Conflict
from refl.propose.following import merged, with_rules
from refl.propose.memories import reworded
from refl.propose.merge import OPENING_MARK, Clash, lines_of, with_marks
from refl.propose.staging import Skipped, Staging, redact_edits, restage
from refl.propose.workspace import Workspace
from refl.store.change import Change, FileChange
from refl.store.entry import entry_in
from refl.store.entry_text import text_of
from refl.store.files import Content
from refl.store.paths import SKILL_FILE
from refl.text import as_text


def settleable(workspace: Workspace, change: Change) -> Change:
    """The change with each conflicting text moved onto the approved one, for a person to settle."""
    if change.kind not in ("skill", "memory"):
        return change
    edits = change.edits()
    for path, (old, new) in change.edits().items():
        current = workspace.ledger.content(path)
        try:
            merged(old, current, new, path)
        except Clash:
            base, ours, theirs = (lines_of(_without_rules(c, path)) for c in (old, current, new))
            if new and base is not None and ours and theirs:
                edits[path] = current, Content(with_marks(base, ours, theirs).encode(), new.mode)
    return change if edits == change.edits() else change.with_edits(edits)


def _without_rules(content: Content | None, path: str) -> Content | None:
    """Only the words are there to settle. The rule then follows them."""
    return with_rules(content, None, path) if content and entry_in(content, path) else content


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
    if change.text is not None:
        return file, text_of(texts[file].encode(), file.path) + "\n"
    return file, texts[file]


def edit(workspace: Workspace, change: Change, text: str, name: str | None, editor: str) -> Staging:
    proposed, change = change, settleable(workspace, change)
    file, was = editable(change, name)
    if text == was or text.strip() == change.text:
        return Staging(skipped=[Skipped(f"{change.id} was left as it is", change.id)])
    draft = replace(change, edited_by=(*change.edited_by, editor), provisional=False)
    if change.text is not None:
        return restage(workspace, change, reworded(draft, text, proposed))
    edits = change.edits()
    old, new = edits[file.path]
    assert new
    edits, warnings = redact_edits(
        edits | {file.path: (old, Content(text.encode(errors="replace"), new.mode))}
    )
    if not edits:
        raise BadInput("The edit leaves nothing to change", f"Run `refl reject {change.id}`.")
    for each in set(change.files) - set(proposed.files):
        settled = edits.get(each.path, (None, None))[1]
        if settled and OPENING_MARK.encode() in settled.data:
            raise Conflict(f"{each.path} still has conflict marks", "Keep the lines that you want.")
    found = {each.path: each.found for each in change.files}
    draft = replace(draft, warnings=warnings)
    return restage(workspace, change, draft.with_edits(edits, found))
