"""`refl review`: the queue, one decision at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text

from refl.api import Store
from refl.cli import render, review_screen
from refl.cli.editor import edit_change
from refl.cli.output import say
from refl.errors import Conflict, ReflError
from refl.store.change import Change
from refl.store.paths import CHECKS_FILE, folders_above
from refl.text import one_line, visible


class ReviewSession:
    def __init__(self, store: Store, ids: list[str], reviewer: str | None) -> None:
        self._store, self._reviewer = store, reviewer
        self._out = render.console()
        self._queue = ids
        self._outcomes: list[str] = []  # one for each change that is behind us
        self._message = Text()

    def run(self) -> None:
        if not self._queue:
            say("Nothing pending.")
            return
        try:
            with self._out.screen():
                while len(self._outcomes) < len(self._queue) and self._step():
                    pass
        finally:
            self._print_totals()

    @property
    def _id(self) -> str:
        return self._queue[len(self._outcomes)]

    def _replace_current(self, change: Change) -> None:
        self._queue[len(self._outcomes)] = change.id

    def _step(self) -> bool:
        """Show the current change and act on one key. False to quit."""
        try:
            change = self._current()
        except ReflError as error:  # decided in another terminal, or damaged
            self._decided("skipped", str(error), "yellow")
            return True
        if change is None:
            return True
        actions = ["approve", "reject", "edit", "test", "skip", "undo", "quit"]
        unavailable = {
            "approve": change.stale,
            "edit": change.kind in ("forget", "rollback"),
            "test": change.stale or change.text is not None or not self._has_checks(change),
            "undo": not self._outcomes,
        }
        position = f"{len(self._outcomes) + 1} of {len(self._queue)}"
        offered = [action for action in actions if not unavailable.get(action)]
        action = review_screen.ask(self._out, change, position, self._message, offered)
        if action == "quit":
            return False
        try:
            self._act(action, change)
        except ReflError as error:
            self._tell(str(error), "red")
        return True

    def _current(self) -> Change | None:
        """The change to show, refreshed if it is stale. None if it needs no decision."""
        change = self._store.show(self._id)
        if change.approval or change.rejection:
            self._decided("passed over", f"{change.id} was already decided.", "dim")
            return None
        if not change.stale:
            return change
        try:
            result = self._store.refresh(change.id)
        except Conflict as conflict:
            settle = f"{conflict.problem}. Edit shows both versions."
            self._tell(settle if " conflicts in " in conflict.problem else str(conflict), "red")
            return change
        if not result.staged:
            self._decided("passed over", f"{result.skipped[0].reason}.", "dim")
            return None
        self._replace_current(result.staged[0])
        self._tell(f"Refreshed from {change.id}: its files had changed since.", "cyan")
        return self._store.show(self._id)

    def _act(self, action: str, change: Change) -> None:
        about = f"{change.id}  {one_line(change.summary, max(self._out.width - 24, 10))}"
        if action == "approve":
            reason = self._ask_for_reason(change) if change.blockers else None
            if reason == "":
                self._tell("Not approved: a blocking finding needs a reason.", "yellow")
                return
            self._store.approve(change.id, reviewer=self._reviewer, reason=reason, via="review")
            self._decided("approved", f"Approved {about}", "green")
        elif action == "reject":
            self._store.reject(change.id)
            self._decided("rejected", f"Rejected {about}", "red")
        elif action == "skip":
            self._decided("skipped", f"Skipped {about}", "dim")
        elif action == "test":
            result = self._store.evaluate(change.id)
            self._tell(f"Checks: {result.evaluation}.", "green" if result.passed else "red")
        elif action == "edit":
            self._edit(change)
        else:
            self._undo()

    def _has_checks(self, change: Change) -> bool:
        lists = {
            f"{folder}/{CHECKS_FILE}" for path in change.paths for folder in folders_above(path)
        }
        return any(each in change.paths or (self._store.root / each).exists() for each in lists)

    @contextmanager
    def _off_screen(self) -> Iterator[None]:
        self._out.set_alt_screen(False)
        self._out.show_cursor(True)
        try:
            yield
        finally:
            self._out.set_alt_screen(True)
            self._out.show_cursor(False)

    def _ask_for_reason(self, change: Change) -> str:
        with self._off_screen():
            for flag in change.blockers:
                say(str(flag), fg="red")
            say("Why is this safe? The answer goes into the receipt; an empty one goes back.")
            try:
                return input("Reason: ").strip()
            except EOFError:
                return ""

    def _edit(self, change: Change) -> None:
        with self._off_screen():
            result = edit_change(self._store, change.id, None)
        if result.staged:
            self._replace_current(result.staged[0])
        self._tell("Edited. This is your version." if result.staged else "Left as it was.", "cyan")

    def _undo(self) -> None:
        """Go back one change and take its decision back."""
        id, outcome = self._queue[len(self._outcomes) - 1], self._outcomes[-1]
        if outcome == "approved":
            self._store.rollback(id, reviewer=self._reviewer)
        reopened = self._store.reopen(id).staged if outcome in ("approved", "rejected") else []
        self._outcomes.pop()
        if reopened:
            self._replace_current(reopened[0])
        self._tell(f"No longer {outcome}." if reopened else "", "cyan")

    def _decided(self, outcome: str, message: str, style: str) -> None:
        self._outcomes.append(outcome)
        self._tell(message, style)

    def _tell(self, message: str, style: str) -> None:
        self._message = Text(visible(message), style)

    def _print_totals(self) -> None:
        if len(self._outcomes) == len(self._queue):
            self._out.print(self._message)
        totals = [f"{number} {outcome}" for outcome, number in Counter(self._outcomes).items()]
        say(
            f"{', '.join(totals) or 'Nothing decided'}; {len(self._store.pending())} still pending."
        )
