"""The two stores that are in view inside a project: the person's own, and the project's."""

import os
from pathlib import Path
from typing import NamedTuple

from refl.store import project
from refl.store.layout import MARKER, Layout, is_personal, named_or_nearest_store, personal_store


class Together(NamedTuple):
    own: Layout  # it is made when something is first written to it
    team: Layout | None
    folder: Path  # where the person or the agent is working
    projects: list[str]  # the names of that folder's repository

    @property
    def has_own(self) -> bool:
        return (self.own.root / MARKER).is_file()

    @property
    def existing(self) -> list[Layout]:
        """The team's first."""
        return [each for each in (self.team, self.own if self.has_own else None) if each]


def around(folder: Path) -> Together | None:
    """None outside a project, and in a store that stands alone."""
    names, nearest = project.names_of(folder), named_or_nearest_store(folder)
    if not names or (nearest and not _is_of(nearest, names)):
        return None
    return _together(nearest, folder, names)


def for_person(named: str | None) -> Together | None:
    """A store that is named stands alone, so that scripts keep working."""
    return None if named or os.environ.get("REFL_STORE") else around(Path.cwd())


def for_agent(root: Path | None, folder: Path) -> Together | None:
    """An agent's installed command names a store, `root`, and gets the other one with it."""
    if root is None or is_personal(root.resolve()):
        return around(folder)
    if not project.belongs_to_project(root):
        return None
    return _together(root, folder, project.names_of(folder) or project.names_of(root))


def _is_of(store: Path, names: list[str]) -> bool:
    return not set(project.served_by(store) or ()).isdisjoint(names)


def _together(team: Path | None, folder: Path, names: list[str]) -> Together:
    own = Layout.at(personal_store())
    if team:  # $REFL_STATE_DIR and $REFL_DATABASE are then the team's
        own = own._replace(moved_state=None, database=None)
    own = own._replace(opened_from=names[0])
    return Together(own, Layout.at(team) if team else None, folder, names)
