"""From findings to pending changes."""

from dataclasses import replace

from refl.claims.terms import claim_of
from refl.errors import BadInput
from refl.learn import insights, sharing
from refl.learn.helpers import Helpers
from refl.learn.lesson import Lesson
from refl.learn.reword import reword
from refl.learn.session import Findings
from refl.learn.skills import Skills
from refl.review.admission import Admission
from refl.review.known import Item
from refl.review.memories import draft_memory
from refl.review.staging import Skipped, Staging
from refl.review.workspace import Workspace
from refl.store.change import Change, joined

_MODEL_FAILED = "the model failed, so the rules made this; the next `refl learn` asks it again"
_TOPIC_NEIGHBOURS = 40


class Proposer:
    def __init__(
        self, workspace: Workspace, gate: Admission, helpers: Helpers, author: str | None
    ) -> None:
        self._workspace, self._gate, self._helpers = workspace, gate, helpers
        self._author, self._skills = author, Skills(workspace)

    def propose(self, sessions: list[Findings]) -> Staging:
        result = Staging()
        found = [(s, lesson) for s in sessions for lesson in s.lessons if self._counts(s, lesson)]
        drafts = self._worded([(lesson, self._draft(session, lesson)) for session, lesson in found])
        for (session, lesson), draft in zip(found, drafts, strict=True):
            outcome = self._lesson(lesson, draft)
            _credit(session, outcome, is_focus=lesson.entry.type == "focus")
            result += outcome
            result += self._share(lesson, draft.author)
        for session in sessions:
            for procedure in session.procedures:
                if draft_skill := self._skills.new(procedure, self._origin(session)):
                    outcome = self._admit(draft_skill)
                    _credit(session, outcome, is_focus=False)
                    result += outcome
        return result

    def insights(self, staged: list[Change]) -> Staging:
        """On the topics that this run touched."""
        texts = [change.text for change in staged if change.text]
        entries = {
            p: e
            for text in texts
            for p, e in self._gate.known.approved.near(text, _TOPIC_NEIGHBOURS)
        }
        about = {key for text in texts for key in claim_of(text).keys}
        return insights.propose(self._workspace, self._gate, self._helpers, entries.items(), about)

    def drop_expired(self) -> Staging:
        """A note that outlived its last day in the queue is no longer worth a review."""
        result = Staging()
        for item in self._gate.known.pending():
            if item.entry and item.entry.type == "focus" and item.entry.expired:
                self._gate.withdraw(item)
                result.skipped.append(
                    Skipped(f"{item.id} expired unreviewed and was closed", item.id)
                )
        return result

    def _counts(self, session: Findings, lesson: Lesson) -> bool:
        if not lesson.doubtful:
            return True
        return bool(self._gate.superseding(self._draft(session, lesson), lesson.entry.text))

    def _origin(self, session: Findings) -> Change:
        author = self._author or f"learn:{session.format}"
        return Change(kind="memory", summary="", author=author, session=session.evaluation.session)

    def _draft(self, session: Findings, lesson: Lesson) -> Change:
        origin = replace(
            self._origin(session),
            evaluator=lesson.evaluator,
            evidence=lesson.evidence,
            provisional=lesson.provisional,
        )
        return draft_memory(lesson.entry, origin)

    def _worded(self, pairs: list[tuple[Lesson, Change]]) -> list[Change]:
        """Only what is new, or was left waiting by a failed model, is worth a model's time."""
        drafts = [draft for _, draft in pairs]
        writers = [each for each in self._helpers.writers if each not in self._helpers.readers]
        places: dict[str, int] = {}
        for place, (lesson, draft) in enumerate(pairs if writers else ()):
            twin = self._gate.twin(draft)
            if (
                lesson.spoken
                and not lesson.entry.expired
                and (not twin or self._awaits_model(twin))
            ):
                places.setdefault(draft.lesson_keys[0], place)
        if places:
            worded = reword(self._helpers, writers, [drafts[place] for place in places.values()])
            for place, draft in zip(places.values(), worded, strict=True):
                drafts[place] = draft
        return drafts

    def _awaits_model(self, twin: Item) -> bool:
        waits = twin.fate == "pending" and twin.change and twin.change.provisional
        return bool(waits and self._helpers.writers)

    def _lesson(self, lesson: Lesson, draft: Change) -> Staging:
        if lesson.entry.expired:
            return Staging(skipped=[Skipped(f"over since {lesson.entry.expires}: {draft.summary}")])
        twin = self._gate.twin(draft)
        if twin and (old := twin.change) and self._awaits_model(twin) and not draft.provisional:
            if draft.evaluator.kind == "model":
                self._gate.withdraw(twin)
                evidence = joined(old.evidence, draft.evidence)
                draft, twin = replace(draft, replaces=old.id, evidence=evidence), None
            else:  # it answered, and its wording was refused
                warnings = tuple(each for each in old.warnings if each != _MODEL_FAILED)
                self._gate.amend(twin, replace(old, provisional=False, warnings=warnings))
        if twin:
            return self._gate.merge(twin, draft)
        if draft.provisional:
            draft = replace(draft, warnings=(*draft.warnings, _MODEL_FAILED))
        placed = self._superseding(lesson, draft) or self._skills.patch(draft, lesson.skills)
        if placed and not placed.files:
            return Staging(skipped=[Skipped(f"a skill already says this: {draft.summary}")])
        return self._admit(placed or draft)

    def _superseding(self, lesson: Lesson, draft: Change) -> Change | None:
        edit, said_on = self._gate.superseding(draft, lesson.entry.text), lesson.entry.created
        if edit and edit.entry and said_on and said_on < (edit.entry.created or "")[:10]:
            note = f"this was said on {said_on}, before that entry was written"
            return replace(edit, warnings=(*edit.warnings, note))
        return edit

    def _share(self, lesson: Lesson, author: str) -> Staging:
        draft = sharing.shared_draft(self._workspace, self._gate.known, lesson.entry, author)
        outcome = self._admit(draft) if draft else Staging()
        return Staging(outcome.staged)

    def _admit(self, draft: Change) -> Staging:
        if twin := self._gate.twin(draft):
            return self._gate.merge(twin, draft)
        try:
            return self._gate.stage(draft)
        except BadInput as error:  # one odd lesson must not cost the others
            return Staging(skipped=[Skipped(f"{draft.summary}: {error}", refused=True)])


def _credit(session: Findings, outcome: Staging, is_focus: bool) -> None:
    ids = session.evaluation.focus if is_focus else session.evaluation.rules
    found = [each.id for each in outcome.staged] + [each.id for each in outcome.skipped if each.id]
    ids += [id for id in found if id not in ids]
