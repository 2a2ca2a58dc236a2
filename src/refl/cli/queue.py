"""Commands that work through the pending changes."""

from typing import TYPE_CHECKING, Annotated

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
    print_suggestions,
    say,
)
from refl.errors import BadInput
from refl.text import count

if TYPE_CHECKING:
    from refl.propose.suggestions import Suggestion

Suggestions = Annotated[
    bool, typer.Option("--suggestions", help="The lessons that were too unsure to stage.")
]


def review(
    ids: ChangeIds = None,
    suggestions: Suggestions = False,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    reviewer: Reviewer = None,
    store: StoreDir = None,
) -> None:
    """Decide on the pending changes, from a list that is grouped by subject.

    Keys: space marks a row, m its group and * all; enter opens the diff; a approve, r reject,
    e edit, i edit in place, t run its checks, s skip, u undo, q quit.

    With `--suggestions`: t take, e edit, d drop, s skip, u undo, q quit.

    Example: `refl review --kind skill`
    """
    if not interactive():
        raise BadInput(
            "`refl review` needs a terminal", "Use `refl pending`, `refl diff` and `refl approve`."
        )
    from refl.cli.review_session import review_changes
    from refl.cli.review_suggestions import review_suggestions

    opened = Store.open(store)
    if suggestions:
        if ids:
            raise BadInput("Ids and --suggestions do not combine", "Give one or the other.")
        if found := _suggestions(opened, user, kind, session):
            review_suggestions(opened, found, reviewer)
            _mention_a_model()
        else:
            say("No suggestions.")
        return
    if ids:
        changes = [opened.show(id) for id in _chosen(opened, ids, user, kind, session)]
    else:
        changes = opened.pending(user=user, kind=kind, session=session)
    if changes:
        review_changes(opened, changes, reviewer, as_list=not ids and len(changes) > 1)
    else:
        say("Nothing pending.")
    if not changes or not opened.pending():
        _mention_suggestions(opened, user)


def pending(
    rejected: Annotated[bool, typer.Option("--rejected", help="List rejected ones.")] = False,
    suggestions: Suggestions = False,
    user: OfUser = None,
    kind: OfKind = None,
    session: OfSession = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """List the changes that await review, best supported first.

    Example: `refl pending --user alice`
    """
    if rejected and suggestions:
        raise BadInput("--rejected and --suggestions do not combine", "Give one or the other.")
    opened = Store.open(store)
    if suggestions:
        _list_suggestions(_suggestions(opened, user, kind, session), as_json)
        return
    changes = (opened.rejected if rejected else opened.pending)(
        user=user, kind=kind, session=session
    )
    if as_json:
        print_json(changes)
        return
    print_changes(changes)
    state, next_step = ("rejected", "refl reopen ID") if rejected else ("pending", "refl review")
    say(f"{len(changes)} {state}. Next: {next_step}" if changes else f"Nothing {state}.")
    if not changes and not rejected:
        _mention_suggestions(opened, user)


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


def _suggestions(
    store: Store, user: str | None, kind: str | None, session: str | None
) -> list["Suggestion"]:
    from refl.review.listing import narrowed

    found = store.suggestions(user)
    drafts = narrowed([each.draft for each in found], None, kind, session)
    wanted = {draft.lesson_keys for draft in drafts}
    return [each for each in found if each.draft.lesson_keys in wanted]


def _list_suggestions(found: list["Suggestion"], as_json: bool) -> None:
    if as_json:
        print_json(found)
    elif found:
        print_suggestions(found)
        say(f"{count(len(found), 'suggestion')}. Next: refl review --suggestions")
        _mention_a_model()
    else:
        say("No suggestions.")


def _mention_suggestions(store: Store, user: str | None) -> None:
    try:
        found = store.suggestions(user)
    except BadInput as error:  # they were not asked for, so this is no failure
        complain(error)
        return
    if found:
        say(f"{count(len(found), 'suggestion')} to look at: `refl review --suggestions`")
        _mention_a_model()


def _mention_a_model() -> None:
    """Only turns that no capable model has read leave suggestions."""
    say("No capable model read these sessions. One would find more: `refl models choose`")
