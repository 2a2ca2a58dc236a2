"""A purge that is killed, and what a purge must reach or leave."""

import signal
import subprocess
import sys

import pytest

from hosting import files_with, hermes_entries
from refl import BadInput
from support import git, said, texts

SECRET = "Always bill the zanzibar account in euros."
DIE_IN = """
import os, signal, sys
from refl import Store
from refl.store import journal, purges

place = purges if sys.argv[1] == "drop_caches" else journal._Landing
setattr(place, sys.argv[1], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
getattr(Store.open("."), sys.argv[2])(sys.argv[3])
"""


def killed_in(*arguments):
    assert subprocess.run([sys.executable, "-c", DIE_IN, *arguments]).returncode == -signal.SIGKILL


@pytest.mark.parametrize("step", ["write_receipt", "commit_and_advance", "drop_caches"])
def test_30_a_killed_purge_is_finished_with_its_exports(store, keep, home, caplog, step):
    store.connect("hermes")
    kept = keep(SECRET)
    assert store.recall("zanzibar") and hermes_entries() == [SECRET]
    killed_in(step, "purge", kept.id)
    store.pending()
    assert files_with("zanzibar", store.root, home) == []
    assert ("filter-repo" in caplog.text) == (step != "drop_caches")
    assert store.verify().ok and not git(store.root, "status", "--porcelain")


def test_30_a_killed_rollback_reaches_the_exports_too(store, keep):
    store.connect("hermes")
    killed_in("update_index", "rollback", keep(SECRET).id)
    store.pending()
    assert SECRET not in hermes_entries()


@pytest.mark.parametrize("way", ["entry", "user", "part"])
def test_30_another_user_with_the_same_session_id_is_untouched(store, keep, way):
    shared = "The staging server restarts at noon."
    store.record(said(SECRET, "My cat is called Quokka.", user_id="ana"))
    store.record(said(SECRET, "I like tabs a lot.", shared, user_id="bob"))
    anas = keep(SECRET, user="ana", session="s1", quote=SECRET)
    bobs = [
        keep(SECRET, user="bob", session="s1", quote=SECRET),
        keep(shared, session="s1", quote=shared),
    ]
    store.remember("Use tabs.", user="bob", session="s1", quote="I like tabs a lot.")
    pending = store.pending()
    named = {
        "entry": {"target": anas.id},
        "user": {"user": "ana"},
        "part": {"user": "ana", "session": "s1"},
    }
    assert store.purge(**named[way]).receipts == [anas.id]
    assert store.pending() == pending
    assert [store.show(each.id).evidence for each in bobs] == [each.evidence for each in bobs]
    assert texts(store.recall("zanzibar", user="bob", episodes=True)).count(SECRET) == 2
    assert not store.recall("zanzibar", user="ana", episodes=True)
    assert bool(store.recall("quokka", user="ana", episodes=True)) == (way == "entry")


def test_30_a_session_of_several_users_is_pointed_out_and_can_be_narrowed(store, refl):
    store.record(said(SECRET, user_id="ana"))
    store.record(said("My cat is called Quokka.", user_id="ana", session_id="s2"))
    store.record(said("I like tabs.", user_id="bob"))
    assert "ana, bob. Add --user" in refl("purge", "--session", "s1", "--dry-run").out
    assert store.purge(session="s1", user="ana").turns == 1
    assert store.recall("quokka", user="ana", episodes=True)


@pytest.mark.parametrize("way", ["target", "session", "user"])
def test_30_another_branch_that_has_it_is_named(store, keep, way):
    git(store.root, "branch", "clean")
    kept = keep(SECRET, user="ana", session="s1")
    git(store.root, "branch", "feature/x")
    named = {way: {"target": kept.id, "session": "s1", "user": "ana"}[way]}
    git(store.root, "switch", "clean")
    with pytest.raises(BadInput, match="It is on feature/x, main"):
        store.purge(**named)
    git(store.root, "switch", "main")
    result = store.purge(**named)
    assert result.branches == ["feature/x"] and "feature/x" in result.remains[0]
    git(store.root, "switch", "feature/x")
    assert store.purge(**named).branches == []


def test_30_the_words_go_from_the_reasons_of_other_rejections(store, keep):
    kept = keep(SECRET, session="s1", quote="zanzibar pays us in euros")
    ids = [store.remember(f"Job {n} runs at night.").staged[0].id for n in range(3)]
    store.reject(ids[0], reason=f"We already have: {SECRET.lower()}")
    store.reject(ids[1], reason="She said that Zanzibar pays us in euros.")
    store.reject(ids[2], reason="Not true.")
    store.reopen(ids[1])
    assert sorted(store.purge(kept.id).quoting) == sorted(ids[:2])
    assert files_with("zanzibar", store.root) == []
    assert {c.id: c.rejection for c in store.rejected()} == {
        ids[0]: "(purged)",
        ids[2]: "Not true.",
    }
