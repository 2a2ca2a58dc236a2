"""Proposing to merge entries that say the same."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from refl.claims.relation import relate
from refl.claims.terms import claim_of
from refl.curate.frontmatter import with_field
from refl.curate.proposals import CURATOR, Proposals
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule
from refl.errors import BadInput
from refl.formats.memory import with_rules
from refl.propose.rules import effect
from refl.recall.index import ApprovedEntries
from refl.recall.table import Among, Indexed
from refl.store.change import Edits, Evidence
from refl.store.files import Content

_NEIGHBOURS = 6
_LEAST_SHARED = 0.5  # of the longer entry's terms; spares reading the files of most pairs


def merge_overlaps(
    proposals: Proposals, entries: ApprovedEntries, on_progress: Callable[[int, int], None]
) -> None:
    # The entry that stays comes first: one with a standing place in prompts, or the fullest.
    ordered = sorted(
        entries.select(), key=lambda e: (not e.pinned, e.section == "other", -len(e.title), e.row)
    )
    settled: set[int] = set()
    for done, kept in enumerate(ordered, 1):
        on_progress(done, len(ordered))
        if kept.row in settled or proposals.is_busy(kept.path):
            continue
        settled.add(kept.row)
        others = [
            each
            for each in _alike(entries, kept)
            if each.row not in settled and not proposals.is_busy(each.path)
        ]
        if others and (text := entries.text(kept)):
            repeats = dict(_repeats(proposals, entries, kept, text, others))
            settled.update(each.row for each in repeats)
            if repeats:
                _merge(proposals, kept, text, repeats)


def _alike(entries: ApprovedEntries, entry: Indexed) -> list[Indexed]:
    """Entries with many of the same terms, which apply in just the same cases."""
    among = Among((entry.scope,), (entry.project,), skills=entry.is_skill)
    own = set(entry.title.split())
    return [
        each
        for each in entries.matching(list(own), among, _NEIGHBOURS, strict=False)[0]
        if (each.expires, each.signature) == (entry.expires, entry.signature)
        and (each.section == entry.section or (each.section == "other" and entry.section))
        and len(own & (its := set(each.title.split()))) >= _LEAST_SHARED * max(len(own), len(its))
    ]


def _repeats(
    proposals: Proposals, entries: ApprovedEntries, kept: Indexed, text: str, others: list[Indexed]
) -> Iterator[tuple[Indexed, str]]:
    for other in others:
        if (its := entries.text(other)) is None:
            continue
        names = f"{kept.id} and {other.id}"
        if kept.is_skill:  # two sets of instructions take judgement to join
            if relate(_description(text), _description(its)) == "same":
                proposals.skip(
                    f"the skills {names} overlap; join them with `refl propose`", kept.id
                )
        elif (relation := relate(text, its)) == "contradicts":
            proposals.skip(f"{names} may contradict each other; `refl forget` one", kept.id)
        elif relation == "same" and _is_contained(its, text):
            yield other, its


def _merge(proposals: Proposals, kept: Indexed, text: str, repeats: dict[Indexed, str]) -> None:
    """The entry that stays is edited too. If it changes or goes first, the merge is stale."""
    ledger = proposals.workspace.ledger
    old = ledger.content(kept.path)
    assert old
    data = with_field(old.data, "merged", f"[{', '.join(each.id for each in repeats)}]")
    if (importance := max(each.importance for each in repeats)) > kept.importance:
        data = with_field(data, "importance", str(importance))
    try:
        enforce = _rules_of_all(proposals, [kept, *repeats])
    except BadInput as error:
        names = " and ".join(each.id for each in (kept, *repeats))
        proposals.skip(f"{names} say the same, but a rule cannot be read: {error}", kept.id)
        return
    edits: Edits = {each.path: (ledger.content(each.path), None) for each in repeats}
    edits[kept.path] = old, Content(with_rules(data, enforce, kept.path), old.mode)
    evidence = tuple(Evidence(None, None, each) for each in (text, *repeats.values()))
    summary = f"Merge {len(edits)} entries into: {text}"
    draft = replace(CURATOR, evidence=evidence).draft("memory", edits, summary)
    proposals.offer("merge", "they say the same", draft)


def _rules_of_all(proposals: Proposals, merged: list[Indexed]) -> str | None:
    """They say the same, so each one's rules fit the words that stay. Of equals, the first's do."""
    entries = (proposals.workspace.ledger.entry(each.path) for each in merged)
    own, *others = (entry.enforce if entry else None for entry in entries)
    if not any(others):
        return own
    rules: dict[Rule, Rule] = {}
    for rule in (rule for each in (own, *others) for rule in rules_of(each)):
        rules.setdefault(effect(rule), rule)
    return as_json(list(rules.values()))


def _description(skill: str) -> str:
    return skill.partition("\n")[0].partition(": ")[2]


def _is_contained(repeat: str, kept: str) -> bool:
    """A merge may lose no term. Numbers keep their order: `read 3, write 5` is not the reverse."""
    same_numbers = re.findall(r"\d+", repeat) == re.findall(r"\d+", kept)
    return same_numbers and claim_of(repeat).keys <= claim_of(kept).keys
