"""One store's part of a commit. Only what the commit changes is judged."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from refl.errors import BadInput
from refl.githook import additions
from refl.propose.flags import flags_in
from refl.scan.policy import Policy
from refl.store import chains, files, formatting, receipts
from refl.store.change import Flag
from refl.store.files import Content, FileState
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, MARKER, RECEIPTS
from refl.store.receipts import Receipt
from refl.store.snapshot import Snapshot
from refl.store.verify import Problem, chain_problems, difference


class StagedStore:
    def __init__(
        self, root: Path, here: Path, staged: Snapshot, head: Snapshot, *merging: Snapshot
    ) -> None:
        self.problems: list[Problem] = []
        self.notes: list[Problem] = []
        self._root, self._here = root, here
        self._staged, self._head, self._merging = staged, head, merging
        self._changed = {path for path, _ in staged.entries.items() ^ head.entries.items()}
        self._history: dict[str, list[Receipt]] = defaultdict(list)

    @cached_property
    def _walked(self) -> set[str]:
        return {path for folder in CONTENT_FOLDERS for path in files.walk(self._root, folder)}

    @cached_property
    def _is_cherry_pick(self) -> bool:
        return Git(self._root).own_path("CHERRY_PICK_HEAD").exists()

    def check(self) -> None:
        self._only_additions()
        if MARKER not in self._staged.entries:
            message = f"{MARKER} would be deleted, and the store with it. Restore it."
            self.problems.append(Problem("removed-store", MARKER, message))
            return
        policy = Policy.of(self._staged.shared_settings().get("scan"))
        self.notes += additions.changed_settings(self._head, self._staged, "HEAD")
        steps = []
        for receipt in self._receipts():
            steps += receipt.steps
            for step in receipt.steps:
                self._history[step.path].append(receipt)
        named = {step.path for step in steps if receipts.path_of(step.id) not in self._head.entries}
        found = chains.follow(steps)
        approved = found.approved()
        # `adopt` waits for a merge or a cherry-pick to end, so what only it can settle must pass.
        picked = {step.path for step, absent in found.gaps if self._is_picked(absent)} & named
        merged = found.diverged.keys() & named
        for problem in chain_problems(found):
            if problem.kind != "diverged" and problem.path in named:
                (self.notes if problem.path in picked else self.problems).append(problem)
        paths = named | {path for path in self._changed if path.split("/")[0] in CONTENT_FOLDERS}
        contents, earlier = self._staged.read(paths), self._head.read(paths)
        for path in sorted(paths):
            content = contents.get(path)
            if path in merged:
                message = f"{path} was changed on both sides. Afterwards, {self._adopt(path)}."
                self.notes.append(Problem("diverged", path, message))
            elif path not in picked:
                self._compare(path, content, approved.get(path), earlier.get(path))
            if content and path in self._changed:
                excused = path in merged or self._was_decided(path, content)
                self._report(flags_in(path, earlier.get(path), content, policy), excused)

    def _is_picked(self, absent: list[str]) -> bool:
        """Whether a cherry-pick is bringing a change without these earlier ones."""
        return self._is_cherry_pick and not any(
            receipts.path_of(id) in self._head.entries for id in absent
        )

    def _from_here(self, path: str) -> str:
        return os.path.relpath(self._root / path, self._here)

    def _only_additions(self) -> None:
        parents = [("HEAD", self._head), *(("MERGE_HEAD", each) for each in self._merging)]
        for name, parent in parents:
            problems, notes = additions.lost_receipts(
                parent, self._staged, name, self._from_here(RECEIPTS)
            )
            reported = {each.path for each in self.problems + self.notes}
            self.problems += [each for each in problems if each.path not in reported]
            self.notes += [each for each in notes if each.path not in reported]

    def _receipts(self) -> list[Receipt]:
        """Every readable receipt. Detail files are large, so only the staged ones are read."""
        paths = self._staged.under(RECEIPTS)
        ids = [id for path in sorted(paths) if (id := receipts.id_at(path))]
        contents = self._staged.read({*map(receipts.path_of, ids)} | (paths & self._changed))
        found = []
        for id in ids:
            own = receipts.path_of(id), receipts.detail_path_of(id)
            try:
                receipt = receipts.check(id, contents[own[0]].data)
                if own[1] in contents:
                    receipts.check_detail(receipt, contents[own[1]].data)
                found.append(receipt)
            except BadInput as error:
                if self._changed & set(own) and all(p.path not in own for p in self.problems):
                    message = f"{error.problem}. Unstage it: only `refl approve` writes receipts."
                    self.problems.append(Problem("damaged-receipt", own[0], message))
        return found

    def _compare(
        self,
        path: str,
        content: Content | None,
        approved: FileState | None,
        earlier: Content | None,
    ) -> None:
        state = content.state if content else None
        if state == approved:
            return
        kind, what, next_step = difference(path, state, approved)
        if self._is_from_the_other_side(path):
            message = f"{path} {what} on the other side. Afterwards, {self._adopt(path)}."
            self.notes.append(Problem(kind, path, message))
            return
        was_approved = earlier is not None and earlier.state == approved
        if was_approved and formatting.is_reformatted(path, earlier, content):
            undo = f"git checkout HEAD -- {shlex.quote(self._from_here(path))}"
            message = f"{path} was reformatted. Undo that with `{undo}`, or {self._adopt(path)}."
            self.problems.append(Problem(kind, path, message))
            return
        # `adopt` takes what is on disk, which may not be what is staged.
        on_disk = files.state(self._root, path) if path in self._walked else None
        if next_step or on_disk == approved:
            place = shlex.quote(self._from_here(path))
            verb = "add" if path not in self._changed else "reset"
            advice = f"Run `git {verb} -- {place}`."
        elif self._merging:
            advice = f"Leave it out of the merge; afterwards, {self._adopt(path)}."
        else:
            advice = f"To commit it, {self._adopt(path)}."
        if path not in self._changed:
            what = "is not staged, but its receipt is"
        self.problems.append(Problem(kind, path, f"{path} {what}. {advice}"))

    def _was_decided(self, path: str, content: Content) -> bool:
        """Whether these bytes come from a rollback, or from an approval with a reason."""
        return self._is_from_the_other_side(path) or any(
            (file.path, file.after) == (path, content.state)
            for receipt in self._history[path]
            if receipt.record["reverts"] or receipt.record.get("reason")
            for file in receipt.files
        )

    def _report(self, flags: Iterable[Flag], excused: bool) -> None:
        for flag in flags:
            if flag.blocking and not excused:
                message = (
                    f"{flag}. Remove that, approve it with --reason, "
                    f"or list it under `scan.ignore` in {MARKER}."
                )
                self.problems.append(Problem("finding", flag.path, message))
            else:
                self.notes.append(Problem("finding", flag.path, f"{flag}."))

    def _is_from_the_other_side(self, path: str) -> bool:
        """Then it is committed already, and stopping the merge would not take it back."""
        # A side that lacks one of the file's receipts is behind, and has edited nothing.
        return any(
            side.entries.get(path) == self._staged.entries.get(path)
            and all(receipts.path_of(each.id) in side.entries for each in self._history[path])
            for side in self._merging
        )

    def _adopt(self, path: str) -> str:
        nearest = next(
            (f for f in (self._here, *self._here.parents) if (f / MARKER).exists()), None
        )
        store = (
            [] if nearest == self._root else ["--store", os.path.relpath(self._root, self._here)]
        )
        command = shlex.join(["refl", "adopt", *store, path])
        return f"run `{command}` and approve that"
