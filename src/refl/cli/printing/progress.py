"""Progress on stderr: bars in a terminal, and elsewhere a line when a download step begins."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from refl.cli.printing.output import complain
from refl.text import one_line, visible

_WORTH_SHOWING = 5_000_000  # bytes


@contextmanager
def progress_bars(*, in_bytes: bool = False) -> Iterator[Callable[[str, int, int | None], None]]:
    """Nothing is loaded or drawn until there is progress to report."""
    tasks: dict[str, Any] = {}

    @cache
    def display() -> Any:
        return stack.enter_context(_display(in_bytes))

    def report(step: str, done: int, total: int | None) -> None:
        if in_bytes and total is not None and total < _WORTH_SHOWING:
            return
        if not sys.stderr.isatty():
            if in_bytes and step not in tasks:
                tasks[step] = None
                complain(step)
            return
        if step not in tasks:
            label = one_line(visible(step), 42)
            tasks[step] = display().add_task(label, total=total, completed=done)
        display().update(tasks[step], completed=done, total=total)

    with ExitStack() as stack:
        yield report


def _display(in_bytes: bool) -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
