from refl.cli.printing.output import print_in_full, print_json
from refl.cli.shared import options, stores
from refl.review.diff import diff_text


def diff(
    id: options.ChangeId, store: options.StoreDir = None, as_json: options.AsJson = False
) -> None:
    """Show a change: its diff, quote, author, evaluator and warnings.

    A rule is shown in plain words, with what it would have stopped in recorded sessions.

    JSON: a change, with `diff` and `rules: [{change, path, described, rule, was, problem, replay:
    {calls, stopped, asked_for, guessed, stops, complete, problem}}]`.

    Example: `refl diff 3fa9`
    """
    opened = stores.opened(store)
    change = opened.show(id)
    replayer = opened.replayer() if change.touches_rules else None
    if as_json:
        rules = [each.to_json() for each in replayer.of(change)] if replayer else []
        print_json(change.to_json() | {"diff": diff_text(change), "rules": rules})
    else:
        print_in_full(change, replayer)
