"""One local state for all of a repository's work trees."""

from contextlib import closing

import pytest

from refl import Store
from refl.recall import events, tally, usage
from refl.recall.history import History
from refl.store import purges, work_trees
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from support import git, said, texts

PORT, REGION = "The staging port is 7010.", "We deploy to the region eu-west-1."


@pytest.fixture
def linked(store, tmp_path):
    git(store.root, "worktree", "add", str(tmp_path / "linked"), "-b", "side")
    return tmp_path / "linked"


def test_34_a_change_outlives_the_work_tree_that_staged_it(store, linked):
    (change,) = Store.open(linked).remember(PORT).staged
    git(store.root, "worktree", "remove", str(linked))
    store.approve(change.id)
    assert texts(store.recall("port")) == [PORT] and store.verify().ok


def test_34_the_main_work_tree_may_be_on_a_branch_without_the_store(project, tmp_path):
    git(project, "worktree", "add", str(tmp_path / "one"), "-b", "one")
    Store.init(tmp_path / "one/agent").remember(PORT)
    git(project, "worktree", "remove", str(tmp_path / "one"))
    assert not git(project, "status", "--porcelain")
    git(project, "merge", "one")
    assert texts(Store.open(project / "agent").pending()) == [PORT]


@pytest.mark.parametrize("option", ["--bare", "--separate-git-dir=kept.git"])
def test_34_a_repository_that_is_bare_or_kept_apart_has_one_inbox(store, tmp_path, option):
    git(tmp_path, "clone", option, str(store.root), "clone")
    git(tmp_path / "clone", "worktree", "add", "../one")
    Store.open(tmp_path / "one").remember(PORT)
    git(tmp_path / "clone", "worktree", "remove", "../one")
    git(tmp_path / "clone", "worktree", "add", "../two")
    for name in ("two",) if option == "--bare" else ("two", "clone"):
        assert texts(Store.open(tmp_path / name).pending()) == [PORT]


def test_34_each_work_tree_is_served_its_own_branch(store, linked):
    side = Store.open(linked)
    side.approve(store.remember(PORT).staged[0].id)
    store.approve(side.remember(REGION).staged[0].id)
    for _ in range(2):
        assert texts(side.recall("port region")) == [PORT]
        assert texts(store.recall("port region")) == [REGION]


def test_34_what_an_older_refl_left_in_a_work_tree_is_merged(store, linked):
    layout = Layout(linked, linked / work_trees.LOCAL)
    older, notes = Store(layout), Layout.at(store.root)
    store.learn(said("Never use npm, always use pnpm.", session_id="main"))
    older.learn(said("Always indent with tabs.", session_id="side", cwd=str(linked)))
    older.reject(rejected := older.remember(REGION).staged[0].id)
    History(layout, "chat", "alice").add([{"content": "hello"}])
    usage.note(layout, ["skill:a"] * 2, 5)
    usage.note(notes, ["skill:a"], 9)
    tally.note(layout, "stopped", ["a"], "side")
    (layout.state / "purged-sessions.json").write_text('{"a": 1}')

    opened = Store.open(store.root)
    git(store.root, "worktree", "remove", str(linked))
    assert len(opened.pending()) == 2 and opened.outcome(rejected).state == "rejected"
    hits = opened.recall("pnpm tabs", episodes=True)
    assert {hit.session: bool(hit.project) for hit in hits} == {"main": False, "side": True}
    assert History(notes, "chat", "alice").items(None)[0][1] == {"content": "hello"}
    assert usage.counts(notes)["skill:a"] == (3, 9)
    assert [each.id for each in events.of(notes) if each.what == "stopped"] == ["a"]
    assert "a" in (notes.state / "purged-sessions.json").read_text()
    assert not any((notes.state / work_trees.GATHERED).iterdir())


def test_34_an_agent_confined_to_its_work_tree_can_propose(store, linked, monkeypatch, caplog):
    with monkeypatch.context() as confined:
        can_write = work_trees._can_write
        confined.setattr(work_trees, "_can_write", lambda f: linked in f.parents and can_write(f))
        Store.open(linked).remember(PORT)
    assert "keeps its own inbox for now" in caplog.text
    assert texts(store.pending()) == [PORT]


@pytest.mark.parametrize("is_moved", [False, True])
def test_34_work_trees_in_use_at_once_keep_their_own_caches(
    store, linked, tmp_path, monkeypatch, is_moved
):
    if is_moved:
        monkeypatch.setenv("REFL_STATE_DIR", str(tmp_path / "state"))
    side = Store.open(linked)
    (change,) = side.approve(side.remember(PORT).staged[0].id)
    layouts = Layout.at(linked), Layout.at(store.root)
    with closing(Ledger(layouts[0])) as there, closing(Ledger(layouts[1])) as here:
        assert change.id in there and change.id not in here
    purges.drop_caches(layouts[1])
    assert not any(file.stat().st_size for file in layouts[0].caches.glob("ledger-*"))
