"""What the commit of an approval says. The receipts are the record; this only repeats them."""

from collections.abc import Sequence

from refl.store.change import Change
from refl.store.layout import USERS
from refl.text import count, one_line, visible


def commit_message(changes: Sequence[Change]) -> str:
    if len(changes) == 1:
        lines = [_subject(changes[0]), "", *_trailers(changes[0])]
    else:
        lines = [f"Approve {count(len(changes), 'change')}", ""]
        lines += [f"{change.id} {_subject(change)}" for change in changes]
        lines += ["", *(line for change in changes for line in _trailers(change))]
    return "".join(f"{visible(line)}\n" for line in lines)


def _subject(change: Change) -> str:
    """A named user's words stay out of it, since everyone reads the log."""
    is_a_users = any(path.startswith(f"{USERS}/") for path in change.paths)
    return one_line(f"{change.kind}: {change.id if is_a_users else change.summary}", 72)


def _trailers(change: Change) -> list[str]:
    evaluator = change.evaluator
    trailers = [
        ("Id", change.id),
        ("Sha256", change.sha256),
        ("Author", change.author),
        ("Evaluator", " ".join(filter(None, (evaluator.kind, evaluator.name)))),
        ("Reviewer", change.reviewer),
        ("Session", change.session),
        *(("Reverts", id) for id in change.reverts_all),
    ]
    return [f"Refl-{key}: {one_line(value)}" for key, value in trailers if value]
