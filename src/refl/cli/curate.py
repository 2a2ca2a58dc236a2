from collections import Counter
from functools import partial

from refl.cli.printing.output import print_how_many_more, say
from refl.cli.printing.progress import progress_bars
from refl.cli.printing.usage import print_activity, size
from refl.cli.shared import options, stores
from refl.cli.shared.rules import print_staging_with_rules
from refl.curate.outdated import Remark
from refl.text import count

_MOST_LISTED = 10


def curate(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Compact old episodes, and propose to reword, retire, merge, promote or enforce entries.

    Turns older than `compact_days` (30) go to the archive, where every word stays indexed, so they
    need no summaries and rank as before. What has been unused for `stale_days` (14) is listed. It
    proposes:

    - to reword or retire an entry that is out of date, and rules for entries that have none, five
      at a time;
    - to archive an entry or a skill that has been unused for `archive_days` (30);
    - to drop an expired entry, and to merge entries of one scope and project that say the same;
    - to make a fact of a user's short statement (never a tool's or an assistant's), once it has
      been a search's best turn `recalls_to_promote` (3) times;
    - to add an insight.

    A rejected or rolled-back proposal is not made again until the entry changes, and at most 50 of
    a kind wait at once.

    JSON: `{staged, skipped, stale, outdated, unchecked, compacted: {turns, bytes_before,
    bytes_after}}`. `stale` is like `most_used` of `status`, and the next two are `[{id, reason}]`.
    """
    with progress_bars() as report:
        result = stores.opened(store).curate(on_progress=partial(report, "Comparing entries"))
    if not as_json and (moved := result.compacted).turns:
        sizes = f"{size(moved.bytes_before)} to {size(moved.bytes_after)}"
        say(f"Compacted {count(moved.turns, 'turn')} into the archive, from {sizes}.")
    if not as_json and result.stale:
        say(f"Stale: {count(len(result.stale), 'entry', 'entries')}. `refl pin ID` keeps one.")
        print_activity(result.stale[:_MOST_LISTED])
        print_how_many_more(len(result.stale), _MOST_LISTED)
    if not as_json:
        _print_outdated(result.outdated)
        _print_unchecked(result.unchecked)
    print_staging_with_rules(result, as_json)


def _print_outdated(remarks: list[Remark]) -> None:
    if remarks:
        say(f"Out of date: {count(len(remarks), 'entry', 'entries')}.")
        for id, reason in remarks[:_MOST_LISTED]:
            say(f"  {id:<12}  {reason}")
        print_how_many_more(len(remarks), _MOST_LISTED)


def _print_unchecked(remarks: list[Remark]) -> None:
    for reason, number in Counter(each.reason for each in remarks).most_common():
        say(f"Not checked: {count(number, 'entry', 'entries')}, since {reason}.", fg="yellow")
