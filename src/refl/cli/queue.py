"""Commands that work through the pending changes."""

from typing import Annotated

import typer

from refl.api import Store
from refl.cli.options import (
    AsJson,
    ChangeId,
    ChangeIds,
    OfKind,
    OfSession,
    OfUser,
    Reviewer,
    StoreDir,
)
from refl.cli.output import (
    complain,
    fitted,
    interactive,
    print_changes,
    print_json,
    print_staging,
    say,
)
from refl.errors import BadInput
from refl.text import count


def review(
    ids: ChangeIds = None,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    reviewer: Reviewer = None,
    store: StoreDir = None,
) -> None:
    """Go through the pending changes, one a screen.

    Keys: a approve, r reject, e edit, t run its checks, s skip, u undo, q quit.
    Arrows and space scroll.

    Example: `refl review --kind skill`
    """
    if not interactive():
        raise BadInput(
            "`refl review` needs a terminal", "Use `refl pending`, `refl diff` and `refl approve`."
        )
    from refl.cli.review_session import ReviewSession

    opened = Store.open(store)
    ids = [opened.show(id).id for id in ids or ()]
    ReviewSession(opened, _chosen(opened, ids, user, kind, session), reviewer).run()


def pending(
    rejected: Annotated[bool, typer.Option("--rejected", help="List rejected ones.")] = False,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """List the changes that await review, best supported first.

    Example: `refl pending --user alice`
    """
    opened = Store.open(store)
    changes = (opened.rejected if rejected else opened.pending)(
        user=user, kind=kind, session=session
    )
    if as_json:
        print_json(changes)
        return
    print_changes(changes)
    state, next_step = ("rejected", "refl reopen ID") if rejected else ("pending", "refl review")
    say(f"{len(changes)} {state}. Next: {next_step}" if changes else f"Nothing {state}.")


def diff(id: ChangeId, store: StoreDir = None, as_json: AsJson = False) -> None:
    """Show a change: its diff, quote, author, evaluator and warnings.

    Example: `refl diff 3fa9`
    """
    from refl.review.diff import diff_text

    change = Store.open(store).show(id)
    if as_json:
        print_json(change.to_json() | {"diff": diff_text(change)})
        return
    from refl.cli import render

    render.print_change(change)


def approve(
    ids: ChangeIds = None,
    everything: Annotated[bool, typer.Option("--all", help="Every pending change.")] = False,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    reviewer: Reviewer = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why; it goes into the receipt.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Commit changes exactly as their diffs show them, each with a receipt.

    A change with a blocking finding is refused, with exit 1, unless `--reason` is given.

    Example: `refl approve 3fa9 77c1`
    """
    if everything == bool(ids):
        raise BadInput("Say what to approve", "Give either ids from `refl pending`, or --all.")
    opened = Store.open(store)
    chosen = (
        _chosen(opened, ids, user, kind, session)
        if ids or (user, kind, session) != (None,) * 3
        else None
    )
    result = opened.approve_each(
        chosen, reviewer=reviewer, reason=reason, via="approve --all" if everything else "approve"
    )
    if as_json:
        print_json(result)
    else:
        for change in result.approved:
            say(f"Approved {change.id}  {fitted(change.summary, 23)}")
        if not result.approved and not result.failed:
            say("Nothing pending.")
    for error in result.failed.values():
        complain(error)
    if result.failed:
        raise typer.Exit(max(error.exit_code for error in result.failed.values()))


def reject(
    ids: ChangeIds = None,
    everything: Annotated[bool, typer.Option("--all", help="Every pending change.")] = False,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why.")] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Set changes aside. A rejected lesson is not proposed again.

    Example: `refl reject 3fa9 --reason "only for that one run"`
    """
    if everything == bool(ids):
        raise BadInput("Say what to reject", "Give either ids from `refl pending`, or --all.")
    opened = Store.open(store)
    rejected = opened.reject(*_chosen(opened, ids, user, kind, session), reason=reason)
    if as_json:
        print_json({"rejected": rejected})
    else:
        what = rejected[0] if len(rejected) == 1 else count(len(rejected), "change")
        say(f"Rejected {what}. `refl reopen ID` takes that back.")


def edit(
    id: ChangeId,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The new text, in place of an editor.")
    ] = None,
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Which file; by default SKILL.md.")
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Edit a pending change. The result is a new change to review.

    Example: `refl edit 3fa9 --text "Use pnpm, never npm."`
    """
    from refl.cli.editor import edit_change

    opened = Store.open(store)
    result = edit_change(opened, id, file) if text is None else opened.edit(id, text, file)
    print_staging(result, as_json)


def refresh(id: ChangeId, store: StoreDir = None, as_json: AsJson = False) -> None:
    """Merge a stale change with what was approved since, as a new change.

    Example: `refl refresh 3fa9`
    """
    print_staging(Store.open(store).refresh(id), as_json)


def reopen(
    id: Annotated[str, typer.Argument(metavar="ID", help="A change's id, or its start.")],
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Make a rejected or rolled-back change pending again.

    Example: `refl reopen 3fa9`
    """
    print_staging(Store.open(store).reopen(id), as_json)


def _chosen(
    store: Store, ids: list[str] | None, user: str | None, kind: str | None, session: str | None
) -> list[str]:
    if ids and (user, kind, session) != (None,) * 3:
        raise BadInput("Ids and filters do not combine", "Give one or the other.")
    return ids or [change.id for change in store.pending(user=user, kind=kind, session=session)]
