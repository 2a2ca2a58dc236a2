import os
import subprocess
import sys

import pytest

from hosting import claude_transcript, files_with, hermes_entries, write_hermes
from refl import BadInput, Store
from refl.store import journal, receipts
from suggesting import offer, suggestion
from support import SHIP_DOCS, git, said, snapshot, texts

SECRET = "Always bill the zanzibar account in euros."
OLD = "2020-01-01T00:00:00Z"


@pytest.fixture
def taught(store, keep):
    """Ana's lesson, approved, exported, indexed and archived, beside one that must stay."""
    store.connect("hermes", user="ana")
    keep("Use pnpm for the frontend.")
    transcript = said(SECRET, "What is the weather like?", user_id="ana")
    other = said("The build takes ten minutes.", session_id="s2")
    for message in transcript["messages"] + other["messages"]:
        message["timestamp"] = OLD
    store.record(other)
    (change,) = store.approve(*[each.id for each in store.learn(transcript).staged])
    store.curate()
    assert store.recall("zanzibar", user="ana", episodes=True)[-1].tier == "archive"
    assert "zanzibar" in str(hermes_entries() + hermes_entries("USER.md"))
    return change


@pytest.mark.parametrize("way", ["entry", "session", "user"])
def test_nothing_is_left_but_git_history(store, taught, home, refl, way):
    base = git(store.root, "rev-parse", "HEAD")
    named = {"entry": [taught.id], "session": ["--session", "s1"], "user": ["--user", "ana"]}[way]
    before = snapshot(store)
    assert "zanzibar" in refl("purge", *named, code=2).out and snapshot(store) == before
    assert "filter-repo" in refl("purge", *named, "--yes").out
    assert files_with("zanzibar", store.root, home) == []
    assert not store.recall("zanzibar", user="ana", episodes=True)
    assert bool(store.recall("weather", user="ana", episodes=True)) == (way == "entry")
    assert store.recall("pnpm") and store.recall("build minutes", episodes=True)
    report = store.verify(base=base)
    assert report.ok and [note.kind for note in report.notes] == ["purged"]
    assert not git(store.root, "status", "--porcelain") and not store.status().problems
    assert "(purged)" in refl("log").out and refl("show", taught.id).out
    assert "was purged" in refl("rollback", "--id", taught.id, code=2).err
    assert not store.sync().staged


def test_the_printed_command_clears_the_history(store, taught):
    store.rollback(taught.id)
    (command,) = store.purge(taught.id).commands
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, env=os.environ | {"PATH": path})
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"zanzibar" not in subprocess.check_output(dump, cwd=store.root).lower()
    assert store.verify().ok and store.recall("pnpm")


def test_every_version_and_every_mention_goes(store, keep):
    first = keep("The zanzibar API is on port 7010.")
    keep("The zanzibar API is on port 7444.", supersedes=first.id)
    store.reject(store.remember("The zanzibar API is on 1.", supersedes=first.id).staged[0].id)
    store.record(said("It told me: the zanzibar API is on port 7010.", session_id="echo"))
    store.purge(first.id)
    assert files_with("zanzibar", store.root) == [] and store.verify().ok


def test_a_group_rollback_keeps_its_other_half(store, keep):
    gone, stays = keep(SECRET, session="s1"), keep("Use pnpm.", session="s1")
    undo = store.rollback(session="s1").change
    store.purge(gone.id)
    assert files_with("zanzibar", store.root) == []
    store.rollback(undo.id)
    assert texts(store.recall("pnpm")) == [stays.text] and store.verify().ok


def test_a_pending_change_and_the_hosts_copy(store, home):
    store.connect("hermes")
    write_hermes(SECRET)
    (change,) = store.sync().staged
    edited = store.edit(change.id, SECRET + " Really.").staged[0]
    assert not store.purge(edited.id).commands
    assert files_with("zanzibar", store.root, home) == [] and not store.pending()


