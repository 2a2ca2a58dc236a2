"""Recall and context from the index in a service's memory."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entries import chat, commit, put, repository
from refl import Store
from refl.api.searcher import Asker, Searcher
from refl.recall import bitsets, usage
from refl.recall.table import Indexed
from refl.recall.warm import counting, shelves, users
from refl.recall.warm.shelf import Shelf
from service import in_thread, ok
from support import git, texts

SHOP = "example.invalid/acme/shop"


@pytest.fixture
def searcher(store, monkeypatch):
    monkeypatch.setattr(shelves, "_SECONDS_UNCHECKED", 3600)  # so that only a commit is seen
    searcher = Searcher(store._layout._replace(moved_state=store.root.with_name("state")))
    yield searcher
    searcher.finish_counting()


def test_the_answers_are_the_command_lines(backend, store, land, tmp_path):
    land()
    for number in range(150):
        user = [None, "ana", "Bo b"][number % 3]
        put(store, f"Deploy service {number} after billing step {number % 7}.", user=user)
    put(store, "Use pnpm, never npm.", type="playbook", pinned=True)
    put(store, "Use pnpm workspaces in the shop.", project=SHOP)
    put(store, "Use pnpm 6 elsewhere.", project="example.invalid/acme/other")
    put(store, "Used pnpm until 2001.", expires="2001-01-01")
    put(store, "Ana likes pnpm and its configuration.", user="ana", type="profile")
    store.record(chat("Ana: I moved to pnpm.", user_id="ana"))
    places = {None: store.root, f"git@{SHOP.replace('/', ':', 1)}.git": tmp_path / "shop"}
    places[f"{SHOP.upper()}/"] = tmp_path / "shop"
    repository(tmp_path / "shop", f"https://{SHOP}")

    def short(hits):
        return [hit | {"score": round(hit["score"], 2)} for hit in hits]

    with in_thread(store) as served:
        agent = served.agent()
        for user in (None, "ana", "Bo b", "new"):
            for project, folder in places.items():
                asking = {"user": user, "project": project}
                for query in ("pnpm", "config", "deploy billing", "docs", "nothing alike", ""):
                    hits = store.recall(query, user=user, project=folder)
                    answer = ok(agent.post("/v1/recall", json={"query": query} | asking))
                    assert short(answer) == short(hit.to_json() for hit in hits)
                for query in (None, "billing step 3"):
                    block = store.context_block(query, user, 500, project=folder)
                    body = {"query": query, "budget": 500} | asking
                    assert ok(agent.post("/v1/context", json=body)) == block.to_json()
        body = {"query": "moved", "user": "ana", "episodes": True}
        assert [hit["reviewed"] for hit in ok(agent.post("/v1/recall", json=body))] == [False]
        assert (
            "ship-docs" in ok(agent.post("/v1/context", json={"skills": ["ship-docs"]}))["included"]
        )
        assert agent.post("/v1/context", json={"skills": ["absent"]}).status_code == 422


@pytest.mark.parametrize("user", [None, "ana"])
def test_the_next_search_follows_each_commit(backend, store, keep, searcher, user):
    def served():
        found = sorted(texts(searcher.recall(Asker(user), "use")))
        assert sorted(texts(searcher.recall_at_once(Asker(user), "use"))) == found
        return found

    assert served() == []
    pnpm = keep("Use pnpm.", user=user)
    assert searcher.recall_at_once(Asker(user), "use") is None
    assert served() == ["Use pnpm."]
    put(store, "Use tabs.", user=user)
    commit(store)
    git(store.root, "pack-refs", "--all")
    assert served() == ["Use pnpm.", "Use tabs."]
    keep("Use yarn.", user=user, supersedes=pnpm.id)
    git(store.root, "pack-refs", "--all")
    assert served() == ["Use tabs.", "Use yarn."]
    git(store.root, "checkout", "HEAD^")
    assert served() == ["Use pnpm.", "Use tabs."]
    git(store.root, "switch", "main")
    store.rollback(keep("Use ruff.", user=user).id)
    assert served() == ["Use tabs.", "Use yarn."]
    store.purge(pnpm.id)
    assert served() == ["Use tabs."]


@pytest.fixture
def slow_rebuild(searcher, monkeypatch):
    """As in a large store. Once `hold` is called, loading waits for `finish`."""
    monkeypatch.setattr(shelves, "_SLOW_TO_REBUILD", 1)
    may_go, load = threading.Event(), searcher._shelves._load

    def hold(then=load):
        def waiting(scope):
            assert may_go.wait(60)
            return then(scope)

        monkeypatch.setattr(searcher._shelves, "_load", waiting)

    def finish():
        may_go.set()
        with searcher._shelves._rebuilding:
            pass

    yield hold, finish
    finish()


def test_searches_go_on_while_an_erasure_rebuilds_the_index(
    backend, store, keep, searcher, slow_rebuild
):
    def likes(user):
        found = sorted(texts(searcher.recall(Asker(user), "likes")))
        block = searcher.context(Asker(user), "likes")
        assert len(block.included) == len(found)
        return found

    hold, finish = slow_rebuild
    keep("Likes tea.", user="ana")
    keep("Likes coffee.", user="bo")
    undone = keep("Likes jazz.", user="bo")
    searcher.prepare()
    hold()
    store.purge(user="ana")
    store.rollback(undone.id)
    keep("Likes rain.", user="bo")
    assert (likes("ana"), likes("bo")) == ([], ["Likes coffee."])
    finish()
    assert (likes("ana"), likes("bo")) == ([], ["Likes coffee.", "Likes rain."])
    assert searcher.recall_at_once(Asker("bo"), "likes")


def test_a_rebuild_that_fails_is_reported_by_the_next_search(store, keep, searcher, slow_rebuild):
    def fail(scope):
        raise OSError("No space left on device")

    hold, finish = slow_rebuild
    keep("Likes tea.", user="ana")
    keep("Likes coffee.", user="bo")
    searcher.prepare()
    hold(then=fail)
    store.purge(user="ana")
    assert searcher.recall(Asker("bo"), "likes")
    finish()
    with pytest.raises(OSError, match="No space"):
        searcher.recall(Asker("bo"), "likes")


def test_a_warm_search_opens_no_database_and_starts_no_program(
    backend, store, searcher, monkeypatch
):
    put(store, "Keep src/app.py short.", user="ana")
    searcher.recall(Asker("ana"), "short")
    searcher.finish_counting()
    with monkeypatch.context() as patch:
        for name in ("sqlite3.connect", "subprocess.Popen", "refl.store.postgres.connection"):
            patch.delattr(name)
        patch.setattr(searcher._counting, "_add", lambda note: None)
        assert len(searcher.recall_at_once(Asker("ana"), "short")) == 1
        assert len(searcher.context_at_once(Asker("ana"), "short").included) == 1


def test_nobodys_first_search_waits(backend, store, keep, searcher):
    keep("Likes coffee.", user="ana")
    searcher.prepare()
    keep("Likes tea.", user="bo")
    searcher.prepare()
    found = [texts(searcher.recall_at_once(Asker(user), "likes")) for user in ("ana", "bo", "new")]
    assert found == [["Likes coffee."], ["Likes tea."], []]


@pytest.mark.parametrize("everyone", ["abc", "abcdefghi"])
def test_only_recent_users_are_held(store, keep, searcher, monkeypatch, everyone):
    monkeypatch.setattr(users, "MOST_ROWS", 8)
    for user in everyone:
        put(store, f"Likes tea {user * 2}.", user=user)
    for user in "abac":
        assert texts(searcher.recall(Asker(user), "tea")) == [f"Likes tea {user * 2}."]
    assert [bool(searcher.recall_at_once(Asker(u), "tea")) for u in "abc"] == [True, False, True]
    for user in "ab":
        keep("Drinks tea at noon.", user=user)
    assert [len(searcher.recall(Asker(user), "tea")) for user in "abc"] == [2, 2, 1]


@pytest.mark.parametrize("fault", ["edit", "longer", "pipe", "gone"])
def test_a_file_that_changed_is_not_served(store, searcher, fault):
    file = store.root / put(store, "Use pnpm.").paths[0]
    assert searcher.recall(Asker(), "pnpm")
    text = file.read_text()
    file.unlink()
    if fault == "pipe":
        os.mkfifo(file)
    elif fault != "gone":
        file.write_text(text + "Or not." if fault == "longer" else text.replace("Use", "Ban"))
    assert searcher.recall_at_once(Asker(), "pnpm") == []


def test_what_no_commit_shows_is_seen_soon(backend, store, searcher, monkeypatch):
    monkeypatch.setattr(shelves, "_SECONDS_UNCHECKED", 0)
    assert searcher.recall(Asker(), "pnpm") == []
    put(store, "Use pnpm.")
    assert texts(searcher.recall(Asker(), "pnpm")) == ["Use pnpm."]


def test_own_entries_can_be_searched_alone(backend, store, searcher):
    put(store, "We drink tea.")
    put(store, "Likes tea.", user="ana")
    for user, own in (("ana", ["Likes tea."]), (None, [])):
        assert texts(searcher.recall(Asker(user, shared=False), "tea")) == own


def test_a_projects_store_has_doubts(project):
    store = Store.init(project)
    store.approve(store.remember("Keep app.py short.").staged[0].id)
    git(project, "mv", "app.py", "main.py")
    git(project, "commit", "-m", "Rename")
    searcher = Searcher(store._layout)
    assert "main.py" in searcher.recall(Asker(), "short")[0].doubt
    searcher.finish_counting()


def test_what_is_served_is_counted(backend, store, keep):
    change = keep("Use pnpm.")
    with in_thread(store) as served:
        agent = served.agent()
        for route in ("recall", "context"):
            for asking in ({"session": "s1"}, {"session": route}, {"user": "ana"}):
                ok(agent.post(f"/v1/{route}", json={"query": "pnpm"} | asking))
    assert [each.served for each in store.report().lessons] == [4]
    assert usage.counts(store._layout)[f"memory:{change.id}"].times == 6


def test_a_busy_service_counts_in_another_process(backend, store, keep, monkeypatch):
    change, searcher = keep("Use pnpm."), Searcher(store._layout)
    monkeypatch.setattr(counting, "_BUSY", 1)
    monkeypatch.setattr(counting, "_count", lambda _, notes: notes and pytest.fail("Counted here"))
    for user in ("ana", "ana", "Zoë\n"):
        searcher.recall(Asker(user), "pnpm")
    searcher.finish_counting()
    assert [each.served for each in store.report().lessons] == [2]
    assert usage.counts(store._layout)[f"memory:{change.id}"].times == 3


def test_other_routes_answer_while_the_index_is_rebuilt(store, keep, monkeypatch):
    entered, release, load = threading.Event(), threading.Event(), shelves.Shelves._load

    def slowly(*args):
        entered.set()
        release.wait(60)
        return load(*args)

    keep("Use pnpm.")
    monkeypatch.setattr(shelves.Shelves, "_load", slowly)
    with in_thread(store) as served, ThreadPoolExecutor(50) as pool:
        agent, reviewer = served.agent(), served.reviewer()
        waiting = [pool.submit(agent.post, "/v1/recall", json={"query": "pnpm"}) for _ in range(50)]
        entered.wait(60)
        try:
            assert ok(reviewer.get("/v1/changes")) == []
        finally:
            release.set()
        assert all(len(ok(each.result())) == 1 for each in waiting)


def test_what_git_has_not_changed_is_served_while_the_database_is_down(
    on_postgres, postgres_server, store, keep, monkeypatch
):
    monkeypatch.setattr(shelves, "_SECONDS_UNCHECKED", 0)
    keep("Use pnpm.")
    with in_thread(store) as served:
        agent = served.agent()

        def status(user):
            return agent.post("/v1/recall", json={"query": "pnpm", "user": user}).status_code

        assert status("ana") == 200
        with postgres_server.down():
            assert (status("ana"), status("bo")) == (200, 200)
            put(store, "Use tabs.")
            assert status("ana") == 503
        assert status("ana") == 200


def test_an_approval_at_a_terminal_is_in_the_next_answer(backend, store, monkeypatch):
    monkeypatch.setattr(shelves, "_SECONDS_UNCHECKED", 3600)
    with in_thread(store) as served:
        agent, id = served.agent(), store.remember("Use pnpm.").staged[0].id
        assert ok(agent.post("/v1/recall", json={"query": "pnpm"})) == []
        subprocess.run([sys.executable, "-m", "refl", "approve", id], check=True)
        assert len(ok(agent.post("/v1/recall", json={"query": "pnpm"}))) == 1


@given(st.lists(st.dictionaries(st.integers(0, 5), st.none() | st.text("ab ", max_size=6))))
def test_a_shelf_that_was_changed_equals_a_new_one(steps):
    numbers = count()

    def row(name, title):
        blank = Indexed._make([""] * len(Indexed._fields))
        return blank._replace(row=next(numbers), path=str(name), title=title)

    # Enough rows for the others' terms to be kept as lists.
    shelf, present = Shelf().with_rows(row(f"other {n}", "c") for n in range(600)), {}
    for step in steps:
        before = shelf, shelf.having("a")
        new = [row(name, title) for name, title in step.items() if title is not None]
        shelf, present = shelf.with_rows(new, list(map(str, step))), present | step
        assert before[0].having("a") == before[1]
    for find, fits in ((shelf.having, str.__eq__), (shelf.starting, str.startswith)):
        found = {shelf.rows[place].path for place in bitsets.members(find("a"))}
        words = {str(name): (title or "").split() for name, title in present.items()}
        assert found == {name for name in words if any(fits(each, "a") for each in words[name])}
