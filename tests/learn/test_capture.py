import asyncio
import json
import os
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from fake_servers import completion
from refl import Agent, BadInput
from refl.adapters import background, worker
from refl.adapters.openai_agents import Session
from refl.learn.offer import Offers
from refl.store import capture, locks
from refl.store.capture import Pause
from refl.store.layout import Layout, capture_file
from sessions import assistant, write
from support import git, said, texts, user

FIRST, SECOND = "Never force-push to main.", "Always pin the base image."
PRIVATE = "Never book meetings during my zanzibar treatment."
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def at(minutes):
    return (NOON + timedelta(minutes=minutes)).isoformat()


def choose(method, *args):
    with capture.changing() as chosen:
        getattr(chosen, method)(*args)


def is_kept(home):
    """In any file of refl's. The hosts' own transcripts do not count."""
    roots = home.parent / "store", home / ".local", home / ".config"
    found = (file for root in roots for file in root.rglob("*") if file.is_file())
    return any(b"zanzibar" in file.read_bytes() for file in found)


@pytest.fixture
def session(home):
    def session(name, *turns, cwd=None, **more):
        file = home / f".claude/projects/app/{name}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as out:
            for turn in turns:
                record = {"type": "user", "sessionId": name, "cwd": cwd and str(cwd)}
                out.write(json.dumps(record | {"message": user(turn)} | more) + "\n")
        return file

    return session


@pytest.fixture
def past_pause():
    """From noon, for ten minutes."""
    with capture.changing() as chosen:
        chosen.pauses.append(Pause(NOON, NOON + timedelta(minutes=10)))


def test_a_project_is_left_out_wherever_it_is_checked_out(store, project, session, tmp_path, home):
    git(project, "remote", "add", "origin", "git@host.invalid:team/app.git")
    git(project, "worktree", "add", tmp_path / "gone")
    choose("exclude", capture.of_project(str(project)))
    shutil.rmtree(tmp_path / "gone")
    git(project, "worktree", "add", tmp_path / "tree")
    git(tmp_path, "clone", project, "clone")
    git(tmp_path / "clone", "remote", "set-url", "origin", "https://host.invalid/team/app")
    git(tmp_path / "clone", "init", "vendored")
    for n, folder in enumerate(("project", "gone", "tree", "clone/deleted", "clone/vendored")):
        session(f"s{n}", PRIVATE, cwd=tmp_path / folder)
    session("other", FIRST, cwd=tmp_path / "project-2")
    result = store.learn(host="claude-code")
    assert texts(result.staged) == [FIRST]
    assert [(each.name, each.sessions) for each in result.left_out] == [
        ("host.invalid/team/app", 5)
    ]
    assert store.record(said(PRIVATE, cwd="/far", repository="ssh://host.invalid/team/app")) == 0
    assert not is_kept(home) and git(project, "status", "--porcelain", "--ignored") == ""


def test_a_later_work_tree_stays_out_after_it_is_deleted(store, project, session, tmp_path):
    choose("exclude", capture.of_project(str(project)))
    git(project, "worktree", "add", tmp_path / "tree")
    file = session("a", PRIVATE, cwd=tmp_path / "tree")
    assert store.learn(file).left_out
    git(project, "worktree", "remove", tmp_path / "tree")
    assert store.learn(host="claude-code").left_out


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("~/clients", "clients/a/b", "clients-2"),
        ("~/clients/", "clients", "work"),
        ("~/clients/**", "clients", "work/clients"),
        ("~/clients/*-nda", "clients/a-nda/src", "clients/a"),
        ("**/secret", "a/b/secret/c", "a/secrets"),
        ("~/[old]", "[old]/a", "new"),
        ("~/link", "real/a", "other"),
        ("~/real", "link/a", "other"),
    ],
)
def test_a_folder_pattern(home, pattern, inside, outside):
    (home / "real").mkdir()
    (home / "link").symlink_to(home / "real")
    chosen = capture.Capture([capture.of_folders(pattern)])
    assert chosen.exclusion_of("s", home / inside) and not chosen.exclusion_of("s", home / outside)


def test_a_session_is_left_out_with_its_subagents_until_it_is_included(store, session, refl):
    file = session("a", FIRST)
    refl("capture", "exclude", "--session", file)
    assert store.record(said(PRIVATE, session_id="a:helper")) == 0
    assert "`refl capture include --session a`" in refl("learn", file).out
    assert store.learn(host="claude-code").left_out
    assert store.learn(host="claude-code").files == []  # not opened again for nothing
    refl("capture", "include", "--session", "a")
    assert texts(store.learn(host="claude-code").staged) == [FIRST]


def test_what_names_no_folder_is_placed_by_its_file_or_here(store, project, monkeypatch, caplog):
    choose("exclude", capture.of_project(str(project)))
    assert store.learn(write([said(PRIVATE)], project / "s.jsonl")).left_out
    assert store.record(said(FIRST)) == 1
    monkeypatch.chdir(project)
    assert store.record(said(PRIVATE)) == 0 and "is excluded" in caplog.text


def test_no_model_and_no_estimate_sees_what_is_left_out(store, session, endpoint, past_pause):
    files = [session("a", PRIVATE, timestamp=at(20)), session("b", PRIVATE, timestamp=at(5))]
    choose("exclude", capture.of_session("a"))
    assert not Offers(store.settings())._amounts(files)
    model, requests = endpoint(completion("{}"))
    store.configure("model_reads", "windows")
    assert len(store.learn(host="claude-code", model=model).left_out) == 2 and not requests


