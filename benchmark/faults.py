"""Kills at random moments, and several processes at once. Nothing acknowledged may be lost."""

import argparse
import json
import logging
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import TextIO

import git  # noqa: F401

from refl import Conflict, Store
from refl.api.store_pair import StorePair
from refl.store import journal, together
from refl.store.layout import Layout
from stores import scratch_folder
from timing import print_machine

SKILL = "---\nname: notes\ndescription: Notes.\n---\n## Pitfalls\n- None yet.\n"
KILLS_A_STORE = 40  # `verify` runs after each, and takes longer as a store grows


def new_store(root: Path) -> StorePair:
    """A project's store, with a new private one beside it."""
    os.environ["XDG_DATA_HOME"] = f"{root}-home"
    subprocess.run(["git", "init", "--quiet", root], check=True)
    Store.init(root)
    store = StorePair(together.around(root))
    store.own()
    store.approve(store.write_skill("notes", {"SKILL.md": SKILL}).staged[0].id)
    store.rollback(store.approve(store.remember("First.").staged[0].id)[0].id)
    return store


def work(store: StorePair, name: str, rng: random.Random, steps: Iterator[int], log: Path) -> None:
    """Each thing is logged once refl has said that it is done."""
    with log.open("a", buffering=1) as done:
        for step in steps:
            text = f"Note {name}x{step} holds."
            try:
                if rng.random() < 0.2:
                    share(store, f"{name}x{step}", rng, done)
                    continue
                if rng.random() < 0.3:
                    approve_a_batch(store, f"{name}x{step}", rng, done)
                    continue
                if rng.random() < 0.3:
                    texts = {"SKILL.md": f"{store.read_skill('notes')}- {text}\n"}
                    (change,) = store.write_skill("notes", texts).staged
                else:
                    (change,) = store.remember(text).staged
                done.write(f"staged {change.id}\n")
                if rng.random() < 0.1:
                    store.reject(change.id)
                    done.write(f"rejected {change.id}\n")
                    continue
                store.approve(change.id)
                done.write(f"approved {change.id}\n")
                if rng.random() < 0.3:
                    store.rollback(change.id, yes=True)
                    done.write(f"undone {change.id}\n")
            except Conflict:
                done.write("conflict -\n")  # another process changed the skill first


def share(store: StorePair, name: str, rng: random.Random, done: TextIO) -> None:
    """A private entry goes to the team's queue, or to a branch of its own."""
    (change,) = store.remember_for(True, f"Private {name} holds.", None).staged
    done.write(f"staged {change.id}\n")
    store.approve(change.id)
    done.write(f"approved {change.id}\n")
    branch = rng.choice((None, f"shared/{name}"))
    (copy,) = store.share(change.id, branch=branch, takes_quotes=bool, confirm=bool).staged
    done.write(f"{'shared' if branch else 'staged'} {copy.id}\n")


def approve_a_batch(store: StorePair, name: str, rng: random.Random, done: TextIO) -> None:
    """Entries in both stores, two files of a skill, and two edits of which one must be refused."""
    notes = store.read_skill("notes")
    edits = [{f"{name}-{n}.md": "More.\n"} for n in range(rng.choice((0, 2)))]
    edits += [{"SKILL.md": f"{notes}- {name}x{n}.\n"} for n in range(rng.choice((0, 2)))]
    stagings = chain(
        (
            store.remember_for(n == 1, f"Batch {name}x{n} holds.", None)
            for n in range(rng.randint(2, 4))
        ),
        (store.write_skill("notes", texts) for texts in edits),
    )
    ids = []
    for staging in stagings:
        ids.append(staging.staged[0].id)
        done.write(f"staged {ids[-1]}\n")
    approved = store.approve_each(rng.sample(ids, len(ids))).approved
    done.write("".join(f"approved {change.id}\n" for change in approved) + "batch -\n")


def faults_in(store: StorePair, log: Path) -> list[str]:
    found = [problem.message for each in store.stores for problem in each.verify().problems]
    branches = output_of(store, "log", "--branches=shared/*", "--format=%(trailers:key=Refl-Id)")
    approved = {change.id: change for change in store.log()}
    pending, rejected = (
        {each.id for each in shelf} for shelf in (store.pending(), store.rejected())
    )
    kept = {
        "staged": {*approved, *pending, *rejected},
        "rejected": rejected,
        "approved": approved.keys(),
        "undone": {id for id, change in approved.items() if change.reverted_by},
        "shared": branches.split(),
        "conflict": {"-"},
        "batch": {"-"},
    }
    found += [f"lost: {line}" for line in acknowledged(log) if line[1] not in kept[line[0]]]
    found += [f"{id} is both approved and pending" for id in pending & approved.keys()]
    dirty = (output_of(each, "status", "--porcelain").splitlines() for each in store.stores)
    return found + list(chain(*dirty))


def output_of(store: Store, *words: str) -> str:
    return subprocess.check_output(["git", *words], cwd=store.root, text=True)


def acknowledged(log: Path) -> list[list[str]]:
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def kill_once(store: StorePair, number: int, rng: random.Random, log: Path, seen: Counter) -> None:
    """Every other kill takes git with it, as closing a terminal would."""
    if not (child := os.fork()):
        try:
            os.setsid()
            work(store, f"k{number}", random.Random(number), count(), log)
        finally:
            os._exit(1)
    time.sleep(rng.uniform(0.005, 0.6))
    (os.killpg if number % 2 and os.getpgid(child) == child else os.kill)(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    roots = [each.root for each in store.stores]
    seen["kills inside a commit"] += any(journal.interrupted(Layout.at(root)) for root in roots)
    journals = (file for root in roots for file in root.glob(".git/refl/journal-*.json"))
    seen["of those, inside a batch"] += any("ids" in json.loads(j.read_bytes()) for j in journals)
    if number % 2:
        time.sleep(0.01)
        patterns = ".git/*.lock", ".git/refs/**/*.lock"
        for lock in [file for root in roots for each in patterns for file in root.glob(each)]:
            seen["git locks deleted, as refl's message says to"] += 1
            lock.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=8)
    parser.add_argument("--steps", type=int, default=25, help="of each process")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print_machine()
    logging.getLogger("refl").setLevel(logging.ERROR)  # it tells of each recovery
    rng, faults, seen = random.Random(options.seed), [], Counter()
    with scratch_folder() as scratch:
        os.environ |= {"REFL_MODEL": "none", "TMPDIR": str(scratch)}
        for number in range(options.kills):
            log = scratch / f"kills-{number // KILLS_A_STORE}.log"
            if number % KILLS_A_STORE == 0:
                store = new_store(log.with_suffix(""))
            kill_once(store, number, rng, log, seen)
            faults += [f"after kill {number}: {each}" for each in faults_in(store, log)]
        seen.update(line[0] for log in scratch.glob("*.log") for line in acknowledged(log))
        print(f"{options.kills} kills: {len(faults)} faults; {dict(seen)}")
        store, log = new_store(scratch / "shared"), scratch / "shared.log"
        processes = [
            multiprocessing.get_context("fork").Process(
                target=work, args=(store, f"p{n}", random.Random(n), range(options.steps), log)
            )
            for n in range(options.processes)
        ]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        shared = faults_in(store, log) + ["a process failed" for p in processes if p.exitcode]
        done = dict(Counter(line[0] for line in acknowledged(log)))
        print(f"{options.processes} processes at once: {len(shared)} faults; {done}")
    sys.exit("\n".join((faults + shared)[:20]) or 0)


if __name__ == "__main__":
    main()
