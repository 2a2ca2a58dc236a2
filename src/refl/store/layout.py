"""Where a store keeps things, and how it is found."""

import os
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from refl.errors import BadInput
from refl.store import work_trees

FORMAT = 1
FIRED = ".fired"  # the suffix of the hook's mark, which lies beside a connection's record
MARKER = "refl.yaml"
RECEIPTS = ".refl/receipts"
CONTENT_FOLDERS = ("memories", "skills")
SUBFOLDER = "refl-store"  # for a project whose own code is in one of those folders
USERS = "memories/users"


class _Places(NamedTuple):
    root: Path
    moved_state: Path | None = None  # by REFL_STATE_DIR
    opened_from: str | None = None  # the project in which a person's own store is being used
    database: str | None = None  # PostgreSQL's URL. It may hold a password, so never show it


class Layout(_Places):
    """Not a dataclass, whose import would be a sixth of the hook's time before a tool."""

    @classmethod
    def at(cls, root: Path, database: str | None = None) -> "Layout":
        root = root.expanduser().resolve()
        moved = os.environ.get("REFL_STATE_DIR")
        state = Path(moved).expanduser().resolve() if moved else None
        return cls(root, state, database=database or os.environ.get("REFL_DATABASE") or None)

    def __repr__(self) -> str:
        return f"Layout({self.root}{', with a database' if self.database else ''})"

    @cached_property
    def state(self) -> Path:
        """The inbox and all else that is local. Every work tree of a repository has the same."""
        return self.moved_state or work_trees.state_of(self.root)

    @cached_property
    def caches(self) -> Path:
        """For what follows the receipts, which differ from one work tree to the next."""
        if not self.moved_state:
            return self.root / work_trees.LOCAL
        name = work_trees.linked_name(self.root)
        return self.moved_state / "work-trees" / name if name else self.moved_state

    def all_caches(self) -> set[Path]:
        """`caches` of every work tree, and `state`, which has caches of its own."""
        if self.moved_state:
            return {self.state, *self.state.glob("work-trees/*")}
        return {self.state, *(copy / work_trees.LOCAL for copy in work_trees.copies_of(self.root))}

    def claim_state(self, store_id: str | None) -> None:
        """Make sure that `state` holds all of this store's local state, and no other store's."""
        if not self.moved_state:
            work_trees.gather(self.root, self.state)
            return
        # An exported REFL_STATE_DIR would otherwise mix every store's inbox and episodes.
        if not store_id or self.state == self.root / work_trees.LOCAL:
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
    return next(filter(None, map(store_in, (here, *here.parents))), None)


def store_in(folder: Path) -> Path | None:
    """The folder if it is a store, or at a project's top the subfolder that `init` offers."""
    if (folder / MARKER).is_file():
        return folder
    inner = folder / SUBFOLDER
    is_part = os.path.exists(folder / ".git") and not os.path.exists(inner / ".git")
    return inner if is_part and os.path.isfile(inner / MARKER) else None


def personal_store() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "refl/store"


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "refl"


def capture_file() -> Path:
    """Named here, so that a hook can look for it without loading the settings."""
    return config_folder() / "capture.json"


def live_sessions() -> Path:
    """What the hook keeps of running sessions. It is the person's own, so no project holds it."""
    return personal_store().with_name("live-sessions")


def is_personal(root: Path) -> bool:
    return root == _resolved_personal_store(*map(os.environ.get, ("XDG_DATA_HOME", "HOME")))


@cache
def _resolved_personal_store(*_variables: str | None) -> Path:
    """A listing asks for each change, and resolving a path takes longer than reading one."""
    return personal_store().resolve()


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
