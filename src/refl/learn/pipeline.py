"""A transcript's way in: read, redact, record, extract, stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from refl.formats.transcripts.detect import Source, read_transcripts
from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import rules
from refl.learn.speech import without_injections
from refl.models.interface import Backend
from refl.recall import episodes
from refl.review.memories import SeenLessons, draft_memory
from refl.review.staging import Skipped, Staging, stage
from refl.review.workspace import Workspace
from refl.scan.secrets import clean
from refl.store.change import Change, Evaluator
from refl.text import count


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
    # Only what is new is worth a model's time.
    new = [place for place, draft in enumerate(drafts) if not seen.reason_to_skip(draft)]
    if backends and new:
        from refl.learn.reword import reword

        worded, outcome = reword(backends, [drafts[place] for place in new], on_progress)
        result.failures, result.failed = outcome.failures, outcome.failed
        for place, draft in zip(new, worded, strict=True):
            drafts[place] = draft
    for draft in drafts:
        if skipped := seen.reason_to_skip(draft):
            result.skipped.append(skipped)
        else:
            result += stage(workspace, draft, pending=())
            seen.add(result.staged[-1])
    return result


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
            draft = draft_memory(lesson.text, transcript.user, lesson.type, origin)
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
