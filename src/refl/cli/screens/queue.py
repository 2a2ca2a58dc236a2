"""The changes under review, and each decision on them, so that it can be taken back."""

from collections import Counter
from dataclasses import dataclass

from rich.text import Text

from refl.api import Store
from refl.api.store_pair import StorePair
from refl.errors import Conflict, ReflError
from refl.propose.staging import Staging
from refl.review import facts
from refl.store.change import Change
from refl.text import count, one_line, visible

_STYLES = {"approved": "green", "rejected": "red", "skipped": "dim"}
_ELSEWHERE = "passed over"


@dataclass(eq=False)
class Row:
    change: Change
    heading: str = ""
    outcome: str | None = None
    is_checked: bool = False  # read and scanned again since the last decision
    is_marked: bool = False
    shown: Change | None = None  # as it last was on the screen
    needs_diff: str | None = None  # why what the list showed is not enough to approve it
    problem: str | None = None  # why the last approval left it out

    def ways_to_edit(self) -> list[str]:
        return facts.ways_to_edit(self.change)


class ReviewQueue:
    def __init__(self, store: Store, rows: list[Row], reviewer: str | None) -> None:
        self._store, self._reviewer = store, reviewer
        self.rows, self.current = rows, rows[0]
        self.replayer = store.replayer()
        self.message = Text()
        self.decisions: list[list[Row]] = []

    def waiting(self) -> list[Row]:
        return [row for row in self.rows if not row.outcome]

    def marked(self) -> list[Row]:
        return [row for row in self.waiting() if row.is_marked]

    def unseen(self) -> list[Row]:
        """The marked rows that have not been on the screen."""
        return [row for row in self.marked() if not row.shown]

    def position(self) -> str:
        return f"{self.rows.index(self.current) + 1} of {len(self.rows)}"

    def totals(self) -> Counter[str]:
        return Counter(row.outcome for row in self.rows if row.outcome)

    def tell(self, message: str, style: str) -> None:
        self.message = Text(visible(message), style)

    def check(self, row: Row) -> str | None:
        """Read a change again. Returns, and tells, what was done to it elsewhere."""
        id, row.is_checked = row.change.id, True
        try:
            row.change = self._store.show(id)
            if not (row.change.approval or row.change.rejection):
                return None
            news = f"{id} was already {'approved' if row.change.approval else 'rejected'}."
            self._settle([row], _ELSEWHERE)
        except ReflError as error:  # edited, purged or damaged
            if newer := self._successor(id):
                news = f"{id} was edited or refreshed elsewhere, and is now {newer.id}."
                self._replace(row, newer)
            else:
                news = str(error)
                self._settle([row], _ELSEWHERE)
        self.tell(news, "yellow")
        return news

    def refresh(self, row: Row) -> None:
        stale = row.change
        try:
            result = self._store.refresh(stale.id)
        except Conflict as conflict:
            settle = f"{conflict.problem}. Edit shows both versions."
            self.tell(settle if " conflicts in " in conflict.problem else str(conflict), "red")
            return
        if result.staged:
            self._replace(row, self._store.show(result.staged[0].id))
            self.tell(f"Refreshed from {stale.id}: its files had changed since.", "cyan")
        else:
            self._settle([row], _ELSEWHERE)
            self.tell(f"{result.skipped[0].reason}.", "dim")

    def edited(self, row: Row, result: Staging) -> None:
        if result.staged:
            self._replace(row, result.staged[0])
        self.tell("Edited. This is your version." if result.staged else "Left as it was.", "cyan")

    def omit_rules(self, row: Row) -> None:
        store, id = self._store, row.change.id
        result = (store.holder(id) if isinstance(store, StorePair) else store).omit_rules(id)
        if not result.staged:
            self._settle([row], _ELSEWHERE)
            self.tell(f"Without its rule, it is {result.skipped[0].reason}.", "dim")
            return
        self._replace(row, result.staged[0])
        self.tell(f"Now only a lesson. `refl enforce {row.change.id}` gives it a rule.", "cyan")

    def ways_to_move(self, row: Row) -> list[str]:
        has_two = isinstance(self._store, StorePair) and self._store.team is not None
        return ["who sees it"] if has_two and facts.only_adds(row.change) else []

    def switch_audience(self, row: Row) -> None:
        assert isinstance(self._store, StorePair)
        result = self._store.switch_audience(row.change.id)
        if not result.staged:
            self._settle([row], _ELSEWHERE)
            self.tell(f"The other store has it: {result.skipped[0].reason}", "dim")
            return
        self._replace(row, result.staged[0])
        is_private = row.change.audience == "private"
        self.tell("Now for you alone." if is_private else "Now for the team, quotes too.", "cyan")

    def approve(self, rows: list[Row], reason: str | None = None) -> None:
        """Approve each that is still as it was shown, and report the others."""
        for row in rows:
            row.problem = self.check(row) or _difference(row)
        ready = {row.change.id: row for row in rows if not row.problem}
        try:
            result = self._store.approve_each(
                list(ready), reviewer=self._reviewer, reason=reason, via="review"
            )
            for id, error in result.failed.items():
                ready[id].problem = str(error)
        except BaseException:  # Ctrl-C or a failed commit: some may have landed
            landed = {change.id for change in self._store.log(len(ready))}
            self._decide([row for id, row in ready.items() if id in landed], "approved")
            raise
        self._decide([row for row in rows if not row.problem], "approved")
        self._report(rows, "approved")

    def reject(self, rows: list[Row]) -> None:
        pending = {change.id for change in self._store.pending()} if rows[1:] else set()
        for row in rows:
            row.problem = None if row.change.id in pending else self.check(row)
        ready = [row for row in rows if not row.problem]
        self._store.reject(*(row.change.id for row in ready))
        self._decide(ready, "rejected")
        self._report(rows, "rejected")

    def skip(self, rows: list[Row]) -> None:
        self._decide(rows, "skipped")

    def undo(self) -> None:
        """Take the last decision back, for all of its changes."""
        rows = self.decisions[-1]
        outcome, ids = rows[0].outcome, [row.change.id for row in rows]
        if outcome == "approved":
            changes = self._store.take_back(*ids, reviewer=self._reviewer)
        elif outcome == "rejected":
            changes = [self._reopened(row.change) for row in rows]
        else:
            changes = [row.change for row in rows]
        self.decisions.pop()
        for row, change in zip(rows, changes, strict=True):
            self._replace(row, change)
            row.outcome = None
        self.current = rows[0]
        self._start_afresh()
        self.tell(f"No longer {outcome}: {_named(rows)}", "cyan")

    def _reopened(self, change: Change) -> Change:
        """If it was reopened elsewhere, `check` finds out what has become of it."""
        is_rejected = self._store.outcome(change.id).state == "rejected"
        return self._store.reopen(change.id).staged[0] if is_rejected else change

    def _successor(self, id: str) -> Change | None:
        try:
            outcome = self._store.outcome(id)
            is_replaced = outcome.state == "pending" and outcome.id != id
            if is_replaced and all(row.change.id != outcome.id for row in self.rows):
                return self._store.show(outcome.id)
        except ReflError:
            pass
        return None

    def _replace(self, row: Row, change: Change) -> None:
        row.change, row.shown, row.problem = change, None, None
        row.is_marked = row.is_checked = False

    def _decide(self, rows: list[Row], outcome: str) -> None:
        self._start_afresh()
        self.message = Text()
        if rows:
            self.decisions.append(rows)
            self._settle(rows, outcome)
            self.tell(f"{outcome.capitalize()} {_named(rows)}", _STYLES[outcome])

    def _start_afresh(self) -> None:
        """A decision can make other changes stale, and its marks must not outlive it."""
        for row in self.rows:
            row.is_marked = row.is_checked = False

    def _settle(self, rows: list[Row], outcome: str) -> None:
        for row in rows:
            row.outcome = outcome
        place = self.rows.index(self.current)
        nearest = self.rows[place:] + self.rows[:place][::-1]
        self.current = next((row for row in nearest if not row.outcome), self.current)

    def _report(self, rows: list[Row], outcome: str) -> None:
        if problems := [row.problem for row in rows if row.problem]:
            done = len(rows) - len(problems)
            numbers = f"{done} {outcome}, {len(problems)} not" if rows[1:] else f"Not {outcome}"
            self.tell(f"{numbers}: {' '.join(problems)}", "yellow")


def _difference(row: Row) -> str | None:
    """More evidence is no difference: it alters neither what lands nor the case against it."""
    was, now = row.shown, row.change
    if was and (was.sha256, was.stale, was.warnings) == (now.sha256, now.stale, now.warnings):
        return None
    how = "gone stale" if now.stale else "other warnings"
    return f"{now.id} has {how} since it was shown."


def _named(rows: list[Row]) -> str:
    if rows[1:]:
        return f"{count(len(rows), 'change')}."
    return f"{rows[0].change.id}  {one_line(rows[0].change.summary, 50)}"
