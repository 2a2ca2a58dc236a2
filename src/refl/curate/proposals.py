"""The curator's way to the inbox: each proposal once, and not too many at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Set
from dataclasses import replace

from refl.errors import BadInput
from refl.propose.origin import Origin
from refl.propose.staging import Skipped, Staging, stage
from refl.propose.workspace import Workspace
from refl.store.change import Change, Evaluator
from refl.store.files import sha256

CURATOR = Origin("curator")
_MOST_OF_A_KIND = 50  # in the queue at once; more would not be read
_MOST_NOTES = 20


class Proposals:
    def __init__(
        self, workspace: Workspace, result: Staging, left_alone: Set[str] = frozenset()
    ) -> None:
        self.workspace, self._result = workspace, result
        pending = workspace.inbox.load_all()[0]
        changes = pending + workspace.inbox.load_all("rejected")[0]
        self._left_alone = set(left_alone)
        self._pending = {path: change for change in pending for path in change.paths}
        self._seen = {key for change in changes for key in change.lesson_keys}
        self._busy = {path for change in pending for path in change.paths}
        self._waiting = Counter(change.evaluator.name for change in pending)
        self._skipped: list[Skipped] = []
        self._held_back: Counter[str] = Counter()

    def is_busy(self, path: str) -> bool:
        """A second change to a file would go stale when the first is approved."""
        return path in self._busy or self.is_left_alone(path)

    def leave_alone(self, paths: Iterable[str]) -> None:
        self._left_alone.update(paths)

    def is_left_alone(self, path: str) -> bool:
        return path in self._left_alone

    def withdraw(self, path: str, rules: Collection[str], keep: tuple[str, str]) -> None:
        """Take back what these rules proposed for a file, but for one rule with one subject."""
        change = self._pending.get(path)
        if not change or change.edited_by or _key(*keep) in change.lesson_keys:
            return
        if (name := change.evaluator.name) in [f"curator/{rule}" for rule in rules]:
            self.workspace.inbox.discard(change.id)
            self._seen -= set(change.lesson_keys)
            self._busy.discard(path)
            self._waiting[name] -= 1
            self.skip(f"{change.id} is withdrawn, since the project has changed")

    def offer(self, rule: str, why: str, draft: Change, subject: str | None = None) -> None:
        """Stage a draft, unless the same was ever pending, rejected, approved or rolled back.

        The same means the same rule and `subject`, by default the files as they are now.
        """
        subject = subject or repr([(file.path, file.before) for file in draft.files])
        keys = (*draft.lesson_keys, _key(rule, subject))
        ledger, name = self.workspace.ledger, f"curator/{rule}"
        if any(key in self._seen or ledger.linked("lesson", key) for key in keys):
            return
        if any(map(self.is_busy, draft.paths)):
            return
        if self._waiting[name] >= _MOST_OF_A_KIND:
            self._held_back[rule] += 1
            return
        draft = replace(draft, lesson_keys=keys, evaluator=Evaluator("rules", name, why))
        try:
            self._result += stage(self.workspace, draft, pending=())
        except BadInput as error:
            self.skip(str(error))
            return
        self._seen.update(keys)
        self._busy.update(self._result.staged[-1].paths)
        self._waiting[name] += 1

    def skip(self, reason: str, id: str | None = None) -> None:
        self._skipped.append(Skipped(reason, id))

    def finish(self) -> None:
        skipped = self._result.skipped
        skipped += self._skipped[:_MOST_NOTES]
        if rest := self._skipped[_MOST_NOTES:]:
            skipped.append(Skipped(f"{len(rest)} more like these, shown once these are settled"))
        for rule, number in self._held_back.items():
            skipped.append(Skipped(f"{number} more to {rule}; review these, then curate again"))


def _key(rule: str, subject: str) -> str:
    return sha256(f"{rule} {subject}".encode())[:32]
