from functools import partial

from refl.cli.printing.output import print_json, say
from refl.cli.printing.progress import progress_bars
from refl.cli.shared import options, stores
from refl.text import count


def index(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Index and embed everything now, so that no search has to wait for it.

    A search embeds up to 1,500 new texts by itself, for at most 45 seconds, and little of a larger
    backlog. Only a text's first 1,000 characters are embedded, and tool output only once words have
    found it.

    JSON: `{entries, turns, embedded}`; `embedded` is null without an embedder.
    """
    with progress_bars() as report:
        done = stores.opened(store).index(on_progress=partial(report, "Embedding"))
    if as_json:
        print_json(done)
        return
    held = f"{count(done['entries'] or 0, 'entry', 'entries')}, {count(done['turns'] or 0, 'turn')}"
    embedded = done["embedded"]
    rest = (
        "No embedder is in use" if embedded is None else f"Embedded {count(embedded, 'new text')}"
    )
    say(f"Indexed {held}. {rest}.")
