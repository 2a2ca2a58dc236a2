"""Random work on a store, with crashes, beside a simple model of what it should hold."""

import os
import sys
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from refl import Conflict, Store
from support import SHIP_DOCS, git

SKILL = "skills/ship-docs/SKILL.md"
pick = st.integers(0, 1000)
crash = st.none() | st.integers(0, 45)


def dying_at(write, job):
    """Whether `job` ended, in a child that dies at once before its n-th write or run of git."""
    if not (child := os.fork()):
        left = [write]

        def count(event, _):
            left[0] -= event in ("os.rename", "os.remove", "subprocess.Popen")
            if left[0] < 0:
                os._exit(9)

        try:
            sys.addaudithook(count)
            job()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 0


class Machine(RuleBasedStateMachine):
    """Each change adds one unique line: a memory, or a bullet of the skill."""

    @initialize()
    def start(self):
        self.store = Store.init(tempfile.mkdtemp())
        self.store.approve(
            self.store.write_skill("ship-docs", {"SKILL.md": SHIP_DOCS}).staged[0].id
        )
        self.pending, self.approved, self.rejected = {}, {}, set()  # id: line
        self.edited, self.lines = {}, 0  # path: the bytes that it had

    def line(self):
        self.lines += 1
        return f"Line zq{self.lines}x holds."

    def perform(self, job, write, has_happened):
        if write is None:
            job()
            return True
        is_acknowledged = dying_at(write, job)
        assert has_happened() or not is_acknowledged
        return has_happened()

    @rule(is_skill=st.booleans(), write=st.none() | st.integers(0, 3))
    def propose(self, is_skill, write):
        line = self.line()
        text = f"{self.store.read_skill('ship-docs')}- {line}\n"
        found = lambda: [c.id for c in self.store.pending() if line in c.summary]  # noqa: E731

        def job():
            self.store.write_skill(
                "ship-docs", {"SKILL.md": text}
            ) if is_skill else self.store.remember(line)

        if self.perform(job, write, found):
            self.pending[found()[0]] = line

    @precondition(lambda self: self.pending)
    @rule(which=pick, write=crash)
    def approve(self, which, write):
        id = list(self.pending)[which % len(self.pending)]
        if self.store.show(id).stale:
            assert not self.store.approve_each([id]).approved
        elif self.perform(
            lambda: self.store.approve(id), write, lambda: self.store.show(id).approval
        ):
            self.approved[id] = self.pending.pop(id)

    @precondition(lambda self: self.pending)
    @rule(which=pick)
    def reject_or_refresh(self, which):
        id = list(self.pending)[which % len(self.pending)]
        if not self.store.show(id).stale:
            self.store.reject(id)
            self.rejected.add(id)
            del self.pending[id]
            return
        try:
            (new,) = self.store.refresh(id).staged
        except Conflict:
            assert SKILL in self.edited
        else:
            self.pending[new.id] = self.pending.pop(id)

    @precondition(lambda self: self.approved)
    @rule(which=pick, write=crash)
    def roll_back(self, which, write):
        id = list(self.approved)[which % len(self.approved)]
        job = lambda: self.store.rollback(id, yes=True)  # noqa: E731
        if self.store.show(id).paths[0] in self.edited:
            try:
                job()
            except Conflict:
                return
            raise AssertionError("a rollback wrote over a hand edit")
        if self.perform(job, write, lambda: self.store.show(id).reverted_by):
            del self.approved[id]

    @rule(which=pick)
    def edit_by_hand_or_restore(self, which):
        paths = sorted({SKILL, *(self.store.show(id).paths[0] for id in self.approved)})
        path = paths[which % len(paths)]
        file = self.store.root / path
        if path in self.edited:
            file.write_bytes(self.edited.pop(path))
        else:
            self.edited[path] = file.read_bytes()
            file.write_bytes(self.edited[path] + b"By hand.\n")

    @invariant()
    def agrees_with_the_model(self):
        assert {each.path for each in self.store.verify().problems} == set(self.edited)
        assert {each.id for each in self.store.pending()} == set(self.pending)
        assert {each.id for each in self.store.rejected()} == self.rejected
        committed = git(
            self.store.root,
            "grep",
            "-ho",
            r"Line zq[0-9]*x holds.\|^name",
            "HEAD",
            "skills",
            "memories",
        )
        assert sorted(committed.splitlines()) == sorted([*self.approved.values(), "name"])
        for path in self.edited:
            assert Path(self.store.root, path).read_bytes().endswith(b"By hand.\n")


TestMachine = Machine.TestCase
TestMachine.settings = settings(
    max_examples=int(os.environ.get("MACHINE_EXAMPLES", 8)),
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
