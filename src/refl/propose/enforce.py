"""Proposing other rules for a lesson that is approved or pending."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from refl.enforce.describing import described
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule
from refl.errors import BadInput
from refl.propose import places
from refl.propose.following import with_rules
from refl.propose.memories import rules_settled
from refl.propose.origin import Origin
from refl.propose.rule_changes import LOSSES, rule_changes, rule_json
from refl.propose.rule_edits import RuleEdit, edited, place_of
from refl.propose.rules import of_wording
from refl.propose.staging import Skipped, Staging, restage, stage
from refl.propose.workspace import Workspace, matching_id
from refl.store.change import Change, Edits
from refl.store.entry import Entry, read_entry
from refl.store.files import Content


@dataclass
class Enforcement(Staging):
    rules: list[Rule] = field(default_factory=list)  # as they are once what is staged lands
    is_unchanged: bool = False  # the lesson has just these already

    def to_json(self) -> dict[str, Any]:
        rules = [{"described": described(each), "rule": rule_json(each)} for each in self.rules]
        return super().to_json() | {"rules": rules}


class Lesson(NamedTuple):
    id: str
    path: str
    content: Content
    entry: Entry
    pending: Change | None = None

    @property
    def rules(self) -> list[Rule]:
        try:
            return rules_of(self.entry.enforce)
        except BadInput as error:
            raise BadInput(
                f"The rules of {self.id} cannot be read. {error.problem}",
                f"Mend them with `refl enforce {self.id} --edit`, or give --remove.",
            ) from None


def lesson_at(workspace: Workspace, target: str) -> Lesson:
    """`target` is a pending change's id, or an approved memory's id or path."""
    if not matching_id(target, workspace.inbox.ids()):
        path = places.approved_memory(workspace, target)
        content = workspace.ledger.content(path)
        assert content
        id = workspace.ledger.history(path)[0]
        return Lesson(id, path, content, read_entry(content.data, path))
    change = workspace.inbox.load(workspace.any_id(target))
    content = change.content(change.files[0].after)
    if not change.entry or not content or change.reverts:
        raise BadInput(
            f"{change.id} is not a change that writes one memory",
            "Name a memory. `refl pending` and `refl recall` list them.",
        )
    return Lesson(change.id, change.paths[0], content, change.entry, change)


def wanted_rules(
    lesson: Lesson, edit: RuleEdit, number: int | None, adds: bool, removes: bool
) -> list[Rule]:
    if removes and number is None:
        return []
    rules = lesson.rules
    if removes and number is not None:
        del rules[place_of(rules, number)]
        return rules
    if not rules and not edit.says_what_to_stop:
        rules = list(of_wording(lesson.entry.text))
    return edited(rules, edit, number, adds) if edit.given or adds or number is not None else rules


def enforce(workspace: Workspace, lesson: Lesson, rules: list[Rule], origin: Origin) -> Enforcement:
    """Stage the lesson with just these rules. What is in force stays until that is approved."""
    enforce = as_json(rules)
    if _has_just(lesson, rules):
        state = "is left as it is" if rules else "has no rule"
        skipped = Skipped(f"{lesson.id} {state}", lesson.id)
        return Enforcement([], [skipped], rules, is_unchanged=True)
    new = with_rules(lesson.content, enforce, lesson.path)
    edits: Edits = {lesson.path: (lesson.content, new)}
    draft = rules_settled(_summarised(origin.draft("memory", edits)))
    if lesson.pending:
        notes = _losses(lesson.pending, draft, origin.author)
        result = with_other_rules(workspace, lesson.pending, enforce, origin.author, notes)
    else:
        result = stage(workspace, draft)
    return Enforcement(result.staged, result.skipped, rules)


def with_other_rules(
    workspace: Workspace,
    change: Change,
    enforce: str | None,
    editor: str,
    notes: tuple[str, ...] = (),
) -> Staging:
    """Replace a pending change to one memory by one that has these rules."""
    ((path, (old, new)),) = change.edits().items()
    assert new
    new = with_rules(new, enforce, path)
    if new == old:
        raise BadInput(
            f"That leaves nothing for {change.id} to change", f"Run `refl reject {change.id}`."
        )
    # What was worked out from the old bytes is worked out again. The proposer's notes stay.
    kept = [each for each in change.warnings if path not in each and each not in LOSSES.values()]
    draft = replace(
        change,
        edited_by=(*change.edited_by, editor),
        provisional=False,
        warnings=(*kept, *notes),
    )
    draft = draft.with_edits({path: (old, new)}, {path: change.files[0].found})
    return restage(workspace, change, rules_settled(_summarised(draft)))


def _summarised(change: Change) -> Change:
    _, old, new = change.versions[0]
    if not old or not new or old.text != new.text:
        return change
    verb = "Stop enforcing" if not new.enforce else "Change the rule" if old.enforce else "Enforce"
    return replace(change, summary=f"{verb}: {new.text}")


def _has_just(lesson: Lesson, rules: list[Rule]) -> bool:
    try:
        return lesson.rules == rules
    except BadInput:
        return False


def _losses(pending: Change, edit: Change, author: str) -> tuple[str, ...]:
    """A pending rule is in no diff once it is gone, and whoever proposes can take it out."""
    name = author.partition(" <")[0]
    return tuple(
        f"{name} {each.fate} the rule that {pending.id} proposed: {described(rule)}"
        for each in rule_changes(edit)
        if each.fate in LOSSES and (rule := each.was or each.rule)
    )