def test_what_was_said_in_a_pause_is_never_read(store, home, past_pause):
    messages = [
        user(FIRST, timestamp=at(-1)),
        user(PRIVATE),  # between its neighbours, so perhaps in the pause
        user(PRIVATE + " Really.", timestamp=at(9)),
        assistant("Noted, about zanzibar.", timestamp=at(11)),
        user(SECOND, timestamp=at(12)),
        {"role": "system", "content": "Summary: zanzibar.", "timestamp": at(13)},
        user("Go on."),
    ]
    result = store.learn({"session_id": "s1", "messages": messages})
    assert sorted(texts(result.staged)) == [SECOND, FIRST] and not is_kept(home)
    assert [(each.kind, each.turns) for each in result.left_out] == [("pause", 4)]


@pytest.mark.parametrize("stamp", ["2026-03-01", "1 March 2026", "2026-03-01 12:05:00", 1772366700])
def test_a_vague_time_counts_if_it_can_be_in_a_pause(store, past_pause, stamp):
    assert store.record({"messages": [user(PRIVATE, timestamp=stamp)]}) == 0
    assert store.record({"messages": [user(FIRST, timestamp="2026-03-05")]}) == 1


def test_a_file_without_times_is_left_out_if_it_changed_soon_after_a_pause(store, past_pause, refl):
    file = write([said(FIRST)], "../s.jsonl")
    assert texts(store.learn(file, dry_run=True).would_stage) == [FIRST]
    os.utime(file, (0, NOON.timestamp() + 7200))
    assert "`refl learn - < FILE`" in refl("learn", file).out and not store.pending()
    assert FIRST in refl("learn", "-", "--dry-run", stdin=file.read_text()).out
    os.utime(file, (0, NOON.timestamp() - 1))
    assert texts(store.learn(file).staged) == [FIRST]


def test_data_without_times_stays_out_if_it_came_in_a_pause(store, home):
    choose("pause")
    assert store.record(said(PRIVATE)) == 0
    choose("resume")
    assert texts(store.learn(said(FIRST, PRIVATE)).staged) == [FIRST] and not is_kept(home)


def test_a_request_to_forget_holds_in_a_pause(store, past_pause, home):
    messages = [user(PRIVATE, timestamp=at(-1)), user("Don't remember that.", timestamp=at(1))]
    store.learn({"messages": messages})
    assert not is_kept(home)


def test_the_worker_waits_for_the_end_of_a_pause(store, session, home, monkeypatch):
    monkeypatch.setattr(worker, "_limit", lambda _: None)
    layout = Layout.at(store.root)

    def work():
        worker.work(layout, locks.try_lock(background.lock_file(layout)))
        return texts(store.pending()), len(background.jobs(layout))

    session("a", FIRST, timestamp=at(0))
    choose("pause")
    background.queue(layout, session("a", PRIVATE, timestamp=time.time()), None)
    assert work() == ([], 1)
    choose("resume")
    choose("exclude", capture.of_session("b"))
    background.queue(layout, session("b", PRIVATE, timestamp=at(0)), None)
    assert work() == ([FIRST], 0) and not is_kept(home)


def test_a_chat_goes_on_in_a_pause_and_keeps_nothing_of_it(store, home, endpoint):
    model, requests = endpoint(completion("Fine."))

    async def talk():
        async with Agent(store, model=model) as agent:
            choose("pause")
            await agent.ask(PRIVATE)
            choose("resume")
            await agent.ask(FIRST)

    asyncio.run(talk())
    assert "zanzibar" in str(requests[-1].body)
    assert texts(store.pending()) == [FIRST] and not is_kept(home)


def test_an_sdk_session_holds_a_pause_in_memory_only(store, home):
    async def talk():
        session = Session(store, "s1")
        await session.add_items([user(FIRST)])
        choose("pause")
        await session.add_items([user(PRIVATE)])
        choose("resume")
        await session.add_items([user(SECOND)])
        assert await session.get_items(2) == [user(PRIVATE), user(SECOND)]
        assert await Session(store, "s1").get_items() == [user(FIRST), user(SECOND)]
        assert len((await session.learn()).staged) == 2 and not is_kept(home)
        popped = [(await session.pop_item())["content"] for _ in range(3)]
        assert popped == [SECOND, PRIVATE, FIRST]

    asyncio.run(talk())


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "excluded": [{}], "pauses": []}'])
def test_damaged_choices_stop_capture(store, text):
    write(text, capture_file())
    with pytest.raises(BadInput, match="damaged"):
        store.record(said(FIRST))
    assert [each.kind for each in store.status().problems] == ["damaged-capture"]


def test_the_command_needs_no_store(project, refl, home, monkeypatch):
    monkeypatch.chdir(project)
    assert "Nothing is left out" in refl("capture").out
    (excluded,) = refl("capture", "exclude", "--json").json["excluded"]
    refl("capture", "exclude", "--folder", project.parent)
    assert "still left out" in refl("capture", "include", excluded["name"]).out
    assert "include --folder" in refl("capture", "include", code=2).err
    assert "--folder" in refl("capture", "exclude", home, code=2).err
    assert "Quote" in refl("capture", "exclude", "--folder", "a", "b", code=2).err
    assert not (home / ".local/share/refl/store").exists()


def test_status_says_what_is_left_out_and_excluding_points_to_purge(store, project, refl):
    store.record(said(FIRST, cwd=str(project)))
    assert "refl purge --session s1" in refl("capture", "exclude", project).out
    refl("capture", "pause")
    assert all(each in refl("status").out for each in ("paused since", "local/project-"))
    listed = refl("status", "--json").json["capture"]
    assert listed["paused_since"] and listed["excluded"][0]["kind"] == "project"
    assert refl("capture", "resume", "--json").json["paused_since"] is None
