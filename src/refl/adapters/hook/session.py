"""The start and the end of a session."""

from contextlib import closing
from pathlib import Path

from refl.adapters import background
from refl.adapters.hook.event import MOST_TOKENS, Event, Reply


def paused(event: Event) -> Reply:
    """Claude Code waits very briefly here, so the transcript is only queued."""
    if transcript := event.text("transcript_path"):
        background.queue(event.layout, Path(transcript), event.user)
    background.start_worker(event.layout)
    return None


def started(event: Event) -> Reply:
    from refl.adapters.hook.waiting import reminder
    from refl.recall.index import with_sound_caches

    problem = None
    try:
        if transcript := event.text("transcript_path"):
            # A session that is killed never reports its end.
            background.queue(event.layout, Path(transcript), event.user, is_open=True)
        background.start_worker(event.layout)
    except OSError as error:
        problem = f"refl: this session cannot be queued for learning: {error}"
    block = with_sound_caches(event.layout, lambda: _block(event))
    reply = event.reply(additionalContext=block) if block else {}
    if event.text("source") != "compact" and (message := problem or reminder(event.layout)):
        reply["systemMessage"] = message
    return reply


def _block(event: Event) -> str:
    from refl.recall.query import View
    from refl.recall.service import Recall
    from refl.store import settings
    from refl.store.ledger import Ledger

    layout, values = event.layout, settings.load(event.layout.root)
    with closing(Ledger(layout)) as ledger:
        recall = Recall(layout, ledger, values, View(layout.root, event.user, event.folder))
        return recall.context(None, (), min(values["context_budget"], MOST_TOKENS)).text
