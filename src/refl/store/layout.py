"""Where a store keeps things, and how it is found."""

import os
from dataclasses import dataclass
from pathlib import Path

from refl.errors import BadInput

FORMAT = 1
MARKER = "refl.yaml"
RECEIPTS = ".refl/receipts"
CONTENT_FOLDERS = ("memories", "skills")


@dataclass(frozen=True)
class Layout:
    root: Path
    state: Path

    @classmethod
    def at(cls, root: Path) -> "Layout":
        root = root.expanduser().resolve()
        moved = os.environ.get("REFL_STATE_DIR")
        return cls(root, Path(moved).expanduser().resolve() if moved else root / ".refl/local")


def named_or_nearest_store() -> Path | None:
    if named := os.environ.get("REFL_STORE"):
        return Path(named)
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / MARKER).is_file()), None)


def personal_store() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "refl/store"


def require_known_format(version: object, what: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError("it has no valid format version")
    if version > FORMAT:
        raise BadInput(
            f"{what} has format {version}, newer than the format {FORMAT} that this refl reads",
            "Upgrade refl.",
        )
