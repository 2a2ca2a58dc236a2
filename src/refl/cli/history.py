"""Commands about approved changes."""

import sys
from typing import Annotated

import typer

from refl.api import Store
from refl.cli import queue
from refl.cli.options import AsJson, ChangeId, Reviewer, StoreDir
from refl.cli.output import fitted, interactive, paint, print_changes, print_json, say
from refl.review.rollback import Rollback
from refl.store.change import Change
from refl.text import count, one_line

_SCREENFUL = 20


def log(
    path: Annotated[
        str | None, typer.Argument(metavar="PATH", help="A file, skill or memory.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            metavar="N",
            min=0,
            help=f"How many; 0 for all. In a terminal, {_SCREENFUL}.",
        ),
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """List approved changes, newest first.

    Example: `refl log ship-docs -n 5`
    """
    cut = limit is None and not as_json and sys.stdout.isatty()
    changes = Store.open(store).log(_SCREENFUL + 1 if cut else limit or None, path)
    if as_json:
        print_json(changes)
        return
    for change in changes[: _SCREENFUL if cut else None]:
        print_changes([change])
        people = f"by {_name(change.author)}, evaluator {change.evaluator.kind}"
        say(f"{'':14}{fitted(f'{people}, approved by {_name(change.reviewer)}', 14)}", dim=True)
    if not changes:
        say("Nothing approved yet.")
    elif cut and len(changes) > _SCREENFUL:
        say("Older changes: refl log -n 0")


def show(id: ChangeId, store: StoreDir = None, as_json: AsJson = False) -> None:
    """Show a change with its receipt: who wrote, evaluated and approved it.

    Example: `refl show 3fa9`
    """
    queue.diff(id, store, as_json)


def blame(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file, skill name or memory id.")],
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Show which change wrote each line, who approved it, and from which words.

    Example: `refl blame ship-docs`
    """
    lines = Store.open(store).blame(path)
    if as_json:
        print_json(lines)
        return
    from refl.cli.render import describe_evaluator

    for line in lines:
        source = (
            paint(line.change.id, fg="yellow") if line.change else paint("unapproved  ", fg="red")
        )
        print(source, paint(f"{line.line:>3}", dim=True), paint(line.text.expandtabs(4)))
    for change in {line.change.id: line.change for line in lines if line.change}.values():
        print(f"\n{paint(change.id, fg='yellow')}  {fitted(change.summary, 14)}")
        say(f"  written by    {', edited by '.join((change.author, *change.edited_by))}")
        say(f"  evaluated by  {describe_evaluator(change)}")
        say(f"  approved by   {change.reviewer}")
        for evidence in change.evidence:
            say(f"  from          “{one_line(evidence.quote)}”")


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
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    reviewer: Reviewer = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Undo a change, or a group, as a new commit. Later changes stay.

    If later changes touched the same file, the merged undo is shown first; without a terminal
    or `--yes` it is staged for review.

    Example: `refl rollback --id 3fa9`
    """
    opened = Store.open(store)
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
        _print_rollback(result, shown=confirm is not None and not yes)


def verify(
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Receipts may only be added since this.")
    ] = None,
    allowed_signers: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Each receipt must be signed by a key in this file."),
    ] = None,
    sign: Annotated[
        bool, typer.Option("--sign", help="First sign the receipts that lack a signature.")
    ] = False,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Check that every file matches its receipt. Exits 1 if not.

    With `--base`, a list of signers that git tracks is read from the base.

    Example: `refl verify --base origin/main --allowed-signers .refl/allowed_signers`
    """
    opened = Store.open(store)
    confirm = _confirm_signing if interactive() and not as_json else None
    signed = opened.sign(allowed_signers, confirm=confirm) if sign else []
    report = opened.verify(base=base, allowed_signers=allowed_signers)
    if as_json:
        print_json(report.to_json() | ({"signed": signed} if sign else {}))
    else:
        if sign:
            say(f"Signed {count(len(signed), 'receipt')}.")
        for note in report.notes:
            say(f"Note: {note.message}", fg="yellow")
        for problem in report.problems:
            say(problem.message, fg="red")
        for signer, number in (report.signers or {}).items():
            say(f"{count(number, 'receipt')} signed by {signer}", dim=True)
        checked = f"{count(report.files, 'file')} and {count(report.receipts, 'receipt')} checked"
        say(f"{checked}: {'all match' if report.ok else count(len(report.problems), 'problem')}.")
    if not report.ok:
        raise typer.Exit(1)


def _confirm_signing(changes: list[Change]) -> bool:
    print_changes(changes)
    return typer.confirm(f"Vouch for {count(len(changes), 'change')} with your key?")


def _name(identity: str | None) -> str:
    return (identity or "").partition(" <")[0]


def _confirm(undo: Change, merged_with: list[str]) -> bool:
    _print_undo(undo, merged_with)
    return typer.confirm("Roll back?")


def _print_undo(undo: Change, merged_with: list[str]) -> None:
    from refl.cli import render

    render.print_change(undo)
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
