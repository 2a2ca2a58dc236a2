"""Moving a store's local state into its database, and noticing what has not been moved."""

from refl.errors import BadInput
from refl.learn import moving as learning
from refl.learn import shared_state
from refl.learn.jobs import postgres as jobs
from refl.learn.locks import learn_lock
from refl.notices import notify
from refl.propose import moving as proposals
from refl.propose.workspace import Workspace
from refl.recall import moving as turns
from refl.recall.postgres import counts, entry_tables, episode_tables
from refl.store import journal, postgres, purges, suggestion_lists
from refl.store.inbox import in_postgres
from refl.store.layout import Layout

_PARTS = in_postgres, suggestion_lists, episode_tables, counts, entry_tables, jobs, shared_state
SCHEMAS = [part.SCHEMA for part in _PARTS]  # but for vectors, which only an embedder needs


def move(workspace: Workspace) -> dict[str, int]:
    """Make the tables, move what is local into them, and say how much of each kind was new there.

    Each part deletes its files once the database has them, or a purge would leave their words.
    """
    layout = workspace.layout
    if not layout.database:
        raise BadInput("No database is named", "Give --database URL, or set REFL_DATABASE.")
    with postgres.connection(layout, *SCHEMAS):
        had_state = bool(unmoved(layout))
    with (
        Workspace(layout._replace(database=None)) as local,
        learn_lock(local),
        learn_lock(workspace),
        journal.locked(layout),
    ):
        workspace.ledger.sync()
        moved = proposals.move(workspace) | turns.move(layout) | learning.move(layout)
        if had_state:
            purges.drop_caches(layout)
    return moved


def unmoved(layout: Layout) -> BadInput | None:
    """What is wrong if the store has a database, and local files that are not read beside it."""
    if not layout.database or not any(
        part.unmoved(layout) for part in (proposals, turns, learning)
    ):
        return None
    return BadInput(
        f"{layout.state} has changes, turns or counts that are not in the database",
        "Move them with `refl migrate --database URL`.",
    )


def warn_of_unmoved(layout: Layout) -> None:
    if error := unmoved(layout):
        notify(str(error))
