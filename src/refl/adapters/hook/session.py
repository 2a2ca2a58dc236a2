"""The start and the end of a session."""

from functools import partial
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

    problem = None
    try:
        if transcript := call.event.transcript:
            # A session that is killed never reports its end.
            background.queue(call.layout, Path(transcript), call.user, is_open=True)
        background.start_worker(call.layout)
    except OSError as error:
        problem = f"refl: this session cannot be queued for learning: {error}"
    block = _block(call)
    notice = None if call.event.is_continued else problem or reminder(*call.layouts)
    return Reply(block, notice or "")


def _block(call: HookCall) -> str:
    from refl.recall.joined import with_joined
    from refl.recall.prompt_block import prompt_block
    from refl.store import settings

    values = settings.load(call.layout.root)
    budget = min(values["context_budget"], call.dialect.most_tokens)
    job = partial(prompt_block, settings=values, query="", skills=(), budget=budget)
    return with_joined(call.layouts, call.user, call.folder, job).text
