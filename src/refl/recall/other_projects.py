"""The entries that a view leaves out because they belong to other projects."""

import shlex
from collections import Counter

from refl.recall.index import ApprovedEntries
from refl.recall.query import View
from refl.recall.table import Among, scopes_of
from refl.store import project
from refl.text import count

_MOST_NAMED = 5


def left_out(entries: ApprovedEntries, view: View) -> Counter[str]:
    """How many there are of each project."""
    if view.projects is None:
        return Counter()
    rows = entries.of_projects(Among(scopes_of(view.user)))
    return Counter(row.project for row in rows if row.project and row.project not in view.projects)


def explained(counts: Counter[str], view: View) -> str:
    names = [f"{name} ({number})" for name, number in counts.most_common(_MOST_NAMED)]
    names += ["…"] if len(counts) > _MOST_NAMED else []
    told = (
        f"Not served in this project: {count(counts.total(), 'entry', 'entries')} of "
        f"{', '.join(names)}. `refl recall --project DIR` searches as from another project."
    )
    if project.belongs_to_project(view.store_root):
        init = shlex.join(["refl", "init", str(view.store_root), "--known-as", "NAME"])
        told += f" If this project had such a name, run `{init}`."
    return told
