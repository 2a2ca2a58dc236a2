"""`refl review --suggestions`: one a screen, with the conversation around it."""

from collections import Counter
from typing import NamedTuple

from rich.text import Text

from refl.api import Store
from refl.cli.printing.output import say
from refl.cli.screens import render
from refl.cli.screens.line_editor import Line
from refl.cli.screens.list_rows import facts_of
from refl.cli.screens.page import Page
from refl.cli.screens.queue import ReviewQueue, Row
from refl.cli.screens.screen import console
from refl.cli.screens.session import ReviewSession, describe
from refl.errors import ReflError
from refl.propose.suggestions import Suggestion
from refl.review import glance
from refl.store.change import Change
from refl.text import count, one_line, visible

_MOST_QUOTES = 5


class _Decision(NamedTuple):
    outcome: str
    staged: ReviewQueue | None = None  # holds the change that a take made


def review_suggestions(store: Store, found: list[Suggestion], reviewer: str | None) -> None:
    session = _Session(store, found, reviewer)
    try:
        with console.screen():
            while session.step():
                pass
    finally:
        if len(session.decisions) == len(found):
            console.print(session.message)
        totals = Counter(decision.outcome for decision in session.decisions)
        say(f"{describe(totals)}; {count(len(store.suggestions()), 'suggestion')} left.")


def _rules(change: Change) -> str | None:
    return change.entry.enforce if change.entry else None


class _Session:
    def __init__(self, store: Store, found: list[Suggestion], reviewer: str | None) -> None:
        self._store, self._found, self._reviewer = store, found, reviewer
        # An edit outlasts a refusal or an undo.
        self._texts = {each.id: each.text for each in found}
        self._has_quit = False
        self.decisions: list[_Decision] = []
        self.message = Text()

    def step(self) -> bool:
        """Show the next suggestion and act on one key. False when the review is over."""
        suggestion = self._found[len(self.decisions)]
        page = Page(
            Text.assemble((suggestion.id, "bold yellow"), "  suggestion"),
            f"{len(self.decisions) + 1} of {len(self._found)}",
            lambda: render.Body(self._effect(suggestion) + self._context(suggestion), []),
        )
        actions = ["take", "edit", "drop", "skip", *(["undo"] if self.decisions else []), "quit"]
        try:
            self._act(page.ask(self.message, actions), suggestion, page)
        except ReflError as error:
            self._tell(str(error), "red")
        return not self._has_quit and len(self.decisions) < len(self._found)

    def _act(self, action: str, suggestion: Suggestion, page: Page) -> None:
        about = one_line(self._texts[suggestion.id], 60)
        if action == "edit":
            line = Line(self._texts[suggestion.id])
            if page.edit(line, "take", lambda: self._facts(suggestion) + self._context(suggestion)):
                self._texts[suggestion.id] = line.text.strip()
                self._take(suggestion, page)
        elif action == "take":
            self._take(suggestion, page)
        elif action == "drop":
            self._store.drop_suggestion(suggestion.id)
            self.decisions.append(_Decision("dropped"))
            self._tell(f"Dropped: {about}", "red")
        elif action == "skip":
            self.decisions.append(_Decision("skipped"))
            self._tell(f"Skipped: {about}", "dim")
        elif action == "undo":
            self._undo()
        else:
            self._has_quit = True

    def _take(self, suggestion: Suggestion, page: Page) -> None:
        """Approve it if it lands as exactly what was on the screen. Otherwise show its diff."""
        text = self._texts[suggestion.id]
        result = self._store.take_suggestion(suggestion.id, text)
        if not result.staged:
            self.decisions.append(_Decision("already known"))
            self._tell(f"Not staged: {result.skipped[0].reason}", "yellow")
            return
        row = Row(change := self._store.show(result.staged[0].id))
        queue = ReviewQueue(self._store, [row], self._reviewer)
        self.decisions.append(_Decision("left pending", queue))
        is_as_shown = (
            len(self._effect(suggestion)) <= page.room
            and (change.text, glance.terms_of(change)) == (text, glance.terms_of(suggestion.draft))
            and _rules(change) == (_rules(suggestion.draft) if text == suggestion.text else None)
            and not (change.supersedes or change.warnings or glance.needs_diff(change))
        )
        if is_as_shown:
            row.shown = change
            queue.approve([row])
        else:
            why = "replaces an entry" if change.supersedes else "needs a closer look"
            queue.tell(f"Staged, but it {why}.", "yellow")
        self._decide_in_diff(queue)

    def _decide_in_diff(self, queue: ReviewQueue) -> None:
        session, row = ReviewSession(self._store, queue, as_list=False), queue.current
        while not row.outcome:
            action = session.step(more_actions=("undo",))
            if action == "undo":
                self._undo()
                return
            if action == "quit":
                self._has_quit = True
                return
        if row.outcome != "skipped":
            self.decisions[-1] = _Decision(row.outcome, queue)
        self.message = queue.message

    def _undo(self) -> None:
        outcome, queue = self.decisions[-1]
        suggestion = self._found[len(self.decisions) - 1]
        if queue and queue.decisions:
            queue.undo()
        if outcome != "skipped":
            self._store.restore_suggestion(suggestion, queue.current.change.id if queue else None)
        self.decisions.pop()
        self._tell("Undone: it is a suggestion again.", "cyan")

    def _effect(self, suggestion: Suggestion) -> list[Text]:
        lines = map(visible, self._texts[suggestion.id].split("\n"))
        return render.field("Memory", Text("\n".join(lines), "bold")) + self._facts(suggestion)

    def _facts(self, suggestion: Suggestion) -> list[Text]:
        rules = render.rules_of(suggestion.draft) if self._is_unedited(suggestion) else ()
        rows = render.field("", facts_of(suggestion.draft))
        return rows + [row for label, value in rules for row in render.field(label, value)]

    def _is_unedited(self, suggestion: Suggestion) -> bool:
        return self._texts[suggestion.id] == suggestion.text

    def _context(self, suggestion: Suggestion) -> list[Text]:
        rows, quotes = [Text()], dict.fromkeys(each.quote for each in suggestion.draft.evidence)
        if before := render.plain(suggestion.before, "dim"):
            rows += [*render.field("Before", before), Text()]
        for quote in list(quotes)[:_MOST_QUOTES]:
            rows += render.field("Quote", Text(f"“{visible(one_line(quote))}”", "italic"))
        return rows

    def _tell(self, message: str, style: str) -> None:
        self.message = Text(visible(message), style)
