"""What an agent gets at its start, and again when its context is compacted or cleared.

A lesson among many is followed less often than one that comes when it applies, and a lesson comes
only once. So the start has what nothing else is sure to bring, and the rest only if it is little.
"""

import os

from refl.adapters.hook import in_block
from refl.adapters.hook.call import HookCall
from refl.adapters.hook.serving import Serving, serve
from refl.adapters.hook.timing import is_about_certain_files, is_an_order
from refl.adapters.hook.tool import top_of
from refl.enforce.in_force import in_force
from refl.recall import context
from refl.recall.index import ApprovedEntries
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store import settings

_FEW = 10  # lessons
_MAY_WAIT = ("rules", "other", "errors")
_MORE = "More comes when it applies, and `refl recall WORDS` searches it all.\n"


def opening_block(call: HookCall) -> str:
    budget = min(settings.load(call.layout.root)["context_budget"], call.dialect.most_tokens)

    def block(serving: Serving) -> context.Block:
        if not _is_resumed(call):
            for record in serving.records.values():
                record.lose_context(is_summarised=call.event.is_continued)
        serving.joined.find(_warn_of_strays)
        sections = context.by_kind(serving.joined)
        if not _is_resumed(call):
            in_block.note_as_served(call, serving, sections)
        later = _for_later(call, serving, sections)
        new = {
            name: [each for each in found if each not in later and serving.is_new(each)]
            for name, found in sections.items()
        }
        ending = _MORE if later and any(new.values()) else ""
        return context.for_a_hook(serving.joined, new, budget, ending)

    return serve(call, block)


def _is_resumed(call: HookCall) -> bool:
    """Only such a session starts with a transcript, and with all that it was told."""
    return not call.event.has_lost_context and os.path.isfile(call.event.transcript)


def _warn_of_strays(entries: ApprovedEntries, view: View) -> list[Indexed]:
    entries.warn_of_strays(view)
    return []


def _for_later(
    call: HookCall, serving: Serving, sections: dict[str, list[Indexed]]
) -> set[Indexed]:
    rules, top = in_force(call.layouts, call.user, call.folder).rules, top_of(call)
    # A warning comes with the call's result, which is too late.
    stopping = {each.id for each in rules if each.rule.action != "warn"}
    lessons = [each for name in _MAY_WAIT for each in sections[name]]
    of_files, findable = set(), set()
    for entry in (each for each in lessons if not each.pinned):
        text = serving.joined.text(entry) or ""
        if entry.section != "errors" and is_about_certain_files(text, top):
            of_files.add(entry)
        elif entry.signature or entry.id in stopping or not is_an_order(entry, text):
            findable.add(entry)
    return of_files if len(lessons) - len(of_files) <= _FEW else of_files | findable
