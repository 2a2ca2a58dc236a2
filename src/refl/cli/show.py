from refl.cli.diff import diff
from refl.cli.shared import options


def show(
    id: options.ChangeId, store: options.StoreDir = None, as_json: options.AsJson = False
) -> None:
    """Show a change with its receipt: who wrote, evaluated and approved it.

    Example: `refl show 3fa9`
    """
    diff(id, store, as_json)
