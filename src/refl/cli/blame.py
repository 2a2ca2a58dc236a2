from typing import Annotated

import typer

from refl.cli.printing.output import fitted, paint, print_json, say
from refl.cli.shared import options, stores
from refl.text import one_line


def blame(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file, skill name or memory id.")],
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show which change wrote each line, who approved it, and from which words.

    JSON: `[{line, text, id, summary, author, evaluator, reviewer, evidence, edited_by,
    restored_by}]`.

    Example: `refl blame ship-docs`
    """
    lines = stores.opened(store).blame(path)
    if as_json:
        print_json(lines)
        return
    from refl.review.facts import describe_evaluator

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
        if change.upstream:
            say(f"  taken from    {change.upstream}")
        for evidence in change.evidence:
            say(f"  from          “{one_line(evidence.quote)}”")
