"""What `learn` prints. A first import has dozens of changes, and still fits on a screen."""

from collections import Counter
from typing import TYPE_CHECKING

from refl.cli.output import fitted, print_changes, print_skipped, say
from refl.text import count

if TYPE_CHECKING:
    from refl.learn.pipeline import Learning
    from refl.propose.staging import Skipped
    from refl.store.change import Change

_MOST_CHANGES = 8
_MOST_SKIPPED = 4


def print_learning(result: "Learning", dry_run: bool) -> None:
    if result.sessions:
        ends = Counter(each.outcome for each in result.evaluations if each.outcome != "unknown")
        judged = f" ({', '.join(f'{end}: {n}' for end, n in ends.items())})" if ends else ""
        turns, read = count(result.user_turns, "user turn"), count(result.sessions, "session")
        say(f"Read {turns} in {read}{judged}.")
    if dry_run:
        _print_dry_run(result)
        return
    _print_staged(result.staged)
    _print_skipped(result.skipped)
    _print_models(result)
    _print_next_step(result)


def _print_dry_run(result: "Learning") -> None:
    for file in result.files:
        say(f"Would read {file}", dim=True)
    for change in result.would_stage:
        say(f"Would stage  {fitted(change.summary, 13)}")
    if result.suggested:
        say(f"Would keep {count(result.suggested, 'suggestion')} outside the queue.")
    _print_skipped(result.skipped)
    say("A dry run: no model was called, and nothing was kept.")


def _print_staged(changes: list["Change"]) -> None:
    if len(changes) <= _MOST_CHANGES + 1:
        print_changes(changes)
        return
    most_said = sorted(changes, key=lambda change: -change.support[0])
    print_changes(most_said[:_MOST_CHANGES])
    rest = most_said[_MOST_CHANGES:]
    warned = sum(bool(change.warnings) for change in rest)
    say(f"and {len(rest)} more{f', {warned} with a warning' if warned else ''}", dim=True)


def _print_skipped(skipped: list["Skipped"]) -> None:
    """Refusals are all shown. The lines about the whole run come last, so those are kept."""
    usual = [each for each in skipped if not each.refused]
    if len(usual) <= _MOST_SKIPPED:
        print_skipped(skipped)
        return
    shown = [each for each in usual if not each.id][-_MOST_SKIPPED:]
    print_skipped([each for each in skipped if each.refused] + shown)
    more = count(len(usual) - len(shown), "lesson")
    say(f"Skipped: {more} that the store has seen or has no use for.", dim=True)


def _print_models(result: "Learning") -> None:
    if result.sessions and (formats := result.without_model):
        some = f"the {' and '.join(formats)} sessions" if result.budget else "these sessions"
        say(f"No capable model read {some}. One would find more: `refl models choose`")
    if use := result.budget:
        if result.out_of_budget:
            turns, sessions = result.unread.user_turns, result.unread.sessions
            left = f"{count(turns, 'user turn')} in {count(sessions, 'session')}"
            say(f"The budget is spent: {use}. Left to read: {left if turns else 'nothing'}.")
            say("Run this again tomorrow, or after `refl config daily_tokens NUMBER`.")
        elif use.used_by_this_run:
            say(f"The model used about {use.used_by_this_run:,} tokens; {use}.", dim=True)


def _print_next_step(result: "Learning") -> None:
    if result.suggested:
        kept = count(result.suggested, "suggestion")
        say(f"Kept {kept}, too unsure to stage: refl review --suggestions")
    if result.staged:
        say(f"Staged {count(len(result.staged), 'change')}. Next: refl review")
    else:
        say("Nothing staged.")
