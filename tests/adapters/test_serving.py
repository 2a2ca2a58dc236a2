import os
import subprocess
import sys

import pytest

from entries import put
from hosting import event
from refl import Store
from refl.recall import usage
from refl.store.layout import Layout, live_sessions
from serving import Session

REGION = "Deploy to us-west-2."


def uses(store):
    return {key: use.times for key, use in usage.counts(Layout.at(store.root)).items()}


def test_49_an_entry_comes_once_until_a_compaction_and_a_listed_skill_is_no_use(
    store, keep, ship_docs
):
    entry, session = keep(REGION), Session()
    replies = [session.prompt(f"deploy and publish the docs, try {n}") for n in range(6)]
    assert REGION in replies[0] and "ship-docs" in replies[0]
    assert replies[1:] == [""] * 5
    assert uses(store) == {f"memory:{entry.id}": 1}
    after = session.start("compact") + session.prompt("deploy") + session.prompt("deploy")
    assert after.count(REGION) == 1
    store.context("publish the docs")
    assert "skill:ship-docs" not in uses(store)
    store.context(skills=["ship-docs"])
    assert uses(store)["skill:ship-docs"] == 1


def test_the_start_the_prompts_and_the_tools_share_one_record(store):
    put(store, "Run `make deploy` from the top.", pinned=True)
    session = Session()
    assert "make deploy" in session.start()
    assert session.prompt("make deploy") == session.run("make deploy") == ""
    assert "make deploy" in session.start("clear")


def test_a_resumed_session_gets_only_what_is_new(store, tmp_path):
    put(store, REGION, pinned=True)
    transcript = tmp_path / "s1.jsonl"
    session = Session(transcript_path=str(transcript))
    assert REGION in session.start()
    transcript.touch()
    put(store, "Answer in German.", pinned=True)
    resumed = session.start("resume")
    assert "German" in resumed and REGION not in resumed
    assert REGION in session.start("compact")


def test_sessions_and_subagents_each_get_their_own(store):
    put(store, "Run `make deploy` from the top.")
    agents = Session(), Session("s2"), Session(agent_id="a1"), Session(agent_id="a2")
    assert all("from the top" in each.run("make deploy") for each in agents)
    assert not any(each.run("make deploy") for each in agents)


def test_without_a_session_id_nothing_is_held_back(store):
    put(store, REGION)
    assert all(REGION in Session("").prompt("deploy") for _ in range(2))


def test_a_new_text_comes_at_the_next_prompt_and_so_does_its_undo(store, keep):
    entry, session = keep(REGION), Session()
    session.prompt("deploy")
    edit = keep("Deploy to eu-north-1.", supersedes=entry.id)
    told = session.prompt("write a poem")
    assert "## Changed" in told and "eu-north-1" in told and entry.id in told
    assert session.prompt("deploy") == ""
    store.rollback(edit.id, yes=True)
    assert session.prompt("deploy").count(REGION) == 1


def test_a_pin_alone_does_not_bring_an_entry_again(store, keep):
    entry, session = keep(REGION), Session()
    session.prompt("deploy")
    store.approve(store.pin(entry.id).staged[0].id)
    assert session.prompt("deploy") == ""


@pytest.mark.parametrize(
    ("between", "is_told"), [(None, True), ("compact", True), ("clear", False)]
)
def test_an_agent_hears_once_that_what_it_was_given_is_rolled_back(store, keep, between, is_told):
    entry, session, other = keep(REGION), Session(), Session("s2")
    session.prompt("deploy")
    store.rollback(entry.id, yes=True)
    told = (session.start(between) if between else "") + session.prompt("write a poem")
    assert ("Withdrawn" in told and entry.id in told) == is_told
    assert "us-west-2" not in told
    assert session.prompt("deploy") == other.prompt("deploy") == ""


def test_a_private_entry_is_withdrawn_too_but_not_when_it_is_shared(project, refl, monkeypatch):
    monkeypatch.chdir(project)
    Store.init(project)
    ids = []
    for text in (REGION, "Deploy after lunch."):
        ids.append(refl("remember", "--private", text, "--json").json["staged"][0]["id"])
    refl("approve", *ids)
    session = Session()
    assert all(id in session.prompt("deploy") for id in ids[:1])
    refl("approve", refl("share", ids[0], "--yes", "--json").json["staged"][0]["id"])
    refl("rollback", "--id", ids[1])
    withdrawn = session.prompt("write a poem")
    assert ids[1] in withdrawn and ids[0] not in withdrawn


def test_hooks_that_run_side_by_side_serve_a_lesson_once(store):
    put(store, "Files in migrations/ are append-only.")
    Session("warm").read("migrations/1.sql")
    command = [sys.executable, "-m", "refl", "hook", "claude-code"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    hooks = [subprocess.Popen(command, **pipes) for _ in range(4)]
    for n, hook in enumerate(hooks):
        given = {"file_path": f"migrations/{n}.sql"}
        hook.stdin.write(event("PreToolUse", tool_name="Read", tool_input=given))
        hook.stdin.close()
    assert sum("append-only" in hook.stdout.read() for hook in hooks) == 1
    assert [hook.wait() for hook in hooks] == [0] * 4


def test_the_record_holds_no_words_outlives_damage_and_is_cleaned_up(store, keep, ship_docs):
    keep(REGION)
    session = Session("../a session")
    session.prompt("deploy and publish the docs")
    (record,) = live_sessions().glob("*.served")
    assert not any(word in record.read_text() for word in ("west", "ship", "eploy", "session"))
    record.write_text('[1, "a')
    assert REGION in session.prompt("deploy")
    os.utime(record, (0, 0))
    Session("s2").start()
    assert not record.exists()


def test_a_record_that_cannot_be_kept_costs_no_lesson(store, caplog):
    put(store, REGION)
    live_sessions().parent.mkdir(parents=True, exist_ok=True)
    live_sessions().touch()
    assert REGION in Session().prompt("deploy")
    assert "served again" in caplog.text
