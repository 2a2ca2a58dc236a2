"""Editing a pending change in the user's editor."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from refl.api import Store
from refl.cli.printing.output import interactive
from refl.errors import BadInput, ReflError
from refl.propose.staging import Staging

Result = TypeVar("Result")


def edit_change(store: Store, id: str, file: str | None) -> Staging:
    path, text = store.editable(id, file)
    return edit_text(store, Path(path).name, text, lambda new: store.edit(id, new, file))


def edit_text(store: Store, name: str, text: str, apply: Callable[[str], Result]) -> Result:
    """If `apply` refuses the edited text, that is kept in a file."""
    command = _editor(store)
    draft = Path(tempfile.mkdtemp(prefix="refl-edit-"), name)
    draft.write_bytes(text.encode())
    try:
        _run(command, draft)
        result = apply(_read(draft))
    except ReflError as error:
        if draft.exists() and draft.read_bytes() != text.encode():
            raise type(error)(
                error.problem, f"{error.next_step} Your edit is kept in {draft}."
            ) from None
        shutil.rmtree(draft.parent)
        raise
    shutil.rmtree(draft.parent)
    return result


def _editor(store: Store) -> list[str]:
    named = store.settings()["editor"] or os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not named and interactive():
        named = next(filter(shutil.which, ("editor", "nano", "vi", "notepad")), None)
    if not named:
        raise BadInput("No editor is set", "Set $EDITOR, or give the new text with --text.")
    try:
        return shlex.split(named, posix=os.name == "posix")
    except ValueError as error:
        raise BadInput(f"The editor {named!r} cannot be run: {error}", "Correct it.") from None


def _run(command: list[str], draft: Path) -> None:
    # With no terminal, an editor that wants one must fail at once, not wait.
    stdin, stdout = (None, None) if interactive() else (subprocess.DEVNULL, sys.stderr)
    try:
        status = subprocess.run([*command, str(draft)], stdin=stdin, stdout=stdout).returncode
    except OSError as error:
        raise BadInput(
            f"The editor {command[0]} cannot be run: {error.strerror}", "Set $EDITOR to another."
        ) from None
    if status:
        raise BadInput(f"The editor ended with status {status}", "The change is as it was.")


def _read(draft: Path) -> str:
    try:
        return draft.read_bytes().decode()
    except (UnicodeDecodeError, FileNotFoundError):
        raise BadInput("The edited file is gone or is not UTF-8", "Save it as UTF-8.") from None
