"""Making a store, and saving its settings."""

import os
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.notices import notify
from refl.store import files, journal, project, settings, standing
from refl.store.files import Content
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, FORMAT, MARKER, Layout
from refl.store.repository import find_repository
from refl.text import decode

_SETTINGS = f"""\
# Shared settings of this refl store. `refl config` lists them.
format: {FORMAT}
"""
_ATTRIBUTES = "# refl hashes these bytes, so git must not convert them.\n" + "".join(
    f"/{folder}/** -text -filter -ident -working-tree-encoding\n"
    for folder in (*CONTENT_FOLDERS, ".refl")
)


def create(layout: Layout, *, own_repository: bool = False) -> None:
    """Make the folder a store. Whatever is already set up is left as it is."""
    root = layout.root
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root} is a file", "Give `refl init` a folder.")
    if (root / MARKER).exists():
        settings.load(root)
    # Checked before anything is made, so that a failure leaves no half-made store.
    Git(next(each for each in (root, *root.parents) if each.is_dir())).require_identity()
    root.mkdir(parents=True, exist_ok=True)
    git, repository = Git(root), find_repository(root)
    is_own = not repository or (repository[0] != root and (own_repository or git.ignores_folder()))
    if is_own:
        git.init()
    for folder in CONTENT_FOLDERS:
        (root / folder).mkdir(exist_ok=True)
    with journal.locked(layout):
        texts = {
            MARKER: f"{_SETTINGS}id: store-{os.urandom(6).hex()}\n",
            ".refl/.gitignore": "/local/\n",
        }
        if not (root / MARKER).exists():
            in_project = not is_own and not own_repository
            names = project.names_of(root) if in_project else []
            texts[standing.RECORD] = standing.Standing(in_project, tuple(names[:1])).render()
        texts = {path: text for path, text in texts.items() if not (root / path).exists()}
        attributes = _text_of(root / ".gitattributes")
        if "/skills/** -text" not in attributes:
            gap = "\n" if attributes and not attributes.endswith("\n") else ""
            texts[".gitattributes"] = attributes + gap + _ATTRIBUTES
        _write_and_commit(root, texts, standing.SET_UP_SUBJECT)


def save_setting(layout: Layout, key: str, value: Any) -> None:
    if settings.lookup(key).personal:
        text = settings.with_value(_text_of(settings.personal_file()), key, value)
        files.write(settings.personal_file().resolve(), text.encode(errors="surrogateescape"))
        return
    with journal.locked(layout):
        text = settings.with_value(_text_of(layout.root / MARKER), key, value)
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


def _text_of(file: Path) -> str:
    return decode(file.read_bytes(), "surrogateescape") if file.exists() else ""
