"""What concerns only the embedded back end's file of turns."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from entries import chat
from refl import BadInput, Failed
from refl.formats.transcripts.model import Transcript, Turn
from refl.recall import episodes
from refl.recall.embedded import episode_file
from refl.store.layout import Layout
from support import GITHUB_TOKEN, said

LONG_AGO = "2020-03-01T09:00:00Z"


def turns(store, query):
    return [(hit.session, hit.turn) for hit in store.recall(query, episodes=True)]


def test_no_secret_reaches_the_database(store):
    store.record(said(f"The deploy token is {GITHUB_TOKEN}."))
    stored = (store.root / ".refl/local" / episode_file.FILE).read_bytes().lower()
    assert GITHUB_TOKEN[4:].lower().encode() not in stored


def test_the_releases_file_keeps_its_vectors_and_then_takes_several_for_a_turn(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "data/store-format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    layout = Layout(tmp_path / "store", moved_state=tmp_path / "store/.refl/local")
    with closing(sqlite3.connect(layout.state / episode_file.FILE)) as db, db:
        db.execute("INSERT INTO vectors SELECT row, 'old', x'7f00' FROM turns")
        before = db.execute("SELECT * FROM vectors ORDER BY row").fetchall()
    with episode_file.connected(layout) as db:
        assert db.execute("SELECT * FROM vectors ORDER BY row").fetchall() == before != []
        db.execute("INSERT INTO vectors SELECT row, 'old/words', vector FROM vectors")


def test_migrations_run_once_and_a_newer_database_is_refused(store, monkeypatch):
    store.record(said("The kiln is cold."))
    with monkeypatch.context() as patch:
        later = (*episode_file._MIGRATIONS, "CREATE TABLE later (value)")
        patch.setattr(episode_file, "_MIGRATIONS", later)
        assert turns(store, "kiln") == turns(store, "kiln") == [("s1", "t1")]
    with pytest.raises(BadInput, match="newer refl"):
        turns(store, "kiln")


@pytest.mark.parametrize("part", ["file", "block"])
def test_damaged_episodes_are_reported_and_never_deleted(store, part):
    store.record(chat("Ana: The kiln is cold.", timestamp=LONG_AGO))
    store.curate()
    file = store.root / ".refl/local" / episode_file.FILE
    if part == "file":
        file.write_bytes(b"garbage" * 1000)
    else:
        with closing(sqlite3.connect(file)) as db:
            db.executescript("UPDATE blocks SET data = x'00'")
    with pytest.raises(Failed, match="Move it aside"):
        turns(store, "kiln")
    assert file.exists()
    assert store.recall("kiln") == []


def test_a_turn_that_was_indexed_with_other_terms_is_erased_whole(store):
    kept, gone = Turn("1", "user", "The kiln is cold."), Turn("2", "user", "A mauve zeppelin.")
    episodes.record(store._layout, Transcript("refl", "s", turns=[kept, gone]))
    with episode_file.connected(store._layout) as db:
        db.execute("UPDATE texts SET text = 'Mauve.' WHERE text = ?", (gone.text,))
    episodes.forget(store._layout, Transcript("refl", "s", turns=[gone]))
    assert b"zeppelin" not in (store._layout.state / episode_file.FILE).read_bytes()
    assert turns(store, "kiln") == [("s", "1")]
