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
from refl.store import files, receipts
from refl.store.change import Change, Flag
from refl.store.files import Content, FileState
from refl.store.layout import CONTENT_FOLDERS, MARKER, RECEIPTS
from refl.store.snapshot import Snapshot
from refl.store.verify import Problem, difference, follow_chains


class StagedStore:
    def __init__(
        self, root: Path, here: Path, staged: Snapshot, head: Snapshot, *merging: Snapshot
    ) -> None:
        self.problems: list[Problem] = []
        self.notes: list[Problem] = []
        self._root, self._here = root, here
        self._staged, self._head, self._merging = staged, head, merging
        self._changed = {path for path, _ in staged.entries.items() ^ head.entries.items()}
        self._history: dict[str, list[Change]] = defaultdict(list)

    @cached_property
    def _walked(self) -> set[str]:
        return {path for folder in CONTENT_FOLDERS for path in files.walk(self._root, folder)}

    def check(self) -> None:
        self._only_additions()
        if MARKER not in self._staged.entries:
            message = f"{MARKER} would be deleted, and the store with it. Restore it."
            self.problems.append(Problem("removed-store", MARKER, message))
            return
        policy = Policy.of(self._staged.shared_settings().get("scan"))
        self.notes += additions.changed_settings(self._head, self._staged, "HEAD")
        changes = self._receipts()
        for change in changes:
            for path in change.paths:
                self._history[path].append(change)
        named = {path for change in changes if self._is_new(change) for path in change.paths}
        approved, chain_problems = follow_chains(changes)
        self.problems += [p for p in chain_problems if p.kind != "diverged" and p.path in named]
        # `adopt` waits for a merge to end, so the merge that makes a file diverge must pass.
        merged = {each.path for each in chain_problems if each.kind == "diverged"} & named
        paths = named | {path for path in self._changed if path.split("/")[0] in CONTENT_FOLDERS}
        contents, earlier = self._staged.read(paths), self._head.read(paths)
        for path in sorted(paths):
            content = contents.get(path)
            if path in merged:
                message = f"{path} was changed on both sides. Afterwards, {self._adopt(path)}."
                self.notes.append(Problem("diverged", path, message))
            else:
                self._compare(path, content, approved.get(path))
            if content and path in self._changed:
                excused = path in merged or self._was_decided(path, content)
                self._report(flags_in(path, earlier.get(path), content, policy), excused)

    def _is_new(self, change: Change) -> bool:
        return receipts.path_of(change.id) not in self._head.entries

    def _only_additions(self) -> None:
        parents = [("HEAD", self._head), *(("MERGE_HEAD", each) for each in self._merging)]
        for name, parent in parents:
            problems, notes = additions.lost_receipts(parent, self._staged, name)
            reported = {each.path for each in self.problems + self.notes}
            self.problems += [each for each in problems if each.path not in reported]
            self.notes += [each for each in notes if each.path not in reported]

    def _receipts(self) -> list[Change]:
        """Every readable receipt. Detail files are large, so only the staged ones are read."""
        paths = self._staged.under(RECEIPTS)
        ids = [id for path in sorted(paths) if (id := receipts.id_at(path))]
        contents = self._staged.read({*map(receipts.path_of, ids)} | (paths & self._changed))
        changes = []
        for id in ids:
            own = receipts.path_of(id), receipts.detail_path_of(id)
            try:
                changes.append(
                    receipts.decode(id, *(contents[p].data for p in own if p in contents))
                )
            except BadInput as error:
                if self._changed & set(own) and all(p.path not in own for p in self.problems):
                    message = f"{error.problem}. Unstage it: only `refl approve` writes receipts."
                    self.problems.append(Problem("damaged-receipt", own[0], message))
        return changes

    def _compare(self, path: str, content: Content | None, approved: FileState | None) -> None:
        state = content.state if content else None
        if state == approved:
            return
        kind, what, next_step = difference(path, state, approved)
        if self._is_from_the_other_side(path):
            message = f"{path} {what} on the other side. Afterwards, {self._adopt(path)}."
            self.notes.append(Problem(kind, path, message))
            return
        # `adopt` takes what is on disk, which may not be what is staged.
        on_disk = files.state(self._root, path) if path in self._walked else None
        if next_step or on_disk == approved:
            place = shlex.quote(os.path.relpath(self._root / path, self._here))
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
            for change in self._history[path]
            if change.reverts or change.reason
            for file in change.files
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
