"""The start and the end of a session."""

from contextlib import closing
from pathlib import Path

from refl.adapters import background
from refl.adapters.hook.call import HookCall
from refl.hosts.hooks import Reply


def paused(call: HookCall) -> Reply:
    """A host waits very briefly here, so the transcript is only queued."""
    if transcript := call.event.transcript:
        background.queue(call.layout, Path(transcript), call.user)
    background.start_worker(call.layout)
    return Reply()


def started(call: HookCall) -> Reply:
    from refl.adapters.hook.waiting import reminder
    from refl.recall.index import with_sound_caches

    problem = None
    try:
        if transcript := call.event.transcript:
            # A session that is killed never reports its end.
            background.queue(call.layout, Path(transcript), call.user, is_open=True)
        background.start_worker(call.layout)
    except OSError as error:
        problem = f"refl: this session cannot be queued for learning: {error}"
    block = with_sound_caches(call.layout, lambda: _block(call))
    notice = None if call.event.is_continued else problem or reminder(call.layout)
    return Reply(block, notice or "")


def _block(call: HookCall) -> str:
    from refl.recall.query import View
    from refl.recall.service import Recall
    from refl.store import settings
    from refl.store.ledger import Ledger

    layout, values = call.layout, settings.load(call.layout.root)
    with closing(Ledger(layout)) as ledger:
        recall = Recall(layout, ledger, values, View(layout.root, call.user, call.folder))
        budget = min(values["context_budget"], call.dialect.most_tokens)
        return recall.context(None, (), budget).text
