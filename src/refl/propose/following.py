"""A rule follows its lesson's words: it is never left under words that say something else."""

from collections.abc import Iterable
from typing import NamedTuple

from refl.claims.relation import relate
from refl.claims.terms import claim_of
from refl.enforce.describing import described
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule, without_examples
from refl.errors import BadInput
from refl.formats import memory
from refl.propose.merge import merge
from refl.propose.rules import of_wording, proposed_for
from refl.store.entry import Entry, entry_in
from refl.store.files import Content


class Followed(NamedTuple):
    enforce: str | None
    notes: tuple[str, ...] = ()  # for the reviewer, on each chosen rule that is lost


def following(old: Entry, new: Entry) -> Followed:
    """The rules of `old`, once it has the words of `new`."""
    if not old.enforce:
        return Followed(proposed_for(new))
    if rules_still_fit(old, new.text):
        return Followed(old.enforce)
    return in_place_of(old, as_json(list(of_wording(new.text))))


def in_place_of(old: Entry, enforce: str | None) -> Followed:
    kept = _meanings(_readable(enforce))
    lost = [rule for rule in chosen_rules(old) if without_examples(rule) not in kept]
    note = "drops a rule that was set for other words (`refl enforce` sets it again): "
    return Followed(enforce, tuple(note + described(rule) for rule in lost))


def rules_still_fit(old: Entry, text: str) -> bool:
    """The rules that the two wordings give decide. If neither gives any, their claims do."""
    was, now = _meanings(of_wording(old.text)), _meanings(of_wording(text))
    advice = " ".join(rule.instead for rule in _readable(old.enforce))
    if was != now or _words(advice) & _words(old.text) - _words(text):
        return False
    return bool(now) or old.text == text or relate(old.text, text) == "same"


def chosen_rules(entry: Entry) -> list[Rule]:
    """Those that its wording does not give: a person or a model wrote them."""
    given = _meanings(of_wording(entry.text)) if entry.enforce else set()
    return [rule for rule in _readable(entry.enforce) if without_examples(rule) not in given]


def followed(old: Content | None, new: Content, path: str) -> tuple[Content, tuple[str, ...]]:
    """A memory's new bytes, with its rule in step unless they bring a rule of their own."""
    was, now = entry_in(old, path), entry_in(new, path)
    if not was or not now or was.text == now.text or was.enforce != now.enforce:
        return new, ()
    enforce, notes = following(was, now)
    return with_rules(new, enforce, path), notes


def merged(
    base: Content | None, current: Content | None, wanted: Content | None, path: str
) -> tuple[Content | None, tuple[str, ...]]:
    """`merge`, except that a rule is taken whole from one side, and then follows the words."""
    old, ours, theirs = (entry_in(each, path) for each in (base, current, wanted))
    if not (base and current and wanted and old and ours and theirs):
        return merge(base, current, wanted, path), ()
    if len({base, current, wanted}) < 3 or not (old.enforce or ours.enforce or theirs.enforce):
        return merge(base, current, wanted, path), ()
    bare = [with_rules(each, None, path) for each in (base, current, wanted)]
    result = merge(bare[0], bare[1], bare[2], path)
    if not result or not (new := entry_in(result, path)):
        return result, ()
    source = ours if theirs.enforce == old.enforce else theirs
    enforce, notes = (source.enforce, ()) if source.text == new.text else following(source, new)
    if ours.enforce not in (old.enforce, source.enforce):
        notes += in_place_of(ours, enforce).notes
    if (result, enforce) == (bare[1], ours.enforce):
        return current, notes
    return with_rules(result, enforce, path), notes


def with_rules(content: Content, enforce: str | None, path: str) -> Content:
    return Content(memory.with_rules(content.data, enforce, path), content.mode)


def _readable(enforce: str | None) -> list[Rule]:
    """Staging refuses a broken rule that comes, and review shows one that goes."""
    try:
        return rules_of(enforce)
    except BadInput:
        return []


def _meanings(rules: Iterable[Rule]) -> set[Rule]:
    return set(map(without_examples, rules))


def _words(text: str) -> frozenset[str]:
    return claim_of(text).keys
