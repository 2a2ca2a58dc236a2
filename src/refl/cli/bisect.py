from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import complain, print_in_full, print_json, say
from refl.cli.shared import options
from refl.evaluate.bisection import Step


def bisect(
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="After `--`. Exit 125 skips.")
    ],
    good: Annotated[
        str | None, typer.Option(metavar="ID", help="A change after which it passed.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the approved change after which a command fails. It runs in copies of the store.

    Exit 0 is good, 125 skips, and anything else is bad. One quoted word is a shell line. The search
    goes back until the command passes.

    It is your own command on approved content, so there is no sandbox. In each copy `REFL_STORE`
    names the copy, and skills and memories are rebuilt from the receipts. Other files and agents'
    exports are as they are now, and ignored folders are links to the real ones.

    JSON: `{change, suspects, rollback, steps: [{id, verdict, output}]}`; `change` is null if the
    command passes now.

    Example: `refl bisect -- sh skills/ship-docs/scripts/build.sh`
    """

    def tell(step: Step) -> None:
        complain(f"{step.verdict:<7} {f'after {step.id}' if step.id else 'in the empty store'}")

    result = Store.open(store).bisect(command, good=good, on_step=tell)
    if as_json:
        print_json(result)
    elif result.change is None:
        say("The command passes on what is approved now, so there is nothing to find.")
    else:
        say("The command fails after this change:")
        print_in_full(result.change)
        if result.suspects[1:]:
            say(f"\nSome were skipped, so it is one of: {', '.join(result.suspects)}", fg="yellow")
        print()
        say(f"To undo it: {result.rollback}")
