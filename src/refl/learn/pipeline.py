"""A transcript's way in: read, redact, record, extract, stage."""

from dataclasses import dataclass, replace
from typing import Any

from refl.formats.transcripts.detect import Source, read_transcripts
from refl.formats.transcripts.model import Transcript, Turn
from refl.learn import rules
from refl.learn.speech import without_injections
from refl.recall import episodes
from refl.review.memories import draft_memory, stage_lessons
from refl.review.staging import Skipped, Staging
from refl.review.workspace import Workspace
from refl.scan.secrets import clean
from refl.store.change import Change, Evaluator
from refl.text import count


@dataclass
class Learning(Staging):
    sessions: int = 0
    user_turns: int = 0

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"sessions": self.sessions, "user_turns": self.user_turns}


def read(sources: list[Source], user: str | None) -> list[Transcript]:
    """Redacted transcripts. All are read before any is used, so a bad file changes nothing."""
    transcripts = [each for source in sources for each in read_transcripts(source)]
    for transcript in transcripts:
        transcript.user = user or transcript.user
        transcript.turns[:] = map(_redacted, transcript.turns)
    return transcripts


def record(workspace: Workspace, transcripts: list[Transcript]) -> int:
    return sum(episodes.record(workspace.layout, _as_episodes(each)) for each in transcripts)


def learn(workspace: Workspace, transcripts: list[Transcript], author: str | None) -> Learning:
    record(workspace, transcripts)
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
    user_turns = sum(turn.role == "user" for each in transcripts for turn in each.turns)
    result = Learning(sessions=len(transcripts), user_turns=user_turns)
    result += stage_lessons(workspace, list(drafts.values()))
    if not drafts:
        reason = f"no lasting correction or preference in {count(user_turns, 'user turn')}"
        result.skipped.append(Skipped(reason))
    return result


def _redacted(turn: Turn) -> Turn:
    return replace(turn, text=clean(turn.text))


def _as_episodes(transcript: Transcript) -> Transcript:
    """Without injected blocks: a copy of a memory must not outlive the memory's rollback."""
    turns = (
        replace(turn, text=without_injections(turn.text)) if turn.role != "tool" else turn
        for turn in transcript.turns
    )
    return replace(transcript, turns=[turn for turn in turns if turn.text])
