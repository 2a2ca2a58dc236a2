"""Walking the receipts of the stores in view, newest first, a bounded stretch at a time."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any, NamedTuple

from starlette.responses import Response

from refl.errors import ReflError
from refl.notices import notify
from refl.serve.paging import Page
from refl.serve.reviewers import Review
from refl.store.ledger import Ledger

_MOST_READ = 2000  # receipts for one page, which a search can leave short or empty


class _Approval(NamedTuple):
    time: str
    id: str
    ledger: Ledger


@contextmanager
def ledgers(review: Review) -> Iterator[list[Ledger]]:
    with ExitStack() as stack:
        yield [stack.enter_context(each._workspace()).ledger for each in review.store._in_view()]


def page_of(
    review: Review,
    page: Page,
    folder: str | None,
    rows_of: Callable[[Ledger, str], Iterable[dict[str, Any]]],
) -> Response:
    """The rows that `rows_of` makes of the id of each change to a folder, or to anything."""
    time, _, id = (page.after or "").partition(" ")
    rows: list[dict[str, Any]] = []
    with ledgers(review) as found:
        streams = [_approvals(each, folder, time) for each in found]
        merged = heapq.merge(*streams, key=lambda each: each.time, reverse=True)
        for read, approval in enumerate(_starting_at(merged, time, id)):
            if len(rows) >= page.limit or read == _MOST_READ:
                return page.reply(rows, f"{approval.time} {approval.id}")
            try:
                rows += rows_of(approval.ledger, approval.id)
            except ReflError as error:  # one damaged receipt must not hide the others
                notify(str(error))
    return page.reply(rows, None)


def _approvals(ledger: Ledger, folder: str | None, latest: str) -> Iterator[_Approval]:
    ids = ledger.touching(folder) if folder else ledger.ids()
    first = bisect_left(ids, True, key=lambda id: ledger.approved_at(id) <= latest) if latest else 0
    return (_Approval(ledger.approved_at(id), id, ledger) for id in ids[first:])


def _starting_at(approvals: Iterator[_Approval], time: str, id: str) -> Iterator[_Approval]:
    """Those of the same time that come before it were on the last page."""
    for each in approvals:
        if each.id == id or each.time != time:
            return chain([each], approvals)
    return iter(())
