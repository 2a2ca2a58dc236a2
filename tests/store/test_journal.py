"""Approval under crashes and concurrency."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import filelock
import pytest

from refl import Failed, Store
from refl.store import journal, receipts
from refl.store.change import Approval, now
from refl.store.files import sha256
from refl.store.layout import Layout
from support import SHIP_DOCS, git, snapshot

# Kills the process just before its n-th write: a rename, a deletion or a run of git.
DIE_AT = """
import os, signal, sys
from refl import Store
from refl.store import journal

store, left = Store.open("."), int(sys.argv[2])

def count(event, arguments):
    global left
    writes = event in ("os.rename", "os.remove") and str(store.root) in str(arguments[0])
    if (writes and os.path.lexists(arguments[0])) or event == "subprocess.Popen":
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

def write(*arguments, real=journal.Batch.write):
    journal.Batch.write = real
    sys.addaudithook(count)
    return real(*arguments)

journal.Batch.write = write
store.approve(*sys.argv[1].split())
"""
DIE_BEFORE_STEP = """
import os, signal, sys
from refl import Store
from refl.store import journal

setattr(journal._Landing, sys.argv[2], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
Store.open(".").approve(sys.argv[1])
"""
STEPS = ["write_files", "write_receipt", "update_index", "commit_and_advance", "leave_inbox"]


def crash(script, change, point, *more):
    ids = " ".join(each.id for each in (change, *more))
    code = subprocess.run([sys.executable, "-c", script, ids, str(point)]).returncode
    assert code in (0, -signal.SIGKILL)
    return code != 0


def commits(store):
    return int(git(store.root, "rev-list", "--count", "HEAD"))


def test_a_kill_at_every_write_is_recovered_by_the_next_command(store, land, propose):
    land(files={"old-0.txt": "old"})
    for point in range(100):
        text, before = f"{SHIP_DOCS}- Pitfall {point}.\n", commits(store)
        change = propose(text, {f"old-{point + 1}.txt": "old"})
        killed = crash(DIE_AT, change, point)
        if store.pending():  # killed before the journal was written, so nothing has happened
            assert commits(store) == before
            assert store.verify().ok
            store.approve(change.id)
        assert (store.root / "skills/ship-docs/SKILL.md").read_text() == text
        assert commits(store) == before + 1
        assert git(store.root, "status", "--porcelain") == ""
        assert store.verify().ok
        if not killed:
            break
    assert 15 < point < 99


def test_a_kill_at_every_write_of_a_batch_loses_nothing(
    store, land, propose, tmp_path, monkeypatch
):
    land()
    first = land(f"{SHIP_DOCS}- Pitfall 1.\n")
    second = propose(f"{SHIP_DOCS}- Pitfall 3.\n")
    undo = store.rollback(first.id).change
    (first,) = store.reopen(first.id).staged  # `second` builds on it
    batch, before = [store.remember("Use pnpm.").staged[0], first, second], commits(store)
    for point in range(100):
        copy = Store.open(shutil.copytree(store.root, tmp_path / f"copy-{point}"))
        monkeypatch.chdir(copy.root)
        killed = crash(DIE_AT, batch[0], point, *batch[1:])
        waiting = {each.id for each in copy.pending()}
        assert commits(copy) == before + (len(waiting) < 3)
        assert copy.verify().ok and git(copy.root, "status", "--porcelain") == ""
        copy.approve(*(each.id for each in batch if each.id in waiting))
        assert [each.id for each in copy.log(4)][::-1] == [each.id for each in (undo, *batch)]
        assert copy.read_skill("ship-docs").endswith("Pitfall 3.\n")
        if not killed:
            break
    assert 20 < point < 99


def test_a_journal_that_the_release_left_is_finished(store):
    (change,) = store.remember("Use pnpm.").staged
    approval = Approval("Tester", "python", now(), {change.paths[0]: []})
    rendered = receipts.render(replace(change, approval=approval))
    record = {"format": 1, "branch": "refs/heads/main", "id": change.id}
    record["files"] = {path: data.decode() for path, data in rendered.items()}
    (store.root / f".git/refl/journal-{sha256(b'.')[:12]}.json").write_text(json.dumps(record))
    half_written = (store.root / change.paths[0]).with_name(".refl-tmp")
    half_written.parent.mkdir(parents=True)
    half_written.write_text("Use")
    assert [each.id for each in store.log()] == [change.id] and not store.pending()
    assert store.verify().ok and git(store.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("step", STEPS)
def test_the_users_own_commit_after_a_crash_loses_nothing(store, refl, step):
    (change,) = store.remember("Use pnpm.").staged
    assert crash(DIE_BEFORE_STEP, change, step)
    (store.root / "notes.txt").write_text("mine")
    git(store.root, "add", "notes.txt")
    git(store.root, "commit", "-m", "Notes")

    result = refl("pending", "--json")
    assert result.json == []
    assert f"Finished the interrupted approval of {change.id}" in result.err
    assert {change.paths[0], "notes.txt"} <= set(git(store.root, "ls-files").split())
    assert git(store.root, "status", "--porcelain") == ""
    assert store.verify().ok


def test_recovery_keeps_a_hand_edit_made_after_the_crash(store, propose, ship_docs):
    change = propose(SHIP_DOCS + "- Reviewed.\n")
    assert crash(DIE_BEFORE_STEP, change, "write_files")
    ship_docs.write_text(SHIP_DOCS + "- By hand.\n")
    assert [problem.kind for problem in store.verify().problems] == ["modified"]
    assert "By hand" in ship_docs.read_text()
    assert git(store.root, "show", "HEAD:skills/ship-docs/SKILL.md").endswith("- Reviewed.")


def test_recovery_waits_for_the_branch_that_it_began_on(store, refl):
    (change,) = store.remember("Use pnpm.").staged
    assert crash(DIE_BEFORE_STEP, change, "write_files")
    git(store.root, "switch", "-c", "other")
    assert "git switch main" in refl("status").err
    git(store.root, "switch", "main")
    assert [each.id for each in store.log()] == [change.id]


def test_a_failing_git_is_reported_and_finished_later(store, refl):
    (change,) = store.remember("Use pnpm.").staged
    hook = store.root / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert "next refl command" in refl("approve", change.id, code=4).err
    hook.unlink()
    assert store.verify().ok
    assert store.recall("pnpm")[0].id == change.id


def test_a_leftover_index_lock_alters_nothing(store, refl):
    (change,) = store.remember("Use pnpm.").staged
    before = snapshot(store)
    (store.root / ".git/index.lock").touch()
    assert "index.lock" in refl("approve", change.id, code=3).err
    assert snapshot(store) == before


def test_approvers_at_once_each_land_once(store):
    ids = [store.remember(f"Fact {number}.").staged[0].id for number in range(4)]
    command = [sys.executable, "-m", "refl", "approve"]
    processes = [subprocess.Popen([*command, id]) for id in [*ids, ids[0]]]
    assert sorted(process.wait() for process in processes) == [0, 0, 0, 0, 2]
    assert sorted(change.id for change in store.log()) == sorted(ids)
    assert commits(store) == 5
    assert store.verify().ok


def test_the_lock_excludes_an_older_refl_and_is_excluded_by_it(store, monkeypatch):
    """Older versions take it with filelock."""
    layout, older = Layout.at(store.root), filelock.FileLock(store.root / ".git/refl/lock")
    with journal.locked(layout), pytest.raises(filelock.Timeout):
        older.acquire(timeout=0)
    monkeypatch.setattr(journal, "_LOCK_SECONDS", 0)
    with older, pytest.raises(Failed, match="Another refl command"), journal.locked(layout):
        pass
