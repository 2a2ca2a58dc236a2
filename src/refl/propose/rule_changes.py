"""What a change does to rules: which it adds, keeps, alters, weakens and removes."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from refl.enforce.describing import described
from refl.enforce.patterns import Stage, stages_of
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule
from refl.enforce.wildcards import fits, spelled_out
from refl.errors import BadInput
from refl.store.change import Change
from refl.store.entry import Entry

Fate = Literal["added", "kept", "changed", "weakened", "removed"]

LOSSES = {"removed": "removes a rule", "weakened": "may weaken a rule"}
_STRENGTH = {"warn": 0, "ask": 1, "deny": 2}


class RuleChange(NamedTuple):
    fate: Fate
    path: str
    entry: Entry
    rule: Rule | None  # None if it cannot be read
    was: Rule | None = None  # what a changed or weakened rule replaces
    problem: str | None = None

    @property
    def words(self) -> str:
        return described(self.rule) if self.rule else f"It cannot be read. {self.problem}."

    def to_json(self) -> dict[str, Any]:
        return {
            "change": self.fate,
            "path": self.path,
            "described": self.words,
            "rule": rule_json(self.rule),
            "was": rule_json(self.was),
            "problem": self.problem,
        }


def rule_json(rule: Rule | None) -> Any:
    return json.loads(as_json([rule]) or "")[0] if rule else None


def rule_changes(change: Change) -> list[RuleChange]:
    """A rule that only moves to another of the change's files, as in a merge, is kept."""
    before = [each for path, old, _ in change.versions for each in _read("removed", path, old)]
    after = [each for path, _, new in change.versions for each in _read("added", path, new)]
    had, has = ({(each.rule, each.problem) for each in side} for side in (before, after))
    gone = [each for each in before if (each.rule, each.problem) not in has]
    found = []
    for each in after:
        if (each.rule, each.problem) in had:
            each = each._replace(fate="kept")
        elif old := next((old for old in gone if _is_a_version_of(each.rule, old.rule)), None):
            assert each.rule and old.rule
            gone.remove(old)
            fate: Fate = "changed" if _stops_as_much(each.rule, old.rule) else "weakened"
            each = each._replace(fate=fate, was=old.rule)
        found.append(each)
    return found + gone


def _read(fate: Fate, path: str, entry: Entry | None) -> Iterator[RuleChange]:
    if not entry or not entry.enforce:
        return
    try:
        yield from (RuleChange(fate, path, entry, rule) for rule in rules_of(entry.enforce))
    except BadInput as error:
        yield RuleChange(fate, path, entry, None, problem=error.problem)


def _is_a_version_of(new: Rule | None, old: Rule | None) -> bool:
    return bool(new and old and new.kind == old.kind and _subjects(new) & _subjects(old))


def _subjects(rule: Rule) -> set[str]:
    programs = {name for each in rule.commands for s in stages_of(each) for name in s.programs}
    return programs or set(rule.text) or {glob.strip("/").partition("/")[0] for glob in rule.files}


def _stops_as_much(new: Rule, old: Rule) -> bool:
    """Judged by the patterns alone. In doubt it does not, so that the reviewer looks twice."""
    return (
        _STRENGTH[new.action] >= _STRENGTH[old.action]
        and all(any(_includes(wide, each) for wide in new.commands) for each in old.commands)
        and _covers(new.files or ("*",), old.files or ("*",))
        and _covers(new.branches or ("*",), old.branches or ("*",))
        and set(new.text) >= set(old.text)
        and set(new.first) >= set(old.first)
        and set(new.unless) <= set(old.unless)
    )


def _includes(wide: str, narrow: str) -> bool:
    wider, narrower = stages_of(wide), stages_of(narrow)
    return len(wider) == len(narrower) and all(map(_asks_no_more, wider, narrower))


def _asks_no_more(wide: Stage, narrow: Stage) -> bool:
    words = zip((wide.programs, *wide.words), (narrow.programs, *narrow.words), strict=False)
    return (
        set(wide.settings) <= set(narrow.settings)
        and len(wide.words) <= len(narrow.words)
        and all(set(ours) >= set(theirs) for ours, theirs in words)
    )


def _covers(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    """`*.ts` takes in `src/**/*.ts`, but a star beside a slash stays within one folder."""
    globs = [one for glob in wide for one in spelled_out(glob)]
    return all(
        any(one == glob or ("/" not in glob and fits(glob, one)) for glob in globs)
        for each in narrow
        for one in spelled_out(each)
    )
