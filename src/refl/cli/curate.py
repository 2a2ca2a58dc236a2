from functools import partial

from refl.api import Store
from refl.cli.printing.output import print_how_many_more, print_staging, say
from refl.cli.printing.progress import progress_bars
from refl.cli.printing.usage import print_activity, size
from refl.cli.shared import options
from refl.text import count

_MOST_STALE = 10


def curate(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Compact old episodes, and propose to merge, archive, drop and promote entries."""
    with progress_bars() as report:
        result = Store.open(store).curate(on_progress=partial(report, "Comparing entries"))
    if not as_json and (moved := result.compacted).turns:
        sizes = f"{size(moved.bytes_before)} to {size(moved.bytes_after)}"
        say(f"Compacted {count(moved.turns, 'turn')} into the archive, from {sizes}.")
    if not as_json and result.stale:
        say(f"Stale: {count(len(result.stale), 'entry', 'entries')}. `refl pin ID` keeps one.")
        print_activity(result.stale[:_MOST_STALE])
        print_how_many_more(len(result.stale), _MOST_STALE)
    print_staging(result, as_json)
