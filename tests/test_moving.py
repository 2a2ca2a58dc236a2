"""`refl migrate`, and what is said when a store's state is in two places."""

import os
from itertools import takewhile
from unittest.mock import patch

import pytest

from kept import all_that_is_kept
from postgres import PASSWORD, query
from refl import Store
from refl.doctor import examine
from refl.errors import BadInput
from refl.store.inbox.embedded import EmbeddedInbox
from suggesting import offer, suggestion
from support import said


@pytest.fixture
def used(store, keep):
    """An embedded store with some of everything."""
    keep("Deploy from zanzibar.", user="ann")
    store.learn(said("Never mention zanzibar in a reply."), user="ann")
    store.reject(store.remember("Fly to zanzibar.", "ann").staged[0].id, reason="It is far.")
    store.edit(store.remember("Sail to zanzibar.", "ann").staged[0].id, "Row to zanzibar.")
    store.purge(store.remember("Use yarn for this.").staged[0].id)
    store.remember("Use pnpm.")
    offer(store, suggestion("Zanzibar is warm.", user="ann"), suggestion("Use tabs.", session="s2"))
    return store


def seen_in(store):
    turns = store.recall("zanzibar", user="ann", episodes=True)
    lists = store.pending(), store.rejected(), store.log(), store.sessions()
    return *lists, {each.id for each in store.suggestions()}, {each.id for each in turns}


def test_everything_moves_and_no_copy_stays(used, database, refl, tmp_path, monkeypatch):
    before, state = seen_in(used), used.root / ".refl/local"
    out = refl("migrate", "--database", database).out
    assert "3 pending changes\n  1 rejected change\n" in out and PASSWORD not in out
    assert not any(refl("migrate", "--database", database, "--json").json["moved"].values())
    left = [file for file in state.rglob("*") if file.is_file()]
    assert not [file for file in left if b"zanzibar" in file.read_bytes()]
    monkeypatch.setenv("REFL_STATE_DIR", str(tmp_path / "elsewhere"))
    moved = Store.open(used.root, database=database)
    assert seen_in(moved) == before
    assert PASSWORD not in all_that_is_kept(moved)
    moved.purge(user="ann")
    kept = all_that_is_kept(moved)
    assert "zanzibar" not in kept.lower() and "Use pnpm." in kept and moved.verify().ok


def test_what_is_decided_between_two_tries_stands(used, database, monkeypatch):
    store = Store.open(used.root, database=database)
    first, second, third = used.pending()

    def remove(self, *ids, real=EmbeddedInbox.remove):
        if any(map(self.has, ids)):
            raise KeyboardInterrupt
        real(self, *ids)

    with monkeypatch.context() as broken, pytest.raises(KeyboardInterrupt):
        broken.setattr(EmbeddedInbox, "remove", remove)
        store.migrate()
    store.approve(first.id), store.reject(second.id)
    assert store.migrate()["pending changes"] == 0
    assert store.pending() == [third] and store.count("rejected") == 2


def test_a_damaged_file_is_named_and_keeps_a_purge_from_passing(used, database, refl):
    damaged = used.root / ".refl/local/inbox/0123456789ab.json"
    damaged.write_text("{zanzibar")
    assert str(damaged) in refl("migrate", "--database", database, code=2).err
    store = Store.open(used.root, database=database)
    assert store.count() == 3
    with pytest.raises(BadInput, match=r"Nothing was erased.*refl migrate"):
        store.purge(user="ann")


def test_commands_say_when_they_see_only_part_of_the_state(store, database, refl):
    store.remember("Use pnpm.", "ann")
    with_it = {"REFL_DATABASE": database}

    def problems(env=()):
        with patch.dict(os.environ, env):
            checks = takewhile(
                lambda each: each.name in ("git", "store", "database", "jobs"), examine()
            )
            return " ".join(each.message for each in checks)

    assert all(words in problems(env=with_it) for words in ("not in use yet", "refl migrate"))
    assert not refl("pending").err  # `doctor` only looked
    assert all("refl migrate" in refl(each, env=with_it).err for each in ("status", "pending"))
    refl("migrate", env=with_it)
    assert not refl("pending", env=with_it).err
    told = [refl("pending").err, refl("status").err, problems()]
    told.append(refl("purge", "--user", "ann", "--yes", code=2).err)
    assert all("Set REFL_DATABASE" in each and PASSWORD not in each for each in told)
    query(database, "UPDATE versions SET version = 99 WHERE part = 'inbox'")
    assert "newer refl" in problems(env=with_it)


def test_a_second_empty_database_is_noticed(store, database, postgres_server, caplog):
    Store.open(store.root, database=database).remember("Use pnpm.")
    with postgres_server.database() as other:
        assert not Store.open(store.root, database=other).pending()
    assert "is empty, and has nothing of" in caplog.text


def test_without_a_database_there_is_nowhere_to_move_to(store, refl):
    assert "--database" in refl("migrate", code=2).err


def test_doctor_tells_of_an_outage_and_goes_on(store, on_postgres, postgres_server):
    with postgres_server.down():
        checks = {each.name: each for each in examine()}
    assert checks["database"].status == "problem" and checks["budget"].status == "ok"
    assert "not available" in checks["database"].message and PASSWORD not in repr(checks)
