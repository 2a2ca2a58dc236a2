"""Approved memory for a prompt or for an error, found by words alone: a model loads too slowly."""

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.serving import Serving, serve
from refl.hosts.hooks import Reply
from refl.recall import context
from refl.recall.candidates import NEAR_THE_BEST, best_first
from refl.recall.entry_ranking import EntryRanking
from refl.recall.index import ApprovedEntries
from refl.recall.joined import Find
from refl.recall.query import View
from refl.recall.table import Indexed

_MOST_ENTRIES, _BUDGET = 5, 800
_MOST_OF_AN_ERROR = 0.6  # of its terms, for an entry that has no signature


def for_prompt(call: HookCall) -> Reply:
    def lessons(entries: ApprovedEntries, view: View) -> list[Indexed]:
        return _matches(EntryRanking(entries, view, call.event.text, is_a_prompt=True), 0)

    def block(serving: Serving) -> context.Block:
        changed, gone = serving.news()
        return context.of_these(
            serving.joined, _best(serving, lessons), _BUDGET, changed=changed, gone=gone
        )

    return Reply(serve(call, block))


def for_failure(call: HookCall) -> Reply:
    from refl.formats import failure

    line = failure.error_line(call.event.text)
    if not line:
        return Reply()

    def fixes(entries: ApprovedEntries, view: View) -> list[Indexed]:
        known = entries.where("signature", [failure.signature(line)], entries.in_view(view))
        # An entry with another signature is about another error, however alike the words.
        alike = _matches(EntryRanking(entries, view, line), _MOST_OF_AN_ERROR)
        return known or [each for each in alike if not each.signature]

    def block(serving: Serving) -> context.Block:
        return context.of_these(serving.joined, _best(serving, fixes), _BUDGET)

    return Reply(serve(call, block))


def _matches(ranking: EntryRanking, least: float) -> list[Indexed]:
    found = best_first(ranking.candidates(_MOST_ENTRIES, {})) if ranking.asked else []
    found = [each for each in found if ranking.evidence(each) > least]
    close = [each for each in found if each.relevance >= NEAR_THE_BEST * found[0].relevance]
    return [ranking.loaded[each.row] for each in close[:_MOST_ENTRIES]]


def _best(serving: Serving, find: Find) -> list[Indexed]:
    """One that the agent has keeps its place, or each prompt would bring weaker matches."""
    return list(filter(serving.is_new, serving.joined.find(find)[:_MOST_ENTRIES]))
