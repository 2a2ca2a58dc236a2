from typing import Annotated

import typer

from refl.cli.printing.output import interactive, print_changes, print_in_full, print_json, say
from refl.cli.shared import options, stores
from refl.review.rollback import Rollback
from refl.store.change import Change
from refl.text import count


def rollback(
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="This change alone.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="All from a session.")] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="All by an author.")] = None,
    to: Annotated[
        str | None, typer.Option(metavar="ID", help="All after a change or commit.")
    ] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="Only list what can be undone.")
    ] = False,
    yes: options.Yes = False,
    reviewer: options.Reviewer = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Undo a change, or a group, as a new commit. Later changes stay.

    If later changes touched the same file, the merged undo is shown first; without a terminal
    or `--yes` it is staged for review.

    JSON: `{change, staged, skipped, merged_with, derived, others}`. `change` is null unless
    committed, and `others` has the other store's. With `--list`, a list of changes.

    Example: `refl rollback --id 3fa9`
    """
    opened = stores.opened(store)
    if only_list:
        changes = opened.rollback_candidates(id, session=session, author=author, to=to)
        if as_json:
            print_json(changes)
        elif changes:
            print_changes(changes)
        else:
            say("Nothing to roll back.")
        return
    confirm = _confirm if interactive() and not as_json else None
    result = opened.rollback(
        id, session=session, author=author, to=to, yes=yes, reviewer=reviewer, confirm=confirm
    )
    if as_json:
        print_json(result)
    else:
        for each in (result, *result.others):
            _print_rollback(each, shown=confirm is not None and not yes)


def _confirm(undo: Change, merged_with: list[str]) -> bool:
    _print_undo(undo, merged_with)
    return typer.confirm("Roll back?")


def _print_undo(undo: Change, merged_with: list[str]) -> None:
    print_in_full(undo)
    if merged_with:
        say(f"\nThis undo is merged with later changes, which stay: {', '.join(merged_with)}")


def _print_rollback(result: Rollback, shown: bool) -> None:
    undo = result.change or next(iter(result.staged), None)
    if undo and result.merged_with and not shown:
        _print_undo(undo, result.merged_with)
    if result.change:
        undone = result.change.reverts_all
        say(f"Rolled back {undone[0] if len(undone) == 1 else count(len(undone), 'change')}.")
        say(f"To take that back: refl rollback --id {result.change.id}", dim=True)
    elif waiting := undo.id if undo else next((each.id for each in result.skipped), None):
        say(f"Not rolled back yet: the undo is staged for review. Next: refl approve {waiting}")
    else:
        say("Nothing was rolled back.")
    if result.derived:
        say("These were derived from it and stay as they are:", fg="yellow")
        print_changes(result.derived)
