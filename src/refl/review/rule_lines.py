"""A change's rules in plain words, as every view of a review shows them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from refl.enforce.describing import described
from refl.enforce.rule import Example, Rule
from refl.propose.rule_changes import LOSSES, RuleChange, rule_changes
from refl.store.change import Change

if TYPE_CHECKING:
    from refl.review.replay import Replay, Replayer

Tone = Literal["rule", "loss", "detail", "stop"]

_MOST_STOPS = 5
_LABELS = {"added": "rule", "kept": "same rule", "changed": "new rule"}
_LABELS |= {"weakened": "weakened", "removed": "removed"}


class RuleLine(NamedTuple):
    label: str
    text: str  # holds users' text, which the printer must make safe
    tone: Tone


def rule_lines(change: Change, replayer: Replayer | None = None) -> Iterator[RuleLine]:
    found = replayer.of(change) if replayer else [(each, None) for each in rule_changes(change)]
    for each, replay in found:
        yield from _changed(each)
        if replay and each.rule:
            yield from _replayed(replay, each.rule, change.id)


def details(rule: Rule) -> Iterator[RuleLine]:
    if rule.instead:
        yield RuleLine("instead", rule.instead, "detail")
    for label, example in (("stops", rule.stops), ("allows", rule.allows)):
        if example:
            yield RuleLine(label, _example(example), "detail")


def _changed(each: RuleChange) -> Iterator[RuleLine]:
    is_bad = each.fate in LOSSES or each.problem
    words = f"No longer: {each.words}" if each.fate == "removed" and each.rule else each.words
    yield RuleLine(_LABELS[each.fate], words, "loss" if is_bad else "rule")
    if each.was and each.rule and described(each.was) != described(each.rule):
        yield RuleLine("was", described(each.was), "loss" if is_bad else "detail")
    if each.rule and each.fate != "removed":
        yield from details(each.rule)


def _replayed(replay: Replay, rule: Rule, id: str) -> Iterator[RuleLine]:
    yield RuleLine("replay", replay.in_words(rule), "detail")
    newest: dict[str, str] = {}
    for stop in replay.stops:
        what = stop.what if (stop.path or "") in stop.what else f"{stop.path}: {stop.what}"
        newest.setdefault(what, stop.time[:10])
    yield from (
        RuleLine("", f"{day}  {what}", "stop") for what, day in [*newest.items()][:_MOST_STOPS]
    )
    if len(newest) > _MOST_STOPS or replay.stopped > len(replay.stops):
        yield RuleLine("", f"`refl diff {id} --json` lists {len(replay.stops)} of them", "stop")


def _example(example: Example) -> str:
    if example.file:
        return (
            f"adding `{example.adds}` to {example.file}"
            if example.adds
            else f"a change to {example.file}"
        )
    after = " and ".join(f"`{each}`" for each in example.ran)
    where = f" on {example.branch}" if example.branch else ""
    return f"`{example.command}`{where}" + (f" after {after}" if after else "")
