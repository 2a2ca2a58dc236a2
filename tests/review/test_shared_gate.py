"""The gate on both back ends, with several deciding at once, and with kills and outages."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from threading import Barrier

import pytest

from kept import all_that_is_kept
from publishing import publish
from refl import Store
from refl.errors import Conflict, NotFound, ReflError, Unavailable, WrongState
from refl.learn.jobs import open_queue
from refl.propose.user_inbox import UserInbox
from refl.store import journal, locks
from refl.store.inbox import SHELVES, inbox_of
from refl.store.ledger import Ledger
from suggesting import offer, suggestion
from support import git, said, texts

STEPS = ["write_files", "write_receipt", "update_index", "commit_and_advance", "leave_inbox"]
DIE_AFTER_STEP = """
import os, signal, sys
from refl import Store
from refl.store import journal

def step(*arguments, real=getattr(journal._Landing, sys.argv[2])):
    real(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(journal._Landing, sys.argv[2], step)
Store.open(".").approve(sys.argv[1])
"""


def stage(store, text="Use pnpm.", user=None):
    return store.remember(text, user).staged[0]


def states_of(store, change):
    approved = ["approved" for each in store.log() if each.id == change.id]
    with closing(inbox_of(store._layout)) as inbox:
        return approved + [shelf for shelf in SHELVES if inbox.has(change.id, shelf)]


def is_sound(store):
    return store.verify().ok and git(store.root, "status", "--porcelain") == ""


def at_once(*jobs):
    """What each gave, or the error that it raised."""
    barrier = Barrier(len(jobs))

    def run(job):
        barrier.wait()
        try:
            return job()
        except ReflError as error:
            return error

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def test_from_a_proposal_to_its_purge(store, backend):
    first, second = stage(store, "Fly to zanzibar.", "ann"), stage(store, "Eats cloves.", "ann")
    others = stage(store, "Use pnpm.", "bo")
    (edited,) = store.edit(first.id, "Sail to zanzibar.").staged
    store.reject(second.id, reason="Cloves of zanzibar?")
    store.approve(edited.id)
    assert [states_of(store, each) for each in (first, second, edited)] == [
        ["replaced"],
        ["rejected"],
        ["approved"],
    ]
    assert texts(store.recall("zanzibar", user="ann")) == ["Sail to zanzibar."]
    assert "rejected earlier" in store.remember("Eats cloves.", "ann").skipped[0].reason
    store.rollback(edited.id)
    assert not store.recall("zanzibar", user="ann")
    store.approve(store.reopen(edited.id).staged[0].id)
    store.learn(said("Never mention zanzibar in a reply."), user="ann")
    offer(store, *(suggestion(f"Zanzibar is {what}.", user="ann") for what in ("warm", "far")))
    store.drop_suggestion(store.suggestions("ann")[0].id)
    assert store.recall("zanzibar", user="ann") and is_sound(store)

    store.purge(user="ann")
    kept = all_that_is_kept(store).lower()
    assert [word for word in ("zanzibar", "cloves", "users/ann") if word in kept] == []
    assert store.pending() == [others] and store.outcome(second.id).state == "purged"
    assert is_sound(store)
    with pytest.raises(NotFound):
        store.purge(user="ann")


def test_a_user_whose_session_still_waits_can_be_erased(store, backend):
    with open_queue(store._layout) as queue:
        publish(queue, said("I live in zanzibar.", user="ann"))
    assert store.purge(user="ann").jobs == 1
    assert "zanzibar" not in all_that_is_kept(store)


def test_only_what_was_read_is_approved_and_each_fails_alone(store, backend):
    fine, other, gone = (stage(store, f"Likes {each}.") for each in ("tea", "maps", "jazz"))
    store.edit(gone.id, "Likes rain.")
    shown = {fine.id: fine.sha256, other.id: fine.sha256, gone.id: gone.sha256, "0" * 12: ""}
    result = store.approve_each(list(shown), shown=shown)
    assert [each.id for each in result.approved] == [fine.id]
    assert list(map(type, result.failed.values())) == [Conflict, WrongState, NotFound]


def test_of_three_decisions_at_once_one_stands(store, backend):
    for thing in ("tea", "maps", "jazz"):
        change = stage(store, f"Likes {thing}.")
        results = at_once(
            lambda id=change.id: store.approve(id),
            lambda id=change.id: store.reject(id),
            lambda id=change.id, thing=thing: store.edit(id, f"Hates {thing}."),
        )
        lost = [isinstance(each, WrongState) for each in results]
        assert sum(lost) == 2
        assert states_of(store, change) == [["approved", "rejected", "replaced"][lost.index(False)]]
        assert store.changes(words=f"hates {thing}").total == (not lost[2])


def test_an_approval_wins_over_a_withdrawal_that_comes_too_late(store, backend, monkeypatch):
    change = stage(store)

    def update_index(landing, real=journal._Landing.update_index):
        with closing(inbox_of(store._layout)) as inbox:
            inbox.move(change.id, "replaced")
        return real(landing)

    monkeypatch.setattr(journal._Landing, "update_index", update_index)
    store.approve(change.id)
    assert states_of(store, change) == ["approved"]


def test_machines_that_share_no_kernel_lock_still_take_turns(store, on_postgres, monkeypatch):
    changes = [stage(store, f"Likes {each}.") for each in ("tea", "maps", "jazz", "rain")]
    monkeypatch.setattr(locks, "holding", lambda *_: nullcontext())
    results = at_once(*(lambda id=each.id: store.approve(id) for each in changes))
    assert [each[0].id for each in results] == [each.id for each in changes]
    assert is_sound(store) and not store.pending()


@pytest.mark.parametrize("step", STEPS)
def test_another_machine_finishes_a_killed_approval(store, on_postgres, monkeypatch, step):
    change = stage(store)
    killed = subprocess.run([sys.executable, "-c", DIE_AFTER_STEP, change.id, step])
    assert killed.returncode == -signal.SIGKILL
    monkeypatch.delenv("REFL_DATABASE")
    assert "interrupted" in [each.kind for each in Store.open(".").status().problems]
    monkeypatch.setenv("REFL_STATE_DIR", str(store.root.parent / "elsewhere"))
    other = Store.open(".", database=on_postgres)
    with pytest.raises(WrongState, match="already approved"):
        other.reject(change.id)
    assert states_of(other, change) == ["approved"] and is_sound(other)


@pytest.mark.parametrize(
    ("place", "step", "state"),
    [
        (journal.Batch, "write", "inbox"),
        (journal._Landing, "write_receipt", "approved"),
        (journal._Landing, "commit_and_advance", "approved"),
    ],
)
def test_an_outage_leaves_one_state(
    store, on_postgres, postgres_server, monkeypatch, place, step, state
):
    change, real = stage(store), getattr(place, step)

    def crashing(*arguments):
        postgres_server.stop("immediate")
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(place, step, crashing)
        store.approve(change.id)
    with pytest.raises(Unavailable):
        store.reject(change.id)
    postgres_server.start()
    assert states_of(store, change) == [state] and is_sound(store)


def test_a_ledger_that_is_open_during_a_purge_carries_on(store, backend, keep):
    gone = keep("Fly to zanzibar.", user="ann")
    with closing(Ledger(store._layout)) as ledger:
        store.purge(user="ann")
        kept = keep("Use pnpm.")
        assert ledger.state(gone.paths[0])
        ledger.sync()
        assert list(ledger.approved()) == kept.paths


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_a_lesson_that_is_decided_while_it_is_said_again_is_not_staged_twice(
    store, backend, monkeypatch, decision
):
    change, real = stage(store, "Likes tea.", "ann"), UserInbox.load_all

    def load_all(inbox, shelf="inbox"):
        if shelf == "inbox":
            getattr(store, decision)(change.id)
        return real(inbox, shelf)

    monkeypatch.setattr(UserInbox, "load_all", load_all)
    assert store.remember("Likes tea.", "ann").skipped[0].id == change.id
