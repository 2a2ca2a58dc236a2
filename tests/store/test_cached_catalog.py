"""The embedded inbox's files are the truth, whatever happens to the cache that finds them."""

import json
import shutil
from contextlib import closing

import pytest

from refl.propose import suggestions
from refl.store import purges
from refl.store.database import open_cache, record, recorded
from refl.store.inbox import Wanted, cached_catalog, inbox_of
from refl.store.inbox.embedded import CATALOG
from suggesting import offer, suggestion
from support import texts


@pytest.fixture
def state(store, monkeypatch):
    monkeypatch.setattr(cached_catalog, "_TRUSTED_SECONDS_A_FILE", 0)
    store.remember("Likes tea.", "ann")
    return store.root / ".refl/local"


def listed(store, state="pending"):
    return texts(store.changes(state, user="ann").changes)


def test_it_follows_what_another_program_does_to_the_files(store, state):
    (file,) = state.glob("inbox/*.json")
    (state / "rejected").mkdir()
    file.rename(state / "rejected" / file.name)
    assert (listed(store), listed(store, "rejected")) == ([], ["Likes tea."])
    shutil.rmtree(state / "rejected")
    assert store.count("rejected") == 0


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_one_is_rebuilt(store, state, kept):
    data = (state / CATALOG).read_bytes()
    (state / CATALOG).write_bytes(data[:kept] + b"x" * (len(data) - kept))
    store.remember("Likes maps.", "ann")
    assert listed(store) == ["Likes tea.", "Likes maps."]


def test_it_can_be_dropped_while_it_is_open(store, state):
    with closing(inbox_of(store._layout)) as inbox:
        (change,) = inbox.find(Wanted())
        purges.drop_caches(store._layout)
        store.remember("Likes maps.", "ann")
        inbox.move(change.id, "rejected")
        assert texts(inbox.find(Wanted())) == listed(store) == ["Likes maps."]


def test_refls_own_writes_do_not_make_it_list_the_folders(store, state, monkeypatch):
    monkeypatch.setattr(cached_catalog, "_TRUSTED_SECONDS_A_FILE", 3600)
    (change,) = store.changes().changes
    monkeypatch.delattr(cached_catalog.CachedCatalog, "_list")
    store.reject(store.edit(change.id, "Likes rain.").staged[0].id, reason="No.")
    store.approve(store.remember("Likes maps.", "ann").staged[0].id)
    assert (listed(store), listed(store, "rejected")) == ([], ["Likes rain."])


def test_an_older_releases_suggestions_move_to_their_users_lists(store, state):
    offer(store, *(suggestion(f"Likes {user}.", user=user) for user in ("ann", "bo")))
    kept = [each for f in state.glob("suggestions-by-user/*") for each in _open_in(f)]
    shutil.rmtree(state / "suggestions-by-user")
    (state / "suggestions.json").write_text(json.dumps({"format": 1, "open": kept, "closed": []}))
    assert texts(store.suggestions("ann")) == ["Likes ann."]
    store.drop_suggestion(store.suggestions("ann")[0].id)
    assert not offer(store.as_user("ann"), suggestion("Likes ann.", user="ann"))
    with store._workspace() as workspace:
        assert texts(suggestions.load(workspace).open.values()) == ["Likes bo."]
    assert not (state / "suggestions.json").exists()


def _open_in(file):
    return json.loads(file.read_text())["open"]


@pytest.mark.parametrize("is_writing", [False, True])
def test_a_cache_that_is_dropped_while_it_is_filled_starts_again(store, state, caplog, is_writing):
    tries = []

    def sync(db):
        db.execute("BEGIN")
        if is_writing:
            record(db, "begun", "yes")
        if not tries:
            purges.drop_caches(store._layout)
        tries.append(db)
        record(db, "tries", str(len(tries)))
        db.commit()

    open_cache(state / "index-test.sqlite", "", sync).close()
    with closing(open_cache(state / "index-test.sqlite", "", lambda _: None)) as db:
        assert recorded(db, "tries") == "2" and not caplog.text
