from typing import Annotated

import typer

from refl.cli.printing.output import interactive, say
from refl.cli.shared import options, stores
from refl.cli.shared.queue import chosen_ids, mention_a_model, mention_suggestions, suggestions_of
from refl.errors import BadInput


def review(
    ids: options.ChangeIds = None,
    suggestions: options.Suggestions = False,
    web: Annotated[
        bool, typer.Option("--web", help="In your browser, with a one-time link.")
    ] = False,
    user: options.OfUser = None,
    kind: options.OfKind = None,
    session: options.OfSession = None,
    reviewer: options.Reviewer = None,
    store: options.StoreDir = None,
) -> None:
    """Decide on the pending changes, from a list that is grouped by subject.

    Keys: space marks a row, m its group and * all; enter opens the diff; a approve, r reject,
    e edit, i edit in place, o omit its rule, w private or shared, t run its checks, s skip,
    u undo, q quit.

    With `--suggestions`: t take, e edit, d drop, s skip, u undo, q quit.

    With `--web`, the review is a page that only this machine can reach, until Ctrl-C. It needs
    the extra `serve`.

    In the terminal, a row is approved only if it has been on screen whole and has not changed
    since. Skills, removals, long texts and blocking findings are approved from their diffs. Pasted
    text decides nothing.

    Example: `refl review --kind skill`
    """
    if not interactive():  # with --web too, or an agent could read the link from its pipe
        raise BadInput(
            "`refl review` needs a terminal", "Use `refl pending`, `refl diff` and `refl approve`."
        )
    if web:
        _in_browser(
            store, reviewer, ids, suggestions, {"user": user, "kind": kind, "session": session}
        )
        return
    from refl.cli.screens.session import review_changes  # these load Rich
    from refl.cli.screens.suggestions import review_suggestions

    opened = stores.opened(store)
    if suggestions:
        if ids:
            raise BadInput("Ids and --suggestions do not combine", "Give one or the other.")
        if found := suggestions_of(opened, user, kind, session):
            review_suggestions(opened, found, reviewer)
            mention_a_model()
        else:
            say("No suggestions.")
        return
    if ids:
        changes = [opened.show(id) for id in chosen_ids(opened, ids, user, kind, session)]
    else:
        changes = opened.pending(user=user, kind=kind, session=session)
    if changes:
        review_changes(opened, changes, reviewer, as_list=not ids and len(changes) > 1)
    else:
        say("Nothing pending.")
    if not changes or not opened.pending():
        mention_suggestions(opened, user)


def _in_browser(
    store: str | None,
    reviewer: str | None,
    ids: list[str] | None,
    suggestions: bool,
    filters: dict[str, str | None],
) -> None:
    """The options choose where the page opens."""
    from urllib.parse import urlencode

    from refl.serve import require_extra

    require_extra()
    from refl.cli.screens.browser import review_in_browser

    if ids and (ids[1:] or suggestions or any(filters.values())):
        raise BadInput("The page opens at one place", "Give one id, or filters, or neither.")
    opened = stores.opened(store)
    place = f"queue/{opened.show(ids[0]).id}" if ids else "suggestions" if suggestions else "queue"
    query = urlencode({name: value for name, value in filters.items() if value})
    review_in_browser(opened, reviewer, f"#/{place}?{query}".rstrip("?"))