def test_a_skill_goes_whole_and_what_came_of_an_entry_is_named(store, keep):
    kept = keep(SECRET)
    store.approve(store.distill(kept.id, name="billing").staged[0].id)
    assert "skills/billing/SKILL.md" in store.purge(kept.id).remains[0]
    store.purge("billing")
    assert files_with("zanzibar", store.root) == [] and store.verify().ok


def test_a_sessions_edit_of_an_older_skill_stays_undoable(store, ship_docs, land):
    edit = land(SHIP_DOCS + "- More.\n", session="s9", quote="zanzibar says so")
    assert "ship-docs" in store.purge(session="s9").remains[0]
    assert files_with("zanzibar", store.root) == []
    store.rollback(edit.id)
    assert ship_docs.read_text() == SHIP_DOCS


def test_a_clone_drops_its_caches_after_a_pull(store, keep, tmp_path):
    kept = keep(SECRET)
    git(tmp_path, "clone", str(store.root), "clone")
    clone = Store.open(tmp_path / "clone")
    assert clone.recall("zanzibar")
    store.purge(kept.id)
    git(clone.root, "pull")
    assert not clone.status().problems and files_with("zanzibar", clone.root) == []


def test_a_purged_session_is_not_learned_from_its_host_again(store, home):
    claude_transcript(home / ".claude/projects/x/s1.jsonl", SECRET)
    assert store.learn(host="claude-code").staged
    store.purge(session="s1")
    assert not store.learn(host="claude-code").staged and files_with("zanzibar", store.root) == []


def test_an_interrupted_purge_is_finished(store, keep, monkeypatch):
    kept = keep(SECRET)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(journal.files, "remove", lambda *_: 1 / 0)
        store.purge(kept.id)
    assert store.verify().ok and not store.recall("zanzibar")
    assert files_with("zanzibar", store.root) == []


def test_a_false_purge_cannot_change_who_approved(store, keep):
    from dataclasses import replace

    kept = keep(SECRET)
    forged = replace(kept, purged=True, approval=kept.approval._replace(reviewer="someone"))
    for path, data in receipts.render(forged).items():
        (store.root / path).write_bytes(data)
    git(store.root, "commit", "-am", "Forge")
    assert [each.kind for each in store.verify(base="HEAD~").problems] == ["altered-receipt"]


@pytest.mark.parametrize("named", [{}, {"user": "nobody"}, {"session": "s7"}, {"target": "."}])
def test_nothing_or_everything_is_refused(store, keep, named):
    keep(SECRET)
    with pytest.raises(BadInput):
        store.purge(**named)


@pytest.mark.parametrize("way", ["id", "session", "user"])
def test_a_suggestion_is_purged(store, way):
    secret = suggestion(SECRET, user="ana")
    offer(store, secret, suggestion("Use tabs.", session="s2", user="bob"))
    named = {"id": {"target": secret.id}, "session": {"session": "s1"}, "user": {"user": "ana"}}
    assert store.purge(**named[way]).suggestions == [secret.id]
    assert files_with("zanzibar", store.root) == []
    assert texts(store.suggestions()) == ["Use tabs."]


def test_an_entrys_words_are_purged_from_suggestions(store, keep):
    offer(
        store,
        suggestion(f"From March on: {SECRET}", session="s2"),
        suggestion("Use tabs.", session="s3", before=f"Noted: {SECRET}"),
        suggestion("Use pnpm.", session="s4", before="I ran npm."),
        suggestion("Use pnpm.", session="s5", quote=f"Use pnpm. {SECRET}"),
    )
    store.purge(keep(SECRET).id)
    assert files_with("zanzibar", store.root) == []
    left = [(each.text, each.before) for each in store.suggestions()]
    assert left == [("Use pnpm.", "I ran npm."), ("Use tabs.", "")]


def test_purging_a_user_leaves_anothers_suggestion_from_the_same_session(store):
    store.record(said(SECRET, user_id="ana"))
    bobs = suggestion("Use tabs.", user="bob", before="I used spaces.")
    offer(store, suggestion(SECRET), bobs)
    store.purge(user="ana")
    assert store.suggestions() == [bobs]
