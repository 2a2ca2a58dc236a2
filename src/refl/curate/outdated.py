"""Proposing new words, or retirement, for an entry that names something which is gone."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from refl.curate import renaming
from refl.curate.proposals import CURATOR, Proposals
from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule, without_examples
from refl.errors import BadInput
from refl.formats.memory import with_rules
from refl.recall.anchors.approvals import REWORDING, body_of
from refl.recall.anchors.findings import Finding, label
from refl.recall.anchors.names import mentions
from refl.recall.index import ApprovedEntries
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.secrets import redact
from refl.store.change import Change, Evidence
from refl.store.entry import read_entry
from refl.store.files import Content
from refl.store.git_history import Commit
from refl.text import one_line, split_frontmatter

_REWORD, _RETIRE = REWORDING.removeprefix("curator/"), "retire"
_CLAUSE_END = r"[.!?](?=\s|$)|[;\n\u3002]|,? (?:and|but) "


class Remark(NamedTuple):
    id: str  # an entry's
    reason: str


def mend_outdated(
    proposals: Proposals, entries: ApprovedEntries, folder: Path
) -> tuple[list[Remark], list[Remark]]:
    """Returns the entries that are out of date, and those that could not be checked."""
    workspace, outdated, unchecked = proposals.workspace, [], []
    doubts = entries.doubts(View(workspace.root, None, folder))
    for entry in entries.select():
        if not (entry.project or doubts.disk_for(entry)) or proposals.is_left_alone(entry.path):
            continue
        if (text := entries.text(entry)) is None:
            continue
        content = workspace.ledger.content(entry.path)
        assert content
        rules, said = _rules(entry, content), doubts.names_in(entry, text)
        names = list(dict.fromkeys(said + [n for r in rules for n in renaming.names_in_rule(r)]))
        if names and not doubts.disk_for(entry):
            unchecked.append(Remark(entry.id, f"the project {entry.project} is not here"))
            continue
        # A rule may forbid a file that the text does not name, and its absence is then no fault.
        steps = [step for rule in rules for step in rule.first if " or " not in step]
        needed = said + renaming.names_in_commands(steps)
        found = doubts.check(entry, names) if names else []
        found = [each for each in found if each.name in needed or each.state == "renamed"]
        obstacles = dict.fromkeys(each.obstacle for each in found if each.obstacle)
        unchecked += [Remark(entry.id, each) for each in obstacles]
        if why := "; ".join(each.why for each in found if each.why):
            outdated.append(Remark(entry.id, why))
        if not obstacles or any(each.steps for each in found):
            _propose(proposals, entry, content, rules, found)
    return outdated, unchecked


def _rules(entry: Indexed, content: Content) -> list[Rule]:
    with suppress(BadInput):  # `doctor` reports a rule that cannot load
        return [] if entry.is_skill else rules_of(read_entry(content.data, entry.path).enforce)
    return []


def _propose(
    proposals: Proposals, entry: Indexed, old: Content, rules: list[Rule], found: list[Finding]
) -> None:
    """Renames come first. What was removed as well is for the next run."""
    renamed = [each for each in found if each.state == "renamed"]
    removed = [each for each in found if each.state == "removed" and not entry.is_skill]
    rule, causes = (_REWORD, renamed) if renamed else (_RETIRE, removed)
    subject = _subject(proposals, entry, old, causes)
    overtaken = (_REWORD, _RETIRE, "enforce") if causes else (_REWORD, _RETIRE)
    proposals.withdraw(entry.path, overtaken, keep=(rule, subject))
    if not causes:
        return
    why = "; ".join(each.why or "" for each in causes)
    evidence = tuple(dict.fromkeys(_cited(step.commit) for each in causes for step in each.steps))
    draft = _rewording(entry, old, rules, found) if renamed else _retirement(entry, old, found)
    if draft.files[0].before != draft.files[0].after:
        proposals.offer(rule, redact(why), replace(draft, evidence=evidence), subject)


def _cited(commit: Commit) -> Evidence:
    subject = one_line(redact(commit.message.partition("\n")[0]), 150)
    return Evidence(None, None, f"commit {commit.id}: {subject}")


def _subject(proposals: Proposals, entry: Indexed, old: Content, causes: list[Finding]) -> str:
    """The same after a pin or a rebase, but not when a name has gone back and forth."""
    ledger, rewordings = proposals.workspace.ledger, 0
    if causes:
        standing = set(ledger.history(entry.path)) - ledger.undone().keys()
        rewordings = sum(ledger.load(id).evaluator.name == REWORDING for id in standing)
    fates = sorted((*each.name, each.new_word if each.now else "") for each in causes)
    return repr([entry.path, body_of(old.data), fates, rewordings])


def _rewording(entry: Indexed, old: Content, rules: list[Rule], found: list[Finding]) -> Change:
    renamed = [each for each in found if each.state == "renamed"]
    whole = old.data.decode()
    body = split_frontmatter(whole)[1]
    data = (whole.removesuffix(body) + renaming.in_text(body, renamed)).encode()
    if (new := [renaming.in_rule(rule, renamed) for rule in rules]) != rules:
        data = with_rules(data, as_json(list(map(_with_sound_examples, new))), entry.path)
    what = f"skill {entry.id}" if entry.is_skill else body_of(data)
    return CURATOR.draft(
        "skill" if entry.is_skill else "memory",
        {entry.path: (old, Content(data, old.mode))},
        f"Reword: {what}",
        warnings=[f"still out of date: {e.why}" for e in found if e.why and e not in renamed],
    )


def _with_sound_examples(rule: Rule) -> Rule:
    """An example may have been made up from the old name, in a way that no renaming mends."""
    try:
        require_examples_hold(rule)
    except BadInput:
        return with_examples(without_examples(rule))
    return rule


def _retirement(entry: Indexed, old: Content, found: list[Finding]) -> Change:
    text = body_of(old.data)
    gone = [each.name for each in found if each.state == "removed"]
    still_there = [label(each.name) for each in found if each.state == "fine" and each.was]
    starts = [each.start for each in mentions(text) if each.name in gone]
    warnings = []
    if rest := _clauses_without(text, starts):
        warnings.append(f"it also says “{one_line(' … '.join(rest), 300)}”, which would go too")
    if still_there:
        warnings.append(f"it also names what is still there: {', '.join(still_there)}")
    if warnings:
        warnings.append(
            f"to keep that, reject this and run `refl remember TEXT --supersedes {entry.id}`"
        )
    summary = f"Retire, with {', '.join(map(label, gone))} gone: {text}"
    return CURATOR.draft("forget", {entry.path: (old, None)}, summary, warnings=warnings)


def _clauses_without(text: str, places: list[int]) -> list[str]:
    ends = [match.span() for match in re.finditer(_CLAUSE_END, text)]
    spans = zip([0, *(end for _, end in ends)], [*(s for s, _ in ends), len(text)], strict=True)
    others = (text[a:b].strip() for a, b in spans if not any(a <= at < b for at in places))
    return [each for each in others if any(map(str.isalpha, each))]
