import tarfile
import time
from pathlib import Path

import pytest

from entries import chat, commit
from postgres import everything_in
from refl import Store
from refl.recall import counts, episodes, events, moving, tally, usage
from refl.recall.counts import ApprovalNote
from refl.recall.history import History
from support import git, said

LONG_AGO = "2020-03-01T09:00:00Z"
NOTE = ApprovalNote("0123456789ab", "f" * 64, None, [3])


def contents(layout):
    """Without the rows, which each back end numbers by itself."""
    with episodes.opened(layout) as kept:
        turns = [
            (turn._replace(row=0, block=turn.block is not None, length=0), text)
            for session in kept.sessions()
            for turn, text in kept.read(kept.turns_of(session))
        ]
        items = sorted((each.part, each.json) for each in kept.items())
    notes = counts.of(layout).approval_notes(NOTE.change)
    return turns, items, usage.counts(layout), sorted(events.of(layout)), notes


def test_the_releases_stored_data_moves_whole(tmp_path, database):
    with tarfile.open(Path(__file__).parents[1] / "data/store-format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    git(tmp_path / "store", "init")
    commit(store := Store.open(tmp_path / "store"))
    before, layout = contents(store._layout), store._layout._replace(database=database)
    turns, _, uses, *_ = before
    assert any(turn.block for turn, _ in turns) and uses and moving.unmoved(layout)
    assert moving.move(layout)["turns"] == len(turns)
    assert contents(layout) == before and not moving.unmoved(layout)
    assert not any(moving.move(layout).values()) and contents(layout) == before


@pytest.mark.parametrize("files_deleted", range(4))
def test_an_interrupted_move_counts_nothing_twice(store, database, monkeypatch, files_deleted):
    source, layout = store._layout, store._layout._replace(database=database)
    store.record(chat("Ana: The kiln is cold.", "tool: 20 C", timestamp=LONG_AGO, user_id="ana"))
    store.curate()
    store.record(said("The kiln is warm."))
    History(source, "s1", "ana").add(["a", "b", "b"])
    usage.note(source, ["memory:a", "memory:a"])
    tally.note(source, "stopped", ["a"], "s1", time.time(), user="ana")
    counts.of(source).note_approvals([NOTE])
    before, deleted, delete = contents(source), [], moving._delete

    def interrupting(*given):
        if len(deleted) == files_deleted:
            raise KeyboardInterrupt
        deleted.append(delete(*given))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(moving, "_delete", interrupting)
        moving.move(layout)
    assert moving.unmoved(layout)
    moving.move(layout)
    assert contents(layout) == before and not moving.unmoved(layout)
    assert "cold" in everything_in(database)  # as a term, since the text is in the archive
