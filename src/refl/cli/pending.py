from typing import TYPE_CHECKING, Annotated

import typer

from refl.cli.printing.output import print_json, print_row, say
from refl.cli.shared import options, stores
from refl.cli.shared.queue import mention_a_model, mention_suggestions, suggestions_of
from refl.cli.shared.rules import print_rules_of, print_with_rules
from refl.errors import BadInput
from refl.text import count

if TYPE_CHECKING:
    from refl.propose.suggestions import Suggestion


def pending(
    rejected: Annotated[bool, typer.Option("--rejected", help="List rejected ones.")] = False,
    suggestions: options.Suggestions = False,
    user: options.OfUser = None,
    kind: options.OfKind = None,
    session: options.OfSession = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """List the changes that await review, best supported first.

    JSON: a list of changes; with `--suggestions`, `[{id, text, score, before, evidence, session,
    type, user, project, expires}]`.

    Example: `refl pending --user alice`
    """
    if rejected and suggestions:
        raise BadInput("--rejected and --suggestions do not combine", "Give one or the other.")
    opened = stores.opened(store)
    if suggestions:
        _list_suggestions(suggestions_of(opened, user, kind, session), as_json)
        return
    listing = opened.rejected if rejected else opened.pending
    changes = listing(user=user, kind=kind, session=session)
    if as_json:
        print_json(changes)
        return
    print_with_rules(changes)
    state, next_step = ("rejected", "refl reopen ID") if rejected else ("pending", "refl review")
    say(f"{len(changes)} {state}. Next: {next_step}" if changes else f"Nothing {state}.")
    if not changes and not rejected:
        mention_suggestions(opened, user)


def _list_suggestions(found: list["Suggestion"], as_json: bool) -> None:
    if as_json:
        print_json(found)
    elif found:
        for each in found:
            print_row(each.id, f"{each.score:.2f}", each.draft, each.text)
            print_rules_of(each.draft)
        say(f"{count(len(found), 'suggestion')}. Next: refl review --suggestions")
        mention_a_model()
    else:
        say("No suggestions.")
