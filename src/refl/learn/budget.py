"""The tokens that `learn` may spend in a day, across all of a person's stores and processes."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from refl.errors import Failed
from refl.learn import shared_state
from refl.models.interface import (
    Backend,
    Completion,
    Message,
    OutOfBudget,
    Prompt,
    Style,
    TransientError,
)
from refl.store.database import open_lasting, transaction
from refl.store.layout import Layout, personal_store

BYTES_IN_A_TOKEN = 4
_MIGRATIONS = [
    "CREATE TABLE days (day TEXT PRIMARY KEY, tokens INTEGER NOT NULL)",
    "CREATE TABLE spent_days (day TEXT PRIMARY KEY)",
]
_ADD = "INSERT INTO days VALUES (?, ?) ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens"
_ADD_SHARED = """
INSERT INTO learn_days AS old VALUES (%s, %s, %s) ON CONFLICT (day)
DO UPDATE SET tokens = old.tokens + excluded.tokens, ran_out = old.ran_out OR excluded.ran_out
RETURNING tokens, ran_out
"""


@dataclass(frozen=True)
class Use:
    daily_tokens: int
    used_today: int
    used_by_this_run: int

    def __str__(self) -> str:
        return f"{self.used_today:,} of today's {self.daily_tokens:,} tokens are used"


class Budget:
    def __init__(self, daily_tokens: int) -> None:
        self._limit = daily_tokens
        self._charges: list[int] = []

    def use(self) -> Use:
        used = 0
        if _file().exists():
            with _opened() as db:
                used = _used(db, date.today())
        return Use(self._limit, used, sum(self._charges))

    def ran_out_today(self) -> bool:
        """Whether any run was held back. It can be before the last token is used."""
        if not _file().exists():
            return False
        with _opened() as db:
            query = "SELECT 1 FROM spent_days WHERE day = ?"
            return bool(db.execute(query, (date.today().isoformat(),)).fetchone())

    def reserve(self, day: date, tokens: int, may_overdraw: bool = False) -> None:
        with _opened() as db, transaction(db):
            if self._allows(_used(db, day), tokens, may_overdraw):
                db.execute(_ADD, (day.isoformat(), tokens))
                return
            db.execute("REPLACE INTO spent_days VALUES (?)", (day.isoformat(),))
        raise OutOfBudget

    def settle(self, day: date, reserved: int, spent: int) -> None:
        self._charges.append(spent)
        with _opened() as db:
            db.execute(_ADD, (day.isoformat(), spent - reserved))

    def _allows(self, used: int, tokens: int, may_overdraw: bool) -> bool:
        """A day's first call may be of any size, or a small budget would never get past it."""
        return bool(self._limit) and (may_overdraw or not used or used + tokens <= self._limit)


class SharedBudget(Budget):
    """One for all the workers of a database, wherever they run."""

    def __init__(self, daily_tokens: int, layout: Layout) -> None:
        super().__init__(daily_tokens)
        self._layout = layout

    def use(self) -> Use:
        return Use(self._limit, self._add(date.today(), 0)[0], sum(self._charges))

    def ran_out_today(self) -> bool:
        return self._add(date.today(), 0)[1]

    def reserve(self, day: date, tokens: int, may_overdraw: bool = False) -> None:
        with shared_state.transaction(self._layout):
            is_allowed = self._allows(self._add(day, 0)[0], tokens, may_overdraw)
            self._add(day, tokens if is_allowed else 0, ran_out=not is_allowed)
        if not is_allowed:
            raise OutOfBudget

    def settle(self, day: date, reserved: int, spent: int) -> None:
        self._charges.append(spent)
        self._add(day, spent - reserved)

    def _add(self, day: date, tokens: int, ran_out: bool = False) -> tuple[int, bool]:
        """It locks the day's row, and gives it."""
        with shared_state.connection(self._layout) as db:
            (row,) = db.execute(_ADD_SHARED, [day.isoformat(), tokens, ran_out])
            return row[0], row[1]


def budget_for(daily_tokens: int, layout: Layout | None) -> Budget:
    if layout and layout.database:
        return SharedBudget(daily_tokens, layout)
    return Budget(daily_tokens)


class Metered:
    """A backend whose calls are paid for in advance, so that two processes cannot overspend."""

    def __init__(self, backend: Backend, budget: Budget, may_overdraw: bool) -> None:
        self._backend, self._budget, self._may_overdraw = backend, budget, may_overdraw
        self.name, self.sha256, self.is_charged = backend.name, backend.sha256, True
        self.batch_size, self.at_once = backend.batch_size, backend.at_once
        self.window = backend.window

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        sent = [input_tokens(prompt, text) for text in inputs]
        day, reserved = date.today(), sum(sent) + prompt.max_tokens * len(inputs)
        self._budget.reserve(day, reserved, self._may_overdraw)
        try:
            replies = self._backend.complete(prompt, inputs)
        except Failed as error:
            was_read = isinstance(error, TransientError) and error.was_read
            self._budget.settle(day, reserved, sum(sent) if was_read else 0)
            raise
        finally:
            self.name = self._backend.name  # an endpoint learns its model's name when it is called
        # A backend's own count includes reasoning, but not every backend gives one.
        pairs = zip(sent, replies, strict=True)
        spent = sum(max(reply.tokens, size + _tokens(reply.text)) for size, reply in pairs)
        self._budget.settle(day, reserved, spent)
        return replies

    def stream(self, messages: Sequence[Message], style: Style) -> Iterator[str]:
        return self._backend.stream(messages, style)

    def close(self) -> None:
        self._backend.close()


def input_tokens(prompt: Prompt, text: str) -> int:
    return sum(_tokens(each["content"]) for each in prompt.messages_with_schema(text))


def _tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_IN_A_TOKEN


def _file() -> Path:
    return personal_store().with_name("budget.sqlite")


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    try:
        with open_lasting(_file(), _MIGRATIONS, "Delete it. Only today's count is lost.") as db:
            yield db
    except OSError as error:
        problem = f"The day's tokens cannot be counted in {_file()}: {error.strerror}"
        raise Failed(problem, "Set XDG_DATA_HOME to a folder that you can write to.") from None


def _used(db: sqlite3.Connection, day: date) -> int:
    row = db.execute("SELECT tokens FROM days WHERE day = ?", (day.isoformat(),)).fetchone()
    return int(row[0]) if row else 0
