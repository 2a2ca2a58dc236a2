from refl.cli.printing.output import print_in_full, print_json
from refl.cli.shared import options, stores
from refl.review.diff import diff_text


def diff(
    id: options.ChangeId, store: options.StoreDir = None, as_json: options.AsJson = False
) -> None:
    """Show a change: its diff, quote, author, evaluator and warnings.

    Example: `refl diff 3fa9`
    """
    change = stores.opened(store).show(id)
    if as_json:
        print_json(change.to_json() | {"diff": diff_text(change)})
    else:
        print_in_full(change)
