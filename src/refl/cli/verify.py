from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import interactive, print_changes, print_json, say
from refl.cli.shared import options
from refl.store.change import Change
from refl.text import count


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
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Check that every file matches its receipt. Exits 1 if not.

    With `--base`, a list of signers that git tracks is read from the base.

    `--sign` signs every receipt that no listed key has signed, in one commit that only adds files.
    It refuses a store that does not otherwise verify, but would sign a forged receipt, so read the
    changes that it lists in a terminal.

    JSON: `{ok, files, receipts, problems: [{kind, path, message}], notes, signers, signed}`.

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
