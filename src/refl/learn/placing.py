"""Where one lesson goes: into a change that says it, in place of an older one, or on its own."""

from collections.abc import Collection
from dataclasses import replace

from refl.claims.relation import is_mostly_about
from refl.errors import BadInput
from refl.learn.lesson import Lesson
from refl.learn.skills import Skills
from refl.propose.admission import Admission, may_supersede
from refl.propose.known import Item
from refl.propose.staging import Skipped, Staging
from refl.propose.stated import AlreadyStated
from refl.recall.user_scope import UserScope
from refl.store.change import Change, joined
from refl.text import one_line

_MODEL_FAILED = "the model failed, so the rules made this; the next `refl learn` asks it again"


class Placer:
    def __init__(self, gate: Admission, skills: Skills, has_model: bool) -> None:
        self._gate, self._skills, self._has_model = gate, skills, has_model
        # By a withdrawn change: what took its place, and whether that says the same
        self._successors: dict[Item, tuple[Item, bool]] = {}
        self._twins: dict[str, Item] = {}
        self.repeated: list[tuple[str, Lesson]] = []  # each with the path of an approved twin

    def by_words(self, lesson: Lesson, draft: Change) -> Staging | None:
        """With no model's verdict, the words decide what a lesson repeats or replaces.

        None for an unsure lesson that corrects no entry, which is left to be suggested.
        """
        if lesson.unsure and not self._corrects_an_entry(lesson, draft):
            return None
        if twin := self._gate.twin_or_rule(draft):
            return self.repeating(twin, lesson, draft)
        if draft.provisional:
            draft = warned(draft, _MODEL_FAILED)
        if outdated := self._outdated_by_words(lesson, draft):
            return self._in_place_of(outdated, lesson, draft)
        return self._new(lesson, draft, self._gate.superseding(draft, lesson.entry.text))

    def on_its_own(self, lesson: Lesson, draft: Change) -> Staging:
        """It replaces nothing, whatever its words suggest."""
        twin = self._gate.twin_or_rule(draft)
        return self.repeating(twin, lesson, draft) if twin else self._new(lesson, draft)

    def repeating(self, twin: Item, lesson: Lesson, draft: Change) -> Staging:
        """A model's wording takes the place of the rules'. Otherwise the twin gains evidence."""
        self._twins[twin.id] = twin
        if twin.fate == "approved":
            self.repeated.append((twin.path, lesson))
        old = self._gate.known.get(twin.change.replaces or "") if twin.change else None
        if old and twin.fate == old.fate == "pending":  # a run was killed between the two steps
            self._gate.withdraw(old)
        if twin.change and draft.evaluator.kind == "model" and _is_rules_wording(twin):
            draft = replace(draft, evidence=joined(twin.change.evidence, draft.evidence))
            return self._in_place_of(twin, lesson, draft, says_the_same=True)
        if self._has_model and not draft.provisional:  # it answered, and its wording was refused
            self._end_wait(twin)
        return self._gate.merge(twin, draft)

    def replacing(self, old: Item, lesson: Lesson, draft: Change) -> Staging:
        """What may not be withdrawn or superseded stays, and the lesson is flagged with it."""
        gives_way = _is_as_learned(old) and may_supersede(old, draft, lesson.entry.text)
        twin = self._gate.twin_or_rule(draft)
        if twin and (twin.fate == "stated" or self._gate.known.is_in_force(twin)):
            closed = self.take_back(old, twin) if gives_way else Staging()
            return self.repeating(twin, lesson, draft) + closed
        if twin and twin.fate != "approved":  # one that was approved and superseded may come back
            return self.repeating(twin, lesson, draft)
        if gives_way:
            return self._in_place_of(old, lesson, draft)
        if self.can_supersede(old, lesson, draft):
            return self._new(lesson, draft, self._gate.replacing(old.path, draft))
        return self._new(lesson, draft, rival=old)

    def admit(self, draft: Change) -> Staging:
        """For a draft that is no one's lesson, such as a skill."""
        twin = self._gate.twin(draft)
        return self._gate.merge(twin, draft) if twin else self._stage(draft)

    def take_back(self, pending: Item, approved: Item) -> Staging:
        """The user has gone back to what the approved entry says."""
        if not pending.change or not _is_as_learned(pending):
            return Staging()
        self._gate.withdraw(pending)
        self._successors[pending] = approved, False
        reason = f"closed {pending.id}, since {approved.id} was said again: "
        return Staging(skipped=[Skipped(reason + pending.change.summary)])

    def warn(self, pending: Item, warning: str) -> None:
        if pending.change and warning not in pending.change.warnings:
            self._gate.amend(pending, warned(pending.change, warning))

    def end_waits(self, read: Collection[tuple[str | None, str, str]]) -> None:
        """A model has read each (user, session, turn), and will not be asked about it again."""
        for item in filter(awaits_model, self._gate.known.pending()):
            quoted = {(e.session, e.turn) for e in item.change.evidence} if item.change else set()
            users = {user for user, session, turn in read if (session, turn) in quoted}
            if any(UserScope(user).has_path(item.path) for user in users):
                self._end_wait(item)

    def known_as(self, draft: Change) -> Item | None:
        """The twin, unless it was approved from other sessions: it may be superseded by now."""
        twin = self._gate.twin_or_rule(draft)
        if twin and twin.fate == "approved" and twin.change:
            sessions = {each.session for each in twin.change.evidence}
            return twin if all(each.session in sessions for each in draft.evidence) else None
        return twin

    def can_supersede(self, old: Item, lesson: Lesson, draft: Change) -> bool:
        """Of two pending edits of one entry, only one could be approved."""
        is_free = old.fate == "approved" and not self._gate.known.edits_of(old)
        return is_free and may_supersede(old, draft, lesson.entry.text)

    def item_of(self, outcome: Staging) -> Item | None:
        """The change that a lesson became, or the one that it repeats."""
        if outcome.staged:
            return self._gate.known.get(outcome.staged[0].id)
        skipped = outcome.skipped[0]
        place = skipped.stated_at if isinstance(skipped, AlreadyStated) else ""
        return self._twins.get(skipped.id or place)

    def latest_form(self, item: Item) -> tuple[Item, bool]:
        """What stands in its place by now, and whether that still says the same."""
        still_says_it = True
        while item in self._successors:
            item, says_the_same = self._successors[item]
            still_says_it &= says_the_same
        return item, still_says_it

    def _end_wait(self, item: Item) -> None:
        if item.change and awaits_model(item):
            warnings = tuple(each for each in item.change.warnings if each != _MODEL_FAILED)
            self._gate.amend(item, replace(item.change, provisional=False, warnings=warnings))

    def _corrects_an_entry(self, lesson: Lesson, draft: Change) -> bool:
        """A doubtful sentence must be mostly about that entry, and not just mention its value."""
        said = lesson.entry.text
        if edit := self._gate.superseding(draft, said):
            return is_mostly_about(said, edit.supersedes or "")
        return bool(self._outdated_by_words(lesson, draft))

    def _outdated_by_words(self, lesson: Lesson, draft: Change) -> Item | None:
        """The pending lesson of an earlier session to which this one gives another value."""
        found = [
            item
            for item in self._gate.pending_with_another_value(draft, lesson.entry.text)
            if item.change and item.change.session != draft.session
            if _is_as_learned(item) and not item.is_newer_than(lesson.entry)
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
        edits_an_entry = old.supersedes and self._gate.known.has_entry_at(pending.path)
        edit = self._gate.replacing(pending.path, draft) if edits_an_entry else None
        # Left out of sight first, or the two would be flagged as contradicting each other.
        self._gate.known.remove(old.id)
        outcome = self._new(lesson, draft, edit)
        if not outcome.staged:
            self._gate.known.restore(pending)
            return outcome
        self._gate.withdraw(pending)
        if successor := self.item_of(outcome):
            self._successors[pending] = successor, says_the_same
        return outcome

    def _new(
        self, lesson: Lesson, draft: Change, edit: Change | None = None, rival: Item | None = None
    ) -> Staging:
        """`edit` is the draft as an edit of the approved entry that it supersedes."""
        if lesson.entry.expired:
            return Staging(skipped=[Skipped(f"over since {lesson.entry.expires}: {draft.summary}")])
        said_on = lesson.entry.created
        if edit and edit.entry and said_on and said_on < (edit.entry.created or "")[:10]:
            edit = warned(edit, f"this was said on {said_on}, before that entry was written")
        placed = edit or self._skills.patch(draft, lesson.skills)
        if placed and not placed.files:
            return Staging(skipped=[Skipped(f"a skill already says this: {draft.summary}")])
        return self._stage(placed or draft, rival)

    def _stage(self, draft: Change, rival: Item | None = None) -> Staging:
        try:
            return self._gate.stage(draft, rival)
        except BadInput as error:  # one odd lesson must not cost the others
            return Staging(skipped=[Skipped(f"{draft.summary}: {error}", refused=True)])


def warned(draft: Change, warning: str) -> Change:
    return replace(draft, warnings=(*draft.warnings, warning))


def awaits_model(item: Item) -> bool:
    return bool(item.fate == "pending" and item.change and item.change.provisional)


def _is_as_learned(item: Item) -> bool:
    """Pending as `learn` left it. What a person wrote or edited is never withdrawn for them."""
    if item.fate != "pending" or not item.change:
        return False
    by = item.change.evaluator
    from_a_session = by.kind == "model" or (by.name or "").startswith("rules-")  # not the curator's
    return from_a_session and not item.change.edited_by


def _is_rules_wording(item: Item) -> bool:
    return bool(_is_as_learned(item) and item.change and item.change.evaluator.kind == "rules")
