"""A transcript's way in: read, redact, record, extract, stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from refl.formats.memory import Entry
from refl.formats.transcripts.detect import Source, read_transcripts
from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import rules
from refl.learn.speech import without_injections
from refl.models.interface import Backend
from refl.recall import episodes
from refl.review.memories import SeenLessons, draft_memory
from refl.review.staging import Skipped, Staging, restage, stage
from refl.review.workspace import Workspace
from refl.scan.secrets import clean
from refl.store.change import Change, Evaluator
from refl.text import count

_MODEL_FAILED = "the model failed, so the rules worded this; the next `refl learn` asks it again"


@dataclass
class Learning(Staging):
    sessions: int = 0
    user_turns: int = 0
    failures: list[str] = field(default_factory=list)  # a line for each model that failed
    failed: bool = False  # no model answered for some lesson, so the rules worded it

    def to_json(self) -> dict[str, Any]:
        return vars(self) | super().to_json()


def read(sources: list[Source], user: str | None) -> list[Transcript]:
    """Redacted transcripts. All are read before any is used, so a bad file changes nothing."""
    transcripts = [each for source in sources for each in read_transcripts(source)]
    for transcript in transcripts:
        transcript.user = user or transcript.user
        transcript.turns[:] = map(_redacted, transcript.turns)
    return transcripts


def record(workspace: Workspace, transcripts: list[Transcript]) -> int:
    return sum(episodes.record(workspace.layout, _as_episodes(each)) for each in transcripts)


def learn(
    workspace: Workspace,
    transcripts: list[Transcript],
    author: str | None,
    backends: Sequence[Backend],
    on_progress: Callable[[int, int], None],
) -> Learning:
    record(workspace, transcripts)
    user_turns = sum(turn.role == "user" for each in transcripts for turn in each.turns)
    result = Learning(sessions=len(transcripts), user_turns=user_turns)
    drafts, seen = _drafts(transcripts, author), SeenLessons(workspace)
    if not drafts:
        reason = f"no lasting correction or preference in {count(user_turns, 'user turn')}"
        result.skipped.append(Skipped(reason))
    skips = [seen.reason_to_skip(draft) for draft in drafts]
    result.skipped += filter(None, skips)
    # Only what is new, or was left waiting by a failed model, is worth a model's time.
    new = [draft for draft, skip in zip(drafts, skips, strict=True) if not skip]
    keys = {draft.lesson_keys[0] for draft in drafts if backends}
    waiting = [c for c in seen.pending if _MODEL_FAILED in c.warnings and keys & set(c.lesson_keys)]
    worded = _worded(result, backends, new + waiting, on_progress)
    for draft in worded[: len(new)]:
        if skipped := seen.reason_to_skip(draft):  # a model can word two lessons alike
            result.skipped.append(skipped)
        else:
            result += stage(workspace, draft, pending=())
            seen.add(result.staged[-1])
    for old, draft in zip(waiting, worded[len(new) :], strict=True):
        _update(workspace, result, old, draft)
    return result


def _update(workspace: Workspace, result: Learning, old: Change, draft: Change) -> None:
    if old.id not in workspace.inbox.ids():
        return  # decided while the model was working
    if draft.evaluator == old.evaluator:
        workspace.inbox.add(draft)  # under the same id; only its warning may be gone
    else:
        result.skipped = [each for each in result.skipped if each.id != old.id]
        result += restage(workspace, old, draft)


def _worded(
    result: Learning,
    backends: Sequence[Backend],
    drafts: list[Change],
    on_progress: Callable[[int, int], None],
) -> list[Change]:
    if not backends or not drafts:
        return drafts
    from refl.learn.reword import reword

    worded, outcome = reword(backends, drafts, on_progress)
    result.failures, result.failed = outcome.failures, bool(outcome.unheard)
    for place, draft in enumerate(worded):
        others = tuple(each for each in draft.warnings if each != _MODEL_FAILED)
        worded[place] = replace(
            draft, warnings=others + (_MODEL_FAILED,) * (place in outcome.unheard)
        )
    return worded


def _drafts(transcripts: list[Transcript], author: str | None) -> list[Change]:
    """A change for each lesson. One that was said twice has both quotes."""
    drafts: dict[str, Change] = {}
    for transcript in transcripts:
        for lesson in rules.extract(transcript):
            origin = Change(
                kind="memory",
                summary="",
                author=author or f"learn:{transcript.format}",
                session=transcript.session,
                evaluator=Evaluator("rules", rules.NAME, ", ".join(lesson.reasons)),
                evidence=lesson.evidence,
            )
            draft = draft_memory(Entry(lesson.text, lesson.type, user=transcript.user), origin)
            first = drafts.setdefault(draft.lesson_keys[0], draft)
            evidence = tuple(dict.fromkeys(first.evidence + draft.evidence))
            drafts[draft.lesson_keys[0]] = replace(first, evidence=evidence)
    return list(drafts.values())


def _redacted(turn: Turn) -> Turn:
    return replace(turn, text=clean(turn.text))


def _as_episodes(transcript: Transcript) -> Transcript:
    """Without injected blocks: a copy of a memory must not outlive the memory's rollback."""
    turns = (
        replace(turn, text=without_injections(turn.text).strip()) if turn.role != "tool" else turn
        for turn in transcript.turns
    )
    return replace(transcript, turns=[turn for turn in turns if turn.text])
