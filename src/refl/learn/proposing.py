"""From findings to pending changes and suggestions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from refl.claims.terms import claim_of
from refl.learn import comparing, insights, sharing
from refl.learn.helpers import Helpers
from refl.learn.lesson import Lesson
from refl.learn.placing import Placer, awaits_model
from refl.learn.reword import reword
from refl.learn.session import Findings
from refl.learn.skills import Skills
from refl.review import suggestions
from refl.review.admission import Admission
from refl.review.known import Item
from refl.review.memories import draft_memory
from refl.review.staging import Skipped, Staging
from refl.review.suggestions import Suggestion
from refl.review.workspace import Workspace
from refl.store.change import Change

_TOPIC_NEIGHBOURS = 40
_NOT_COMPARED = "no model compared this with the other entries, so it may repeat one"


class _Found(NamedTuple):
    session: Findings
    lesson: Lesson
    draft: Change


class Proposer:
    def __init__(
        self, workspace: Workspace, gate: Admission, helpers: Helpers, author: str | None
    ) -> None:
        self._workspace, self._gate, self._helpers = workspace, gate, helpers
        self._author, self._skills = author, Skills(workspace)
        self._placer = Placer(gate, self._skills, has_model=bool(helpers.writers))
        self.suggested: list[Suggestion] = []
        self._unsaved: list[Suggestion] = []

    def save_suggestions(self) -> None:
        offered, self._unsaved = self._unsaved, []
        keep = offered and not self._gate.dry_run
        self.suggested += suggestions.offer(self._workspace, offered) if keep else offered

    def propose(self, sessions: list[Findings]) -> Staging:
        found = [
            _Found(session, lesson, self._draft(session, lesson))
            for session in sessions
            for lesson in session.lessons
        ]
        # A later word replaces an earlier one, and files are not always named in that order.
        found.sort(key=lambda each: each.lesson.entry.created or "")
        by_model = [each for each in found if each.lesson.evaluator.kind == "model"]
        by_rules = [each for each in found if each.lesson.evaluator.kind != "model"]
        if read := [(s.evaluation.session, turn) for s in sessions for turn in s.read_by_model]:
            suggestions.withdraw(self._workspace, read)
        result = self._stage_by_words(by_rules)
        for batch in _batches(sorted(by_model, key=lambda each: bool(each.lesson.unsure))):
            result += self._stage_by_verdicts(batch)
        for session in sessions:
            for procedure in session.procedures:
                if draft := self._skills.new(procedure, self._origin(session)):
                    outcome = self._placer.admit(draft)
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

    def _stage_by_words(self, found: list[_Found]) -> Staging:
        result, unsure = Staging(), []
        for each in self._worded(found):
            if each.lesson.unsure and not self._placer.corrects_an_entry(each.lesson, each.draft):
                unsure.append(each)
            else:
                result += self._followed_up(each, self._placer.by_words(each.lesson, each.draft))
        return result + self._suggest(unsure)

    def _stage_by_verdicts(self, batch: list[_Found]) -> Staging:
        """Only a lesson that is not already known by its words costs the model a verdict."""
        result, unknown = Staging(), []
        for each in batch:
            if self._placer.is_known(each.draft):
                result += self._followed_up(each, self._placer.by_words(each.lesson, each.draft))
            else:
                unknown.append(each)
        if not unknown:
            return result
        entries = [each.lesson.entry for each in unknown]
        format = batch[0].session.format
        verdicts = comparing.compare(self._helpers, format, self._gate.known, entries)
        placed: dict[int, Item | None] = {}
        unsure: dict[int, _Found] = {}
        for place, (each, verdict) in enumerate(zip(unknown, verdicts, strict=True)):
            relation, named = verdict or (None, None)
            other = placed.get(named) if isinstance(named, int) else named
            if relation == "same" and isinstance(named, int) and named in unsure:
                unsure[place] = each._replace(draft=_said_again(unsure[named].draft, each.draft))
                continue
            if each.lesson.unsure and not _bears_on(relation, other):
                unsure[place] = each
                continue
            if relation:
                outcome = self._placer.by_verdict(each.lesson, each.draft, relation, other)
            else:
                draft = replace(each.draft, warnings=(*each.draft.warnings, _NOT_COMPARED))
                outcome = self._placer.by_words(each.lesson, draft)
            placed[place] = self._placer.item_of(outcome)
            result += self._followed_up(each, outcome)
        return result + self._suggest(list(unsure.values()))

    def _suggest(self, unsure: list[_Found]) -> Staging:
        """One that repeats a pending lesson is evidence for it, and no suggestion."""
        result, offered = Staging(), []
        for each in unsure:
            doubt = each.lesson.unsure
            if not doubt or not doubt.is_suggested or each.lesson.entry.expired:
                continue
            if twin := self._gate.twin(each.draft):
                result += self._followed_up(each, self._gate.merge(twin, each.draft))
            else:
                offered.append(Suggestion(each.draft, doubt.chance, doubt.before))
        self._unsaved += offered
        return result

    def _followed_up(self, found: _Found, outcome: Staging) -> Staging:
        """Credit the session, and offer the lesson to all users if enough of them taught it."""
        entry = found.lesson.entry
        _credit(found.session, outcome, is_focus=entry.type == "focus")
        shared = sharing.shared_draft(self._workspace, self._gate.known, entry, found.draft.author)
        return outcome + Staging(self._placer.admit(shared).staged) if shared else outcome

    def _origin(self, session: Findings) -> Change:
        author = self._author or f"learn:{session.format}"
        return Change(kind="memory", summary="", author=author, session=session.evaluation.session)

    def _draft(self, session: Findings, lesson: Lesson) -> Change:
        origin = replace(
            self._origin(session),
            evaluator=lesson.evaluator,
            evidence=lesson.evidence,
            warnings=lesson.warnings,
            provisional=lesson.provisional,
        )
        return draft_memory(lesson.entry, origin)

    def _worded(self, found: list[_Found]) -> list[_Found]:
        """Only what is new, or was left waiting by a failed model, is worth a model's time."""
        writers = [each for each in self._helpers.writers if each not in self._helpers.readers]
        places: dict[str, int] = {}
        for place, (_, lesson, draft) in enumerate(found if writers else ()):
            if lesson.spoken and not lesson.unsure and not lesson.entry.expired:
                twin = self._gate.twin(draft)
                if not twin or awaits_model(twin):
                    places.setdefault(draft.lesson_keys[0], place)
        found = list(found)
        if places:
            drafts = reword(self._helpers, writers, [found[n].draft for n in places.values()])
            for place, draft in zip(places.values(), drafts, strict=True):
                found[place] = found[place]._replace(draft=draft)
        return found


def _batches(found: list[_Found]) -> Iterator[list[_Found]]:
    """Lessons are compared within one user's and one project's, by the model that read them."""
    groups: dict[tuple[str | None, ...], list[_Found]] = defaultdict(list)
    for each in found:
        groups[each.session.format, each.lesson.entry.user, each.lesson.entry.project].append(each)
    for group in groups.values():
        for start in range(0, len(group), comparing.MOST_AT_ONCE):
            yield group[start : start + comparing.MOST_AT_ONCE]


def _bears_on(relation: str | None, other: Item | None) -> bool:
    """An unsure lesson still adds evidence to a known one, and corrects what is in force."""
    return bool(other and (relation == "same" or other.fate == "approved"))


def _said_again(first: Change, again: Change) -> Change:
    return replace(first, evidence=again.evidence)


def _credit(session: Findings, outcome: Staging, is_focus: bool) -> None:
    ids = session.evaluation.focus if is_focus else session.evaluation.rules
    found = [each.id for each in outcome.staged] + [each.id for each in outcome.skipped if each.id]
    ids += [id for id in found if id not in ids]
