"""A request that holds only a session's new turns. They mean little without the ones before."""

from contextlib import closing
from dataclasses import replace

from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import withholding
from refl.learn.bookmarks import Bookmarks
from refl.learn.withholding import Reach
from refl.recall import episodes
from refl.store.layout import Layout

_MOST_EARLIER = 50


def in_context(
    layout: Layout, new: Transcript, asked: Reach | None
) -> tuple[Transcript, Reach | None]:
    """`asked` is what the last request left to be withheld. What this one leaves is given back."""
    turns, asked = withholding.carried_over(new, asked)
    return replace(new, turns=[*_earlier(layout, new), *turns]), asked


def _earlier(layout: Layout, new: Transcript) -> list[Turn]:
    """Only turns that count as read: one that was recorded in another form would teach again."""
    own = {turn.id for turn in new.turns}  # which an earlier attempt may have recorded
    last = episodes.last_turns(layout, new.session or "", new.user, _MOST_EARLIER + len(own))
    earlier = replace(new, turns=[turn for turn in last if turn.id not in own][-_MOST_EARLIER:])
    with closing(Bookmarks(layout)) as bookmarks:
        return bookmarks.read_among(earlier)
