"""The note that a store's state is in a database, for commands that are run without it.

It lies in the git directory, which every process sees, whatever its local state.
"""

from contextlib import suppress
from pathlib import Path

from refl.errors import BadInput
from refl.notices import notify
from refl.store import files
from refl.store.layout import Layout
from refl.store.repository import common_dir, find_repository


def note(layout: Layout, shown: str, *, is_new: bool) -> None:
    """`shown` is the database's URL without its password. One database can have several."""
    file = _file(layout)
    earlier = _read(file) if file else ""
    if earlier and is_new:
        notify(f"{shown} is empty, and has nothing of what this store kept in {earlier}.")
    if file and (is_new or not earlier):
        with suppress(OSError):  # whoever may only propose cannot write there
            files.write(file, f"{shown}\n".encode())


def missed(layout: Layout) -> BadInput | None:
    """Why this process sees only part of the store's state, if that is so."""
    file = None if layout.database else _file(layout)
    if not (file and (shown := _read(file))):
        return None
    return BadInput(
        f"This store keeps its pending changes and episodes in {shown}, which is not in use here",
        f"Set REFL_DATABASE to its URL. If that database is gone for good, delete {file}.",
    )


def warn_if_missed(layout: Layout) -> None:
    if error := missed(layout):
        notify(str(error))


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def _file(layout: Layout) -> Path | None:
    if not (found := find_repository(layout.root)):
        return None
    store = files.sha256(bytes(layout.root.relative_to(found[0])))[:12]  # there may be several
    return common_dir(found[1]) / "refl" / f"database-{store}"
