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
    opened_from: str | None = None  # the project in which a person's own store is being used

    @classmethod
    def at(cls, root: Path) -> "Layout":
        root = root.expanduser().resolve()
        moved = os.environ.get("REFL_STATE_DIR")
        return cls(root, Path(moved).expanduser().resolve() if moved else root / ".refl/local")

    def claim_state(self, store_id: str | None) -> None:
        """An exported REFL_STATE_DIR would otherwise mix every store's inbox and episodes."""
        if not store_id or self.state == self.root / ".refl/local":
            return
        owner = self.state / "store-id"
        if not owner.exists():
            self.state.mkdir(parents=True, exist_ok=True)
            owner.write_text(store_id)
        elif owner.read_text() not in (store_id, ""):
            raise BadInput(
                f"{self.state} holds another store's state", "Give each its own REFL_STATE_DIR."
            )


def named_or_nearest_store(here: Path | None = None) -> Path | None:
    if named := os.environ.get("REFL_STORE"):
        return Path(named).expanduser()
    here = here or Path.cwd()
    return next((each for each in (here, *here.parents) if (each / MARKER).is_file()), None)


def personal_store() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "refl/store"


def is_personal(root: Path) -> bool:
    return root == personal_store().resolve()


def existing_store(named: str | os.PathLike[str] | None, here: Path | None = None) -> Path | None:
    """The store that is meant. None if that is the personal one, and it is not made yet."""
    root = Path(named).expanduser() if named is not None else named_or_nearest_store(here)
    if root and not (root / MARKER).is_file():
        raise BadInput(f"{root} is not a refl store", f"Run `refl init {root}`.")
    return root or (personal_store() if (personal_store() / MARKER).is_file() else None)


def require_known_format(version: object, what: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError("it has no valid format version")
    if version > FORMAT:
        raise BadInput(
            f"{what} has format {version}, newer than the format {FORMAT} that this refl reads",
            "Upgrade refl.",
        )
