"""What an agent gets at its start, and again when its context is compacted or cleared."""

import os

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.serving import Serving, serve
from refl.recall import context
from refl.store import settings


def opening_block(call: HookCall) -> str:
    budget = min(settings.load(call.layout.root)["context_budget"], call.dialect.most_tokens)

    def block(serving: Serving) -> context.Block:
        if not _is_resumed(call):
            for record in serving.records.values():
                record.lose_context(is_summarised=call.event.is_continued)
        serving.joined.find(lambda entries, view: entries.warn_of_strays(view) or [])
        sections = context.by_kind(serving.joined)
        new = {name: list(filter(serving.is_new, found)) for name, found in sections.items()}
        return context.fitted(serving.joined, new, budget)

    return serve(call, block)


def _is_resumed(call: HookCall) -> bool:
    """Only such a session starts with a transcript, and with all that it was told."""
    return not call.event.has_lost_context and os.path.isfile(call.event.transcript)
