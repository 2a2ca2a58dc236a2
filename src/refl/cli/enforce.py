from functools import partial
from typing import Annotated, Any

import typer

from refl.cli.printing.output import print_json, print_skipped, print_staged_total, say
from refl.cli.shared import options, stores
from refl.cli.shared.editor import edit_text
from refl.cli.shared.rules import print_rule, print_with_rules
from refl.errors import BadInput
from refl.propose.enforce import Enforcement

_WAYS = (
    "--command 'git push --force|-f' --instead 'git push --force-with-lease'",
    "--command 'git push' --first 'make lint'",
    "--content console.log --files 'src/**/*.ts'",
    "--path vendor/",
    "--edit",
)


def _many(metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=f"{help} Repeatable.")
    return option


def enforce(
    id: Annotated[str, typer.Argument(metavar="ID", help="An approved or a pending memory.")],
    command: Annotated[
        list[str] | None, _many("PATTERN", "A program, with the words that it must have.")
    ] = None,
    first: Annotated[
        list[str] | None, _many("PATTERN", "Allow --command once this has run since the last edit.")
    ] = None,
    branch: Annotated[
        list[str] | None, _many("NAME", "Stop --command only on this branch, or a push to it.")
    ] = None,
    path: Annotated[list[str] | None, _many("GLOB", "Files that must not change.")] = None,
    content: Annotated[list[str] | None, _many("CODE", "Code that must not be added.")] = None,
    files: Annotated[list[str] | None, _many("GLOB", "Where --content holds.")] = None,
    unless: Annotated[
        list[str] | None, _many("PATTERN", "A command, or files, that are exempt.")
    ] = None,
    instead: Annotated[
        str | None, typer.Option(metavar="WORDS", help="What the agent is told to do.")
    ] = None,
    action: Annotated[str | None, typer.Option(metavar="NAME", help="deny, ask or warn.")] = None,
    stops: Annotated[
        str | None, typer.Option(metavar="EXAMPLE", help="A command, path or code that it stops.")
    ] = None,
    allows: Annotated[
        str | None, typer.Option(metavar="EXAMPLE", help="A near miss that it allows.")
    ] = None,
    rule: Annotated[
        int | None, typer.Option(metavar="N", help="Which of its rules, if it has several.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add a rule beside those it has.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Remove its rules, or --rule N.")
    ] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Open its rules in your editor.")] = False,
    author: options.Author = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Add, change or remove a lesson's rule. That is staged, and needs approval.

    With no option it shows the rule, or proposes the one that the lesson's wording gives.

    Example: `refl enforce 3fa9 --command npm --instead pnpm`

    Example: `refl enforce 3fa9 --action warn`
    """
    opened = stores.opened(store)
    patterns = {"commands": command, "first": first, "paths": path, "content": content}
    patterns |= {"files": files, "unless": unless, "branches": branch}
    given: dict[str, Any] = {name: value for name, value in patterns.items() if value}
    words = {"instead": instead, "action": action, "stops": stops, "allows": allows, "rule": rule}
    given |= {name: value for name, value in words.items() if value is not None}
    given |= {name: True for name, value in (("add", add), ("remove", remove)) if value}
    if edit and given:
        raise BadInput("--edit takes no other change with it", "Give it alone.")
    if edit:
        stage = partial(opened.enforce, id, author=author)
        result = edit_text(opened, "rules.yaml", opened.editable_rules(id), stage)
    else:
        result = opened.enforce(id, author=author, **given)
    if as_json:
        print_json(result)
    elif result.staged:
        print_with_rules(result.staged, opened.replayer())
        print_staged_total(result.staged)
    elif given or edit or not result.is_unchanged:
        print_skipped(result.skipped)
        print_staged_total([])
    else:
        _print_present(result)


def _print_present(result: Enforcement) -> None:
    id = result.skipped[0].id
    for number, each in enumerate(result.rules, 1):
        print_rule(f"rule {number}" if result.rules[1:] else "rule", each)
    if result.rules:
        say(f"To change that: `refl enforce {id} --edit`, --remove, or an option such as --action.")
        return
    say(f"{id} has no rule, and its wording gives none. Write one, in one of these ways:")
    for way in _WAYS:
        print(f"  refl enforce {id} {way}")
