"""Disks, permissions and damage. Bubblewrap gives a real full disk and a real read-only one."""

import os
import subprocess
import sys

import pytest

from support import git, needs_bubblewrap, said, snapshot, texts

FULL_DISK = """
import os, sqlite3
from refl import ReflError, Store

store, failures = Store.init("/tmp/small/store"), 0
store.approve(store.remember("First.").staged[0].id)
for free in range(0, 120_000, 8192):
    text = f"Service {free} is slow."
    id = store.remember(text).staged[0].id
    space = os.statvfs("/tmp/small")
    with open("/tmp/small/filler", "wb") as filler:
        filler.write(bytes(max(space.f_bavail * space.f_frsize - free, 0)))
    for job in (lambda: store.approve(id), lambda: store.remember(f"Lost {free}?")):
        try:
            job()
        except (ReflError, OSError, sqlite3.Error) as error:
            failures += 1
    os.remove("/tmp/small/filler")
    if id in [change.id for change in store.pending()]:
        store.approve(id)
    assert store.verify().ok and not store.status().problems, (free, store.verify().problems)
    assert store.recall(str(free))[0].text == text
assert failures > 5, failures
"""


def mounted(*mounts, run, env=None):
    command = ["bwrap", "--dev-bind", "/", "/", *map(str, mounts), sys.executable, *run]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))


@needs_bubblewrap
def test_a_full_disk_at_each_step(tmp_path):
    small = tmp_path / "small"
    small.mkdir()
    script = FULL_DISK.replace("/tmp/small", str(small))
    done = mounted("--size", 6 << 20, "--tmpfs", small, run=["-c", script])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("has_caches", [True, False])
@needs_bubblewrap
def test_a_read_only_store(store, keep, tmp_path, has_caches):
    keep("Use pnpm.")
    change = store.remember("Lint first.").staged[0]
    for cache in () if has_caches else list(store.root.glob(".refl/local/*.sqlite")):
        cache.unlink()
    before = snapshot(store)

    def refl(*args, code=0, **env):
        done = mounted("--ro-bind", store.root, store.root, run=["-m", "refl", *args], env=env)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    for command in (["recall", "pnpm"], ["log"], ["context"], ["status"]):
        assert "pnpm" in refl(*command)
    assert change.id in refl("pending") and "all match" in refl("verify")
    assert "REFL_STATE_DIR" in refl("remember", "More.", code=4)
    assert "Read-only" in refl("approve", change.id, code=4)
    assert "Staged 1" in refl("remember", "More.", REFL_STATE_DIR=str(tmp_path / "state"))
    assert snapshot(store) == before


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_leftover_git_lock_is_named(store, refl, lock):
    change, file = store.remember("Use pnpm.").staged[0], store.root / ".git" / lock
    file.touch()
    before = snapshot(store)
    assert str(file) in refl("approve", change.id, code=3).err and snapshot(store) == before
    file.unlink()
    store.approve(change.id)
    assert store.verify().ok


def test_a_damaged_git_index(store, keep, refl):
    keep("Use pnpm.")
    change = store.remember("Lint first.").staged[0]
    (store.root / ".git/index").write_bytes(b"DIRC" + bytes(100))
    assert "git reset" in refl("approve", change.id, code=4).err
    assert store.recall("pnpm")
    (store.root / ".git/index").unlink()
    git(store.root, "reset")
    assert store.verify().ok and len(store.log()) == 2 and not git(store.root, "status", "-s")


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_damaged_caches_are_rebuilt(store, keep, refl, kept):
    keep("Use pnpm.")
    store.learn(said("Never push to main."))
    for command in (["recall", "pnpm"], ["log"], ["remember", "Use pnpm."], ["pending"]):
        store.recall("pnpm")
        for pattern in ("index-*", "ledger-*", "learn-*.sqlite"):
            for file in store.root.glob(f".refl/local/{pattern}"):
                data = file.read_bytes()
                file.write_bytes(data[:kept] + b"\xff" * (len(data) - kept))
        assert "pnpm" in refl(*command).out or command == ["pending"]
    assert store.learn(said("Always lint before a commit.")).staged


def test_a_damaged_episode_database_stops_only_what_needs_it(store, keep, refl, tmp_path):
    store.record(said("The build is slow."))
    file = store.root / ".refl/local/episodes.sqlite"
    file.write_bytes(damaged := b"x" * 5000)
    keep("Use pnpm.")
    assert texts(store.recall("pnpm")) == ["Use pnpm."] and store.verify().ok
    assert "Move it aside" in refl("recall", "build", "--episodes", code=4).err
    assert "Move it aside" in refl("status").out and file.read_bytes() == damaged
    file.rename(tmp_path / "aside")
    assert store.record(said("The build is slow.")) == 1
