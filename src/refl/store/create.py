"""Making a store, and saving its settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refl.notices import notify
from refl.store import files, journal, set_up, settings
from refl.store.files import Content
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, MARKER, SUBFOLDER, Layout
from refl.store.set_up import SetUp, text_of


def create(
    layout: Layout,
    *,
    own_repository: bool = False,
    in_project: bool | None = None,
    known_as: Sequence[str] = (),
) -> SetUp:
    """Make the folder a store. Whatever is already set up is left as it is."""
    root = layout.root
    # Planned before anything is made, so that a failure leaves no half-made store.
    plan = set_up.plan(
        root, own_repository=own_repository, in_project=in_project, known_as=known_as
    )
    root.mkdir(parents=True, exist_ok=True)
    if plan.makes_repository:
        Git(root).init()
    for folder in CONTENT_FOLDERS:
        if folder not in plan.taken:
            (root / folder).mkdir(exist_ok=True)
    with journal.locked(layout):
        if plan.path(MARKER) in plan.texts and (root / MARKER).exists():
            return plan  # another process was first
        _write_and_commit(plan.top, plan.texts, "Set up the refl store")
    for folder in plan.taken:
        notify(
            f"{folder}/ holds the project's own files, which `refl verify` and the commit hook "
            f"will report. To keep a store apart from them, revert this commit and run "
            f"`refl init {root / SUBFOLDER}`."
        )
    for advice in plan.advice:
        notify(advice)
    return plan


def save_setting(layout: Layout, key: str, value: Any) -> None:
    if settings.lookup(key).personal:
        text = settings.with_value(text_of(settings.personal_file()), key, value)
        files.write(settings.personal_file().resolve(), text.encode(errors="surrogateescape"))
        return
    with journal.locked(layout):
        text = settings.with_value(text_of(layout.root / MARKER), key, value)
        _write_and_commit(layout.root, {MARKER: text}, f"Change the refl setting {key}")


def _write_and_commit(root: Path, texts: dict[str, str], message: str) -> None:
    """A file that holds uncommitted work of the user's is written but not committed."""
    if not texts:
        return
    git = Git(root)
    git.require_identity()
    git.require_idle()
    contents = {
        path: Content(text.encode(errors="surrogateescape")) for path, text in texts.items()
    }
    clean = {path: content for path, content in contents.items() if git.is_clean(path)}
    for path, content in contents.items():
        files.write(root / path, content.data)
        if path not in clean:
            notify(f"{path} was updated but has uncommitted edits of yours. Commit it yourself.")
    if clean:
        git.commit(clean, message + "\n")
