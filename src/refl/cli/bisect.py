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
