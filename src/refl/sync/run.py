"""One sync of a store's connections."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from refl.errors import ReflError
from refl.notices import notify
from refl.propose.workspace import Workspace
from refl.recall.index import approved_entries
from refl.secrets import redact
from refl.store import failures, locks
from refl.sync import connection as records
from refl.sync import entries, queued
from refl.sync.arrivals import arrivals
from refl.sync.connection import Connection
from refl.sync.report import Synced
from refl.sync.served import Offer
from refl.sync.skills import SkillFolders
from refl.text import count

_MOST_NAMED = 5


@contextmanager
def sync_lock(workspace: Workspace) -> Iterator[list[Connection]]:
    """The store's connections, which no other process changes meanwhile."""
    with locks.holding(records.folder_for(workspace.root) / "lock", 60):
        workspace.ledger.sync()
        yield records.connections(workspace.root)


def sync(
    workspace: Workspace, connection: Connection, report: Synced, *, leaving: bool = False
) -> None:
    """With `leaving`, the host keeps only what came from itself. Call it inside `sync_lock`."""
    source, problems = connection.failure_source, list[str]()

    @contextmanager
    def step() -> Iterator[None]:
        """One file that cannot be written must not keep an undo from the others."""
        try:
            yield
        except (ReflError, OSError) as error:
            problems.append(redact(str(error)))
        records.save(workspace.root, connection)

    keep = _written_by_host(workspace, connection) if leaving else lambda *_: True
    report.hosts.append(connection.name)
    with arrivals(workspace, connection.host, connection.user, report) as inbox:
        with step():
            if connection.project and not Path(connection.project).is_dir():
                raise NotADirectoryError(f"{connection.project} is gone. Undo the connection.")
        if not problems:
            with step():
                queued.take_all(connection, inbox)
            with step():
                SkillFolders(connection, inbox, report, keep).sync()
            with step(), approved_entries(workspace.layout, workspace.ledger) as approved:
                offer = Offer(approved, workspace.root, connection, keep)
                for path, form in entries.files_of(connection):
                    lock = Path(f"{path}.lock") if form.needs_lock else None
                    with step(), locks.holding(lock) if lock else nullcontext():
                        entries.EntryFile(path, form, connection, inbox).sync(offer, report)
    failures.clear(workspace.layout, source)
    if problems:
        failures.note(workspace.layout, source, " ".join(problems))
        report.failures += [f"{source} failed: {problem}" for problem in problems]


def after_decision(workspace: Workspace) -> Synced:
    """The decision stands whatever happens here, so failures are told and not raised."""
    report = Synced()
    try:
        with sync_lock(workspace) as connections:
            for connection in connections:
                sync(workspace, connection, report)
    except (ReflError, OSError) as error:
        report.failures.append(f"The sync failed: {error}")
    for failure in report.failures:
        notify(f"{failure} Then run `refl sync`: until that, the agent has the old version.")
    for omission in (each for each in report.omissions if each.is_new):
        ids = [each.id for each in omission.entries]
        more = ", …; `refl sync` lists them" if len(ids) > _MOST_NAMED else ""
        notify(f"{omission} ({', '.join(ids[:_MOST_NAMED])}{more}).")
    if report.staged:
        notify(f"Staged {count(len(report.staged), 'change')} that an agent made in its own files.")
    return report


def _written_by_host(workspace: Workspace, connection: Connection) -> Callable[..., bool]:
    own = {name for state in connection.exports.values() for name in state.get("own", ())}
    written = set(workspace.ledger.linked("author", connection.host))
    return lambda id, place=None: id in own or id in written or place in own
