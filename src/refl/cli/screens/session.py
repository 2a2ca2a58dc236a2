"""`refl review`: what each key does, in the list and in a change's diff."""

from collections import Counter

from rich.text import Text

from refl.api import Store
from refl.cli.printing.output import say
from refl.cli.screens import render, screen
from refl.cli.screens.line_editor import Line
from refl.cli.screens.list_view import ListView
from refl.cli.screens.page import BACK, Page
from refl.cli.screens.queue import ReviewQueue, Row
from refl.cli.screens.screen import console
from refl.cli.shared.editor import edit_change
from refl.errors import ReflError
from refl.review.subjects import OTHER, by_subject
from refl.store.change import Change
from refl.store.paths import CHECKS_FILE, folders_above
from refl.text import count


def review_changes(
    store: Store, changes: list[Change], reviewer: str | None, as_list: bool
) -> None:
    groups = by_subject(changes) if as_list else []
    rows = [Row(change, heading) for heading, members in groups for change in members]
    if all(row.heading == OTHER for row in rows):  # a lone heading would say nothing
        rows = [Row(change) for change in {each.id: each for each in changes}.values()]
    queue = ReviewQueue(store, rows, reviewer)
    try:
        with console.screen():
            ReviewSession(store, queue, as_list).run()
    finally:
        if not queue.waiting():
            console.print(queue.message)
        say(f"{describe(queue.totals())}; {len(store.pending())} still pending.")


def describe(totals: Counter[str]) -> str:
    return ", ".join(f"{n} {outcome}" for outcome, n in totals.items()) or "Nothing decided"


class ReviewSession:
    def __init__(self, store: Store, queue: ReviewQueue, as_list: bool) -> None:
        self._store, self._queue = store, queue
        self._list = ListView(queue)
        self._prefers_list = as_list  # a decision in a diff leads back there
        self._is_in_diff = not as_list

    def run(self) -> None:
        """After a last batch the list stays open, since that is the only way to undo it whole."""
        queue = self._queue
        while queue.waiting() or (queue.decisions and len(queue.decisions[-1]) > 1):
            if self.step() == "quit":
                return

    def step(self, more_actions: tuple[str, ...] = ()) -> str | None:
        """Show the list or the current diff, and act on one key. Returns the action."""
        queue, row = self._queue, self._queue.current
        if row.outcome:  # none is waiting
            self._is_in_diff = False
        elif queue.check(row) and row.outcome:
            return None
        action = self._ask_in_diff(row, more_actions) if self._is_in_diff else self._list.ask()
        if action not in (None, "quit", *more_actions):
            try:
                self._act(action, queue.current)
            except ReflError as error:
                queue.tell(str(error), "red")
        return action

    def _ask_in_diff(self, row: Row, more_actions: tuple[str, ...]) -> str | None:
        if row.change.stale:
            try:
                self._queue.refresh(row)
            except ReflError as error:
                self._queue.tell(str(error), "red")
            if row.outcome:
                self._is_in_diff = not self._prefers_list
                return None
        change = row.change
        offered = {
            "approve": not change.stale,
            "reject": True,
            **dict.fromkeys(row.ways_to_edit() + self._queue.ways_to_move(row), True),
            "test": not change.stale and change.text is None and self._has_checks(change),
            "skip": True,
            "undo": self._queue.decisions,
            BACK: len(self._queue.rows) > 1,
            **dict.fromkeys(more_actions, True),
            "quit": True,
        }
        actions = [action for action, is_offered in offered.items() if is_offered]
        return self._page(change).ask(self._queue.message, actions)

    def _page(self, change: Change) -> Page:
        return Page(
            render.title(change),
            self._queue.position(),
            lambda: self._body(change),
        )

    def _body(self, change: Change) -> render.Body:
        return render.body(change, self._queue.replayer, folds_rules=True)

    def _act(self, action: str | None, row: Row) -> None:
        queue = self._queue
        chosen = [row] if self._is_in_diff else queue.marked() or [row]
        if action in ("diff", BACK):
            self._is_in_diff = action == "diff"
            self._prefers_list, queue.message = True, Text()
        elif action == "approve" and self._is_in_diff:
            self._approve_from_diff(row)
        elif action == "approve":
            self._approve_from_list(chosen)
        elif action == "reject":
            queue.reject(chosen)
        elif action == "skip":
            queue.skip(chosen)
        elif action == "test":
            result = self._store.evaluate(row.change.id)
            queue.tell(f"Checks: {result.evaluation}.", "green" if result.passed else "red")
        elif action == "edit":
            with screen.left():
                queue.edited(row, edit_change(self._store, row.change.id, None))
        elif action == "omit rule":
            queue.omit_rules(row)
        elif action == "who sees it":
            queue.switch_audience(row)
        elif action == "inline edit":
            self._edit_in_place(row)
        else:
            self._show_progress("Taking back", queue.decisions[-1])
            queue.undo()
        if self._prefers_list and (row.outcome or action == "undo"):
            self._is_in_diff = False

    def _approve_from_diff(self, row: Row) -> None:
        reason = self._ask_for_reason(row.change) if row.change.blockers else None
        if reason == "":
            self._queue.tell("Not approved: a blocking finding needs a reason.", "yellow")
            return
        row.shown = row.change
        self._queue.approve([row], reason)

    def _approve_from_list(self, rows: list[Row]) -> None:
        queue = self._queue
        if unseen := queue.unseen():
            number = count(len(unseen), "marked row has", "marked rows have")
            queue.tell(f"Nothing approved: {number} not been on screen. Press v.", "yellow")
            return
        whole = [row for row in rows if not row.needs_diff]
        if not whole:
            queue.current, self._is_in_diff = rows[0], True
            queue.tell(f"The list cannot show all of this: {rows[0].needs_diff}.", "yellow")
            return
        self._show_progress("Approving", whole)
        queue.approve(whole)
        if rest := [row for row in rows if row.needs_diff and not row.outcome]:
            queue.current = rest[0]
            queue.message.append(f" {len(rest)} can be approved only from the diff.", "yellow")

    def _edit_in_place(self, row: Row) -> None:
        change, line = row.change, Line(row.change.text or "")
        if self._is_in_diff:
            rest = self._body(change).rows
            is_saved = self._page(change).edit(line, "save", lambda: [Text(), *rest])
        else:
            is_saved = self._list.edit(line)
        if is_saved:
            self._queue.edited(row, self._store.edit(change.id, line.text))

    def _show_progress(self, doing: str, rows: list[Row]) -> None:
        if len(rows) > 3:
            screen.paint([Text(f"{doing} {count(len(rows), 'change')}…", "bold")])

    def _has_checks(self, change: Change) -> bool:
        lists = {
            f"{folder}/{CHECKS_FILE}" for path in change.paths for folder in folders_above(path)
        }
        return any(each in change.paths or (self._store.root / each).exists() for each in lists)

    def _ask_for_reason(self, change: Change) -> str:
        with screen.left():
            for flag in change.blockers:
                say(str(flag), fg="red")
            say("Why is this safe? The answer goes into the receipt; an empty one goes back.")
            try:
                return input("Reason: ").strip()
            except EOFError:
                return ""
