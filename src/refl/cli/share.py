from typing import Annotated

import typer

from refl.cli.printing.output import (
    interactive,
    print_in_full,
    print_json,
    print_skipped,
    say,
)
from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules
from refl.errors import BadInput
from refl.propose.staging import Staging
from refl.text import count, one_line


def share(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Your entries, or skills' names.")],
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Commit them there, for a pull request.")
    ] = None,
    no_quotes: Annotated[
        bool, typer.Option("--no-quotes", help="Leave out the words that they came from.")
    ] = False,
    yes: options.Yes = False,
    reviewer: options.Reviewer = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage approved private entries in the project's store, for the team.

    With `--branch` it shows them, asks, and makes one commit on that branch. Your work tree and
    your current branch stay as they are.

    Example: `refl share 3fa9 77c1 --branch team-rules`
    """
    pair = stores.required_pair(stores.opened(store), "`refl share`")
    can_ask = interactive() and not as_json and not yes

    def takes_quotes(quotes: list[str]) -> bool:
        if no_quotes or not quotes:
            return False
        if not as_json:
            say("These words of yours would go with them:", bold=True)
            for quote in quotes:
                say(f"  “{one_line(quote)}”")
        return typer.confirm("Include the quotes?", default=True) if can_ask else True

    def confirm(planned: Staging) -> bool:
        for change in planned.staged if not as_json else ():
            print_in_full(change, pair.replayer() if change.touches_rules else None)
        if not yes and not can_ask:
            raise BadInput("Nothing was committed", "If that is what to share, add --yes.")
        question = f"Commit {count(len(planned.staged), 'change')} to {branch}?"
        return yes or typer.confirm(question)

    result = pair.share(
        *ids, branch=branch, reviewer=reviewer, takes_quotes=takes_quotes, confirm=confirm
    )
    if as_json:
        print_json(result)
    elif not branch:
        print_staging_with_rules(result, as_json)
    elif result.staged:
        print_skipped(result.skipped)
        say(f"Committed {count(len(result.staged), 'change')} to {branch}.")
        say(f"Next: `git push -u origin {branch}`, and open a pull request.")
    else:
        print_skipped(result.skipped)
        say("Nothing was committed.")
