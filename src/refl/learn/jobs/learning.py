"""Learning one job. A worker may die at any point of it, and the next adds nothing twice."""

from contextlib import closing
from datetime import date, datetime, time, timedelta

from refl.errors import Failed, ReflError
from refl.formats.transcripts.model import KNOWN_ROLES, Transcript
from refl.learn import pipeline, sharing
from refl.learn.bookmarks import Bookmarks
from refl.learn.jobs import continuing
from refl.learn.jobs.job import Job, Learned, Staged
from refl.learn.jobs.publication import transcript_in
from refl.learn.jobs.queue import Queue, Taken
from refl.learn.jobs.staged import standing
from refl.learn.locks import learn_lock
from refl.learn.options import Options
from refl.propose.workspace import Workspace
from refl.recall.index import with_sound_caches
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.layout import Layout
from refl.text import count


class NotYet(ReflError):
    """The job is sound, and has to wait for so many `seconds`."""

    def __init__(self, problem: str, next_step: str, seconds: float) -> None:
        super().__init__(problem, next_step)
        self.seconds = seconds


class ModelFailed(Failed):
    """The rules have staged what they found, and the model is yet to read the session."""


def learn_job(layout: Layout, queue: Queue, taken: Taken) -> None:
    """Learn it and mark it as done, or raise."""

    def attempt() -> None:
        with Workspace(layout, UserScope(taken.job.user)) as workspace, learn_lock(workspace):
            # A purge has the lock too, so it comes before this check or after all that follows.
            if queue.is_held(taken.job):
                queue.finish(taken.job, _learn(workspace, queue, taken))

    with_sound_caches(layout, attempt)


def _learn(workspace: Workspace, queue: Queue, taken: Taken) -> Learned:
    job, (session, continues) = taken.job, transcript_in(taken.transcript)
    notes, withholding = _notes_on(session), None
    earlier = queue.learned_before(job) if continues or job.takes > 1 else []
    if continues:
        asked = earlier[-1].withholding if earlier else None
        session, withholding = continuing.in_context(workspace.layout, session, asked)
    result = pipeline.learn_locked(workspace, [session], Options(user=job.user, resume=True))
    _require_whole(result)
    staged = result.staged
    if job.takes > 1:
        others = {each.id for learned in earlier for each in learned.staged}
        staged = [change for change in _staged_from(workspace, job) if change.id not in others]
    if sharing.any_for_everyone(staged):
        with Workspace(workspace.layout) as whole:
            sharing.stage_for_everyone(whole, staged)
    ids = [change.id for change in staged]
    credited = {id for each in result.evaluations for id in each.rules + each.focus} - set(ids)
    repeated = [each.id for each in result.skipped if each.id and each.id in credited]
    if result.sessions or not staged:  # else an earlier attempt left this one nothing to read
        notes += _notes_of_run(result)
    return Learned(
        list(map(_without_words, staged)),
        list(dict.fromkeys(repeated)),
        result.suggested,
        notes,
        withholding,
    )


def _require_whole(result: pipeline.Learning) -> None:
    if result.failed:
        raise ModelFailed(" ".join(result.failures), "See `refl doctor`.")
    if result.out_of_budget:
        tomorrow = datetime.combine(date.today() + timedelta(1), time())
        raise NotYet(
            "Today's tokens are used up",
            "It is learned tomorrow, or within an hour of `refl config daily_tokens N`.",
            min(3600, (tomorrow - datetime.now()).total_seconds() + 1),
        )


def _staged_from(workspace: Workspace, job: Job) -> list[Change]:
    """By any attempt. To a later one, what an earlier one staged looks like a repeat."""
    with closing(Bookmarks(workspace.layout)) as bookmarks:
        evaluation = bookmarks.evaluation(job.session, job.user)
    ids = dict.fromkeys(evaluation.rules + evaluation.focus if evaluation else ())
    found = (standing(workspace, id) for id in ids)
    return [change for change in found if change and change.session == job.session]


def _without_words(change: Change) -> Staged:
    """So a purge of the change leaves nothing of it in the job."""
    type = change.entry.type if change.entry else change.kind
    return Staged(change.id, type, bool(change.supersedes))


def _notes_of_run(result: pipeline.Learning) -> list[str]:
    """Other reasons quote the user, or name the server's folders."""
    excluded = list(map(str, result.left_out))
    notes = [each.reason for each in result.skipped if isinstance(each, pipeline.Note)]
    notes = [each for each in notes if each not in excluded]
    if turns := sum(each.turns for each in result.left_out):
        notes.append(f"{count(turns, 'turn')} that `refl capture` leaves out on the server")
    if refused := sum(each.refused for each in result.skipped):
        why = "too large, or too many of this user's changes wait for review"
        notes.append(f"{count(refused, 'lesson')} that could not be staged: {why}")
    return notes


def _notes_on(session: Transcript) -> list[str]:
    unknown = sum(turn.role not in KNOWN_ROLES for turn in session.turns)
    why = "with an unknown role, which teaches nothing; a person's role is `user`"
    return [f"{count(unknown, 'turn')} {why}"] if unknown else []
