from refl.cli.printing.output import interactive, say
from refl.cli.shared import options, stores
from refl.cli.shared.queue import chosen_ids, mention_a_model, mention_suggestions, suggestions_of
from refl.errors import BadInput


def review(
    ids: options.ChangeIds = None,
    suggestions: options.Suggestions = False,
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

    Example: `refl review --kind skill`
    """
    if not interactive():
        raise BadInput(
            "`refl review` needs a terminal", "Use `refl pending`, `refl diff` and `refl approve`."
        )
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
