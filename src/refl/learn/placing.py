"""Where one lesson goes: into a change that says it, in place of an older one, or on its own."""

from dataclasses import replace

from refl.errors import BadInput
from refl.learn.lesson import Lesson
from refl.learn.skills import Skills
from refl.review.admission import Admission, may_supersede
from refl.review.known import Item
from refl.review.staging import Skipped, Staging
from refl.store.change import Change, joined
from refl.text import one_line

_MODEL_FAILED = "the model failed, so the rules made this; the next `refl learn` asks it again"


class Placer:
    def __init__(self, gate: Admission, skills: Skills, has_model: bool) -> None:
        self._gate, self._skills, self._has_model = gate, skills, has_model
        # By a withdrawn change's id: what took its place, and whether that says the same
        self._successors: dict[str, tuple[Item, bool]] = {}
        self._twins: dict[str, Item] = {}

    def by_words(self, lesson: Lesson, draft: Change) -> Staging:
        if twin := self._gate.twin(draft):
            return self._repeating(twin, lesson, draft)
        if draft.provisional:
            draft = replace(draft, warnings=(*draft.warnings, _MODEL_FAILED))
        if outdated := self._outdated_by_words(lesson, draft):
            return self._in_place_of(outdated, lesson, draft)
        return self._new(lesson, draft, self._gate.superseding(draft, lesson.entry.text))

    def by_verdict(
        self, lesson: Lesson, draft: Change, relation: str, other: Item | None
    ) -> Staging:
        """`relation` is what a model made of the lesson beside `other`."""
        while other and other.id in self._successors:
            other, says_the_same = self._successors[other.id]
            # To say again what was since replaced is to change back.
            relation = relation if says_the_same else "replaces"
        if other and relation == "same":
            return self._repeating(other, lesson, draft)
        twin = self._gate.twin(draft)
        if twin and not (relation == "replaces" and twin.fate == "approved"):
            return self._repeating(twin, lesson, draft)
        if not other or other.fate not in ("pending", "approved") or not other.entry:
            return self._new(lesson, draft)
        if other.fate == "pending" and _is_as_learned(other):
            return self._in_place_of(other, lesson, draft)
        if other.fate == "approved" and may_supersede(other, draft, lesson.entry.text):
            return self._new(lesson, draft, self._gate.replacing(other.path, draft))
        return self._new(lesson, draft, rival=other)

    def is_known(self, draft: Change) -> bool:
        """An approved change may have been superseded since, so a new session's is not."""
        twin = self._gate.twin(draft)
        if twin and twin.fate == "approved" and twin.change:
            sessions = {each.session for each in twin.change.evidence}
            return all(each.session in sessions for each in draft.evidence)
        return bool(twin)

    def corrects_an_entry(self, lesson: Lesson, draft: Change) -> bool:
        edit = self._gate.superseding(draft, lesson.entry.text)
        return bool(edit or self._outdated_by_words(lesson, draft))

    def item_of(self, outcome: Staging) -> Item | None:
        ids = [each.id for each in outcome.staged] + [each.id for each in outcome.skipped]
        id = ids[0] if ids else None
        return self._gate.known.get(id) or self._twins.get(id) if id else None

    def admit(self, draft: Change) -> Staging:
        twin = self._gate.twin(draft)
        return self._gate.merge(twin, draft) if twin else self._stage(draft)

    def _repeating(self, twin: Item, lesson: Lesson, draft: Change) -> Staging:
        """A model's wording takes the place of the rules'. Otherwise the twin gains evidence."""
        old, self._twins[twin.id] = twin.change, twin
        if old and draft.evaluator.kind == "model" and _is_rules_wording(twin):
            draft = replace(draft, evidence=joined(old.evidence, draft.evidence))
            return self._in_place_of(twin, lesson, draft, says_the_same=True)
        if old and awaits_model(twin) and self._has_model and not draft.provisional:
            # It answered, and its wording was refused.
            warnings = tuple(each for each in old.warnings if each != _MODEL_FAILED)
            self._gate.amend(twin, replace(old, provisional=False, warnings=warnings))
        return self._gate.merge(twin, draft)

    def _outdated_by_words(self, lesson: Lesson, draft: Change) -> Item | None:
        """The pending lesson of an earlier session to which this one gives another value."""
        found = [
            item
            for item in self._gate.pending_with_another_value(draft, lesson.entry.text)
            if item.change and _is_as_learned(item) and item.change.session != draft.session
        ]
        return found[0] if len(found) == 1 else None

    def _in_place_of(
        self, pending: Item, lesson: Lesson, draft: Change, says_the_same: bool = False
    ) -> Staging:
        old = pending.change
        assert old
        if not says_the_same:
            note = f"replaces what was pending: “{one_line(old.text or '', 80)}”"
            draft = replace(draft, warnings=(note, *draft.warnings))
        draft = replace(draft, replaces=old.id)
        edit = self._gate.replacing(pending.path, draft) if old.supersedes else None
        # Left out of sight first, or the two would be flagged as contradicting each other.
        self._gate.known.remove(old.id)
        outcome = self._new(lesson, draft, edit)
        if not outcome.staged:
            self._gate.known.add(old, "pending")
            return outcome
        self._gate.withdraw(pending)
        if successor := self.item_of(outcome):
            self._successors[old.id] = successor, says_the_same
        return outcome

    def _new(
        self, lesson: Lesson, draft: Change, edit: Change | None = None, rival: Item | None = None
    ) -> Staging:
        """`edit` is the draft as an edit of the approved entry that it supersedes."""
        if lesson.entry.expired:
            return Staging(skipped=[Skipped(f"over since {lesson.entry.expires}: {draft.summary}")])
        said_on = lesson.entry.created
        if edit and edit.entry and said_on and said_on < (edit.entry.created or "")[:10]:
            note = f"this was said on {said_on}, before that entry was written"
            edit = replace(edit, warnings=(*edit.warnings, note))
        placed = edit or self._skills.patch(draft, lesson.skills)
        if placed and not placed.files:
            return Staging(skipped=[Skipped(f"a skill already says this: {draft.summary}")])
        return self._stage(placed or draft, rival)

    def _stage(self, draft: Change, rival: Item | None = None) -> Staging:
        try:
            return self._gate.stage(draft, rival)
        except BadInput as error:  # one odd lesson must not cost the others
            return Staging(skipped=[Skipped(f"{draft.summary}: {error}", refused=True)])


def awaits_model(item: Item) -> bool:
    return bool(item.fate == "pending" and item.change and item.change.provisional)


def _is_as_learned(item: Item) -> bool:
    """What a person wrote or edited is never withdrawn for them."""
    change = item.change
    return bool(change and change.evaluator.kind in ("rules", "model") and not change.edited_by)


def _is_rules_wording(item: Item) -> bool:
    by_rules = item.change and item.change.evaluator.kind == "rules"
    return bool(item.fate == "pending" and by_rules and _is_as_learned(item))
