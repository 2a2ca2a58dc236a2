"""Inside a project: the person's own store, and the team's."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from hosting import claude_transcript, event, files_with, over_mcp, wait_for_worker, write_hermes
from refl import Store
from refl.store.layout import personal_store
from support import SHIP_DOCS, git, said, texts, write_skill
from terminal import Terminal

LEAVE = "I'm on medical leave until January 15."
PNPM, PUSH = "We use pnpm, not npm.", "Never force-push to main."


@pytest.fixture
def team(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project)


def audiences(changes):
    return {each["text"]: each["audience"] for each in changes}


def learn(refl, tmp_path, *turns, **fields):
    (file := tmp_path / "s.json").write_text(json.dumps(said(*turns, **fields)))
    return refl("learn", file, "--json").json


def keep(refl, text, *options):
    (change,) = refl("remember", text, "--json", *options).json["staged"]
    refl("approve", change["id"])
    return change["id"]


def served(refl):
    return refl("hook", "claude-code", stdin=event("SessionStart")).out


def every_object(repository):
    listing = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(listing, cwd=repository, capture_output=True).stdout.lower()


def test_25_what_is_personal_is_learned_privately(team, refl, tmp_path):
    taste, aside = "Always keep your answers short.", "Never deploy while Maria is on vacation."
    staged = learn(refl, tmp_path, LEAVE, PUSH, taste, aside)["staged"]
    expected = {LEAVE: "private", PUSH: "shared", taste: "private", aside: "private"}
    assert audiences(staged) == audiences(refl("pending", "--json").json) == expected
    assert "[private]" in refl("pending").out and "[shared]" in refl("pending").out
    approved = refl("approve", "--all", "--json").json["approved"]
    assert {each["store"] for each in approved} == {str(team.root), str(personal_store())}
    assert len({each["commit"] for each in approved}) == 2
    assert LEAVE in served(refl) and PUSH in served(refl)
    assert audiences(refl("log", "--json").json) == expected
    assert files_with("medical", team.root) == [] and b"medical" not in every_object(team.root)
    assert learn(refl, tmp_path, LEAVE, PUSH, taste, aside)["staged"] == []


def test_25_through_the_hooks_and_mcp(team, refl, home):
    file = claude_transcript(home / "s.jsonl", LEAVE, "Noted.", PUSH, cwd=team.root)
    ended = event("SessionEnd", transcript_path=str(file))
    refl("hook", "claude-code", "--store", team.root, stdin=ended)
    wait_for_worker(team)

    async def job(call, client):
        await call("remember", text="Reviews wait until Monday.", quote="my son is in hospital")
        await call("remember", text=PNPM)
        return await call("search_sessions", query="medical leave")

    assert over_mcp(job, "--store", str(team.root))["hits"]
    assert sorted(texts(team.pending())) == [PUSH, PNPM]
    assert len(Store.open(personal_store()).pending()) == 2
    assert files_with("medical", team.root) == files_with("hospital", team.root) == []


def test_a_named_store_and_a_named_user_get_nothing_private(team, refl):
    keep(refl, LEAVE, "--private")
    assert LEAVE in refl("context").out and LEAVE in refl("recall", "medical").out
    for options in (["--store", team.root], ["--user", "bob"]):
        assert LEAVE not in refl("context", *options).out + refl("recall", "medical", *options).out
    found = over_mcp(lambda call, _: call("context", query="medical"), "--user", "bob")
    assert "medical" not in found and team.recall("medical") == []
    assert "stands alone" in refl("remember", PNPM, "--private", "--store", team.root, code=2).err


def test_an_id_is_enough_to_find_a_change(team, refl):
    (change,) = refl("remember", PNPM, "--private", "--json").json["staged"]
    assert PNPM in refl("diff", change["id"][:6]).out
    refl("reject", change["id"])
    refl("reopen", change["id"])
    (edited,) = refl("edit", change["id"], "--text", PUSH, "--json").json["staged"]
    refl("approve", edited["id"])
    assert PUSH in refl("blame", edited["id"]).out
    refl("rollback", "--id", edited["id"])
    assert PUSH not in served(refl) and team.log() == []


def test_all_and_groups_reach_only_what_was_staged_from_this_project(
    team, refl, tmp_path, monkeypatch
):
    git(tmp_path, "init", "other")
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path / "other")
        kept = keep(refl, "Use tabs.", "--session", "s1")
        refl("remember", "Use spaces in YAML.")
    keep(refl, PNPM, "--session", "s1")
    refl("remember", PUSH, "--private", "--session", "s1")
    assert "left 1 private change" in refl("approve", "--all").err
    assert audiences(refl("pending", "--json").json) == {"Use spaces in YAML.": "private"}
    assert "Use tabs." not in served(refl)
    undone = refl("rollback", "--session", "s1", "--json").json
    assert undone["change"] and undone["others"][0]["change"]
    in_force = refl("rollback", "--list", "--json").json
    assert [each["id"] for each in in_force if not each["reverts"]] == [kept]


def test_a_newcomer_leaves_no_trace_and_keeps_lessons_across_branches(
    project, refl, tmp_path, monkeypatch
):
    monkeypatch.chdir(project)
    refl("connect", "claude-code", "--yes")
    learn(refl, tmp_path, PUSH, cwd=str(project))
    refl("approve", "--all")
    assert git(project, "status", "--porcelain", "--ignored") == ""
    assert git(project, "rev-list", "--count", "--all") == "1"
    git(project, "worktree", "add", "-b", "next", tmp_path / "linked")
    monkeypatch.chdir(tmp_path / "linked")
    assert PUSH in served(refl)


def test_two_hooks_serve_an_entry_once(team, refl):
    keep(refl, PNPM, "--private")
    keep(refl, PUSH)
    prompt = event("UserPromptSubmit", prompt="force-push the pnpm change to main")
    own = ["hook", "claude-code", "--store", personal_store()]
    reply = refl(*own, stdin=prompt).out
    assert PNPM in reply and PUSH in reply
    refl("connect", "claude-code", "--yes")
    prompt = prompt.replace('"s1"', '"s2"')  # a session is served an entry once
    assert refl(*own, stdin=prompt).out == ""
    assert PNPM in refl("hook", "claude-code", "--store", team.root, stdin=prompt).out


def test_one_key_changes_the_audience(team, refl):
    refl("remember", PNPM)
    refl("remember", PUSH)
    terminal = Terminal("review")
    terminal.shows("shared", "[w]ho sees it")
    terminal.press("w", "Now for you alone", "private")
    terminal.press("a", "Approved")
    terminal.press("q")
    assert audiences(refl("log", "--json").json) == {PNPM: "private"}
    assert files_with("pnpm", team.root) == []
    (moved,) = refl("edit", team.pending()[0].id, "--audience", "private", "--json").json["staged"]
    (back,) = refl("edit", moved["id"], "--audience", "shared", "--json").json["staged"]
    assert [each.id for each in team.pending()] == [back["id"]]


def test_share_shows_the_quotes_and_can_leave_them_out(team, refl, tmp_path):
    first = keep(refl, PNPM, "--private", "--quote", "ugh, pnpm here")
    second = keep(refl, PUSH, "--private", "--quote", "it cost Ana a weekend")
    assert "ugh, pnpm here" in refl("share", first).out
    refl("share", second, "--no-quotes")
    refl("approve", "--all")
    assert files_with("weekend", team.root) == [] and files_with("ugh, pnpm", team.root)
    assert served(refl).count(PNPM) == refl("recall", "pnpm").out.count(PNPM) == 1
    assert "the team has it" in refl("share", first).out
    assert "no private entry" in refl("share", team.log()[0].id, code=2).err

    own = Store.open(personal_store())
    own.approve(own.propose(write_skill(tmp_path / "ship-docs")).staged[0].id)
    refl("share", "ship-docs")
    refl("approve", "--all")
    assert team.read_skill("ship-docs") == SHIP_DOCS and served(refl).count("[ship-docs]") == 1


def test_a_branch_gets_an_entry_once_and_as_a_rule(team, refl):
    id = keep(refl, "I prefer small pull requests.", "--private", "--type", "profile")
    assert "checked out" in refl("share", id, "--branch", "main", code=3).err
    (change,) = refl("share", id, "--branch", "rules", "--yes", "--json").json["staged"]
    assert change["entry"]["type"] == "playbook"
    assert f"rules has it as {change['id']}" in refl("share", id, "--branch", "rules", "--yes").out
    assert git(team.root, "rev-list", "--count", "main..rules") == "1"


def test_an_import_keeps_personal_memories_private(team, refl):
    write_hermes(LEAVE, name="USER.md")
    write_hermes(PNPM)
    staged = refl("import", "hermes", "--json").json["staged"]
    assert audiences(staged) == {LEAVE: "private", PNPM: "shared"}
    assert refl("import", "hermes", "--json").json["staged"] == []
    assert files_with("medical", team.root) == []


def test_a_purged_session_leaves_both_stores(team, refl, tmp_path):
    learn(refl, tmp_path, LEAVE, PUSH)
    refl("approve", "--all")
    assert len(refl("purge", "--session", "s1", "--yes", "--json").json["files"]) == 2
    assert files_with("medical", personal_store()) == files_with("force-push", team.root) == []


def test_doctor_points_out_personal_entries_in_a_projects_store(team, refl):
    keep(refl, PNPM)
    assert "may be personal" not in refl("doctor").out
    id = keep(refl, LEAVE)
    report = refl("doctor", code=1).out
    assert id in report and "--private" in report


def test_a_team_of_three_on_a_bare_remote(team, refl, tmp_path, home, monkeypatch):
    remote = tmp_path / "remote.git"
    git(tmp_path, "clone", "--bare", team.root, remote)
    private = {"ana": LEAVE, "bo": "I'm allergic to penicillin.", "cy": "I live in Reykjavik."}
    for name in (*private, "ci"):
        git(tmp_path, "clone", remote, name)
        (tmp_path / f"home-{name}").mkdir()
        (tmp_path / f"home-{name}/.gitconfig").write_text((home / ".gitconfig").read_text())

    @contextmanager
    def being(name):
        with monkeypatch.context() as patch:
            patch.setenv("HOME", str(tmp_path / f"home-{name}"))
            patch.chdir(tmp_path / name)
            yield tmp_path / name

    for name, text in private.items():
        with being(name) as clone:
            learn(refl, tmp_path, f"Remember that {text}", cwd=str(clone))
            refl("approve", "--all")
    with being("bo"):
        keep(refl, PUSH, "--private")
    with being("ana") as clone:
        ids = [keep(refl, text, "--private") for text in (PNPM, PUSH)]
        assert "--yes" in refl("share", *ids, "--branch", "rules", code=2).err
        pnpm, _ = refl("share", *ids, "--branch", "rules", "--yes", "--json").json["staged"]
        assert git(clone, "status", "--porcelain", "--branch") == "## main...origin/main"
        assert git(clone, "rev-list", "--count", "main..rules") == "1"
        git(clone, "push", "origin", "rules")
    with being("ci") as clone:
        git(clone, "fetch")
        git(clone, "switch", "rules")
        refl("verify", "--base", "origin/main")
        refl("scan")
        git(clone, "switch", "main")
        git(clone, "merge", "--squash", "rules")
        git(clone, "commit", "-m", "Add rules")
        git(clone, "push")
    for name, text in private.items():
        with being(name) as clone:
            git(clone, "pull")
            block = served(refl)
            assert block.count(PNPM) == block.count(PUSH) == 1
            assert [each for each in private.values() if each[4:] in block] == [text]
    with being("cy") as clone:
        refl("rollback", "--id", pnpm["id"])
        git(clone, "push")
    for name in private:
        with being(name) as clone:
            git(clone, "pull")
            assert PNPM not in served(refl) + refl("recall", "pnpm").out
            assert PUSH in served(refl)
    for word in (b"medical", b"penicillin", b"reykjavik"):
        assert word not in every_object(remote)


def test_a_personal_entry_on_its_way_to_the_team_has_a_warning(team, refl):
    def warnings(*words):
        return refl("remember", *words, "--json").json["staged"][0]["warnings"]

    assert "may be personal" in warnings(LEAVE)[0]
    assert not warnings(PNPM)
    assert not warnings("My daughter is ill.", "--private")
    assert not warnings("My son is ill.", "--user", "ana")
