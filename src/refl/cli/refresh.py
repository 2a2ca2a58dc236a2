from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules


def refresh(
    id: options.ChangeId, store: options.StoreDir = None, as_json: options.AsJson = False
) -> None:
    """Merge a stale change with what was approved since, as a new change.

    Example: `refl refresh 3fa9`
    """
    print_staging_with_rules(stores.opened(store).refresh(id), as_json)
