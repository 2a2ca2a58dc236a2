"""One run of `learn`: read, find, stage, and note how far it got."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.formats.transcripts import discovery
from refl.formats.transcripts.detect import Source
from refl.learn import intake, retracting
from refl.learn.bookmarks import Bookmarks
from refl.learn.helpers import Helpers, helpers_for
from refl.learn.options import Options
from refl.learn.proposing import Proposer
from refl.learn.reading import Reader
from refl.learn.signals.outcome import Evaluation
from refl.notices import notify
from refl.recall.episodes import project_of
from refl.review.admission import Admission, admission
from refl.review.staging import Skipped, Staging
from refl.review.workspace import Workspace
from refl.store import project
from refl.store.change import Change
from refl.text import count


@dataclass
class Learning(Staging):
    sessions: int = 0
    user_turns: int = 0
    evaluations: list[Evaluation] = field(default_factory=list)
    would_stage: list[Change] = field(default_factory=list)  # in a dry run, in place of `staged`
    files: list[str] = field(default_factory=list)  # those that were read
    looked_in: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # a line for each model that failed
    failed: bool = False  # some stretch is left to be tried again

    def to_json(self) -> dict[str, Any]:
        nested = {
            "evaluations": [each.to_json() for each in self.evaluations],
            "would_stage": [each.to_json() for each in self.would_stage],
        }
        return vars(self) | super().to_json() | nested


def learn(workspace: Workspace, sources: Sequence[Source], options: Options) -> Learning:
    with ExitStack() as stack:
        stack.enter_context(alone(workspace))
        model = "none" if options.dry_run else options.model
        helpers = stack.enter_context(helpers_for(workspace.settings, model, options.on_progress))
        bookmarks = stack.enter_context(closing(Bookmarks(workspace.layout)))
        gate = stack.enter_context(admission(workspace, options.dry_run))
        proposer = Proposer(workspace, gate, helpers, options.author)
        run = _Run(workspace, options, helpers, bookmarks, proposer, gate)
        if options.host:
            run.from_host(options.host)
        else:
            run.from_sources(sources)
        result = run.finish()
        # Later lessons of the run may have added evidence or warnings to earlier ones.
        current = {item.id: item.change for item in gate.known.pending() if item.change}
        staged = [current[change.id] for change in result.staged if change.id in current]
        new = {change.id for change in result.staged}
        result.skipped = [each for each in dict.fromkeys(result.skipped) if each.id not in new]
        result.would_stage, result.staged = (staged, []) if options.dry_run else ([], staged)
        return result


@contextmanager
def alone(workspace: Workspace) -> Iterator[None]:
    """Two runs at once would each stage the same lesson."""
    from filelock import FileLock, Timeout

    lock = FileLock(workspace.layout.state / "learn.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        notify("Waiting for another `refl learn` on this store to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class _Run:
    def __init__(
        self,
        workspace: Workspace,
        options: Options,
        helpers: Helpers,
        bookmarks: Bookmarks,
        proposer: Proposer,
        gate: Admission,
    ) -> None:
        self._workspace, self._options, self._helpers = workspace, options, helpers
        self._bookmarks, self._proposer = bookmarks, proposer
        self._retract = None if options.dry_run else partial(retracting.everywhere, workspace, gate)
        resume = options.resume or bool(options.host)
        self._reader = Reader(workspace, bookmarks, helpers, resume, not options.dry_run)
        self._result = Learning()
        self._elsewhere: set[str | None] = set()

    def from_sources(self, sources: Sequence[Source]) -> None:
        """All are read before anything is staged, so a bad file leaves the queue as it was."""
        for number, source in enumerate(sources):
            self._options.on_progress("Reading files", number, len(sources))
            self._read(source, projects=None)
        self._stage()

    def from_host(self, host: str) -> None:
        """File by file, so that an interrupted run keeps its work and a bad file stops no other."""
        options, result = self._options, self._result
        found = discovery.find(host, options.since)
        result.looked_in = list(map(str, found.looked))
        if not found.files:
            when = " that recent" if options.since else ""
            result.skipped.append(
                Skipped(f"found no {host} sessions{when}; looked in {', '.join(result.looked_in)}")
            )
        projects = None if options.all_projects else project.served_by(self._workspace.root)
        manner = (
            bool(self._helpers.readers) or sorted(self._helpers.agreed) or False,
            options.user,
            projects,
            options.since and options.since.date(),
        )
        for number, file in enumerate(found.files):
            options.on_progress("Reading sessions", number, len(found.files))
            version = f"{discovery.version_of(file)} {manner}"
            if self._bookmarks.is_unchanged(file, version):
                continue
            try:
                self._read(file, projects)
            except BadInput as error:
                self._reader.finish()
                result.skipped.append(Skipped(str(error), refused=True))
                continue
            if self._stage() and not options.dry_run:
                self._bookmarks.set_version(file, version)
        if self._elsewhere:
            sessions = count(len(self._elsewhere), "session")
            result.skipped.append(
                Skipped(f"{sessions} of other projects; --all-projects reads them")
            )

    def finish(self) -> Learning:
        result = self._result
        result.sessions = len(result.evaluations)
        result += self._proposer.insights(result.staged)
        if not result.staged and not result.skipped and not self._helpers.unanswered:
            turns = count(result.user_turns, "user turn")
            nothing = (
                f"no lasting lesson in {turns}"
                if result.sessions
                else "nothing new since the last run"
            )
            result.skipped.append(Skipped(nothing))
        result += self._proposer.drop_expired()
        result.failures, result.failed = self._helpers.failures, bool(self._helpers.unanswered)
        return result

    def _read(self, source: Source, projects: list[str] | None) -> None:
        options = self._options
        for piece in intake.pieces(source, options.user, options.since, self._retract):
            if projects and project_of(piece) not in (None, *projects):
                self._elsewhere.add(piece.session)
            else:
                self._reader.read(replace(piece, outcome=options.outcome or piece.outcome))
        if isinstance(source, str | Path):
            self._result.files.append(str(source))

    def _stage(self) -> bool:
        """Whether all that was read is now done with."""
        batch, result = self._reader.finish(), self._result
        before_wording = self._helpers.unanswered
        result += self._proposer.propose(batch.findings)
        evaluations = [self._with_earlier(each.evaluation) for each in batch.findings]
        result.evaluations += evaluations
        result.user_turns += batch.user_turns
        is_worded = self._helpers.unanswered == before_wording
        if not self._options.dry_run:
            self._bookmarks.save(batch.marks if is_worded else (), evaluations)
        return is_worded and batch.is_whole

    def _with_earlier(self, new: Evaluation) -> Evaluation:
        """A resumed session keeps its earlier lessons, and an outcome that was reported for it."""
        old = self._bookmarks.evaluation(new.session, new.user)
        if old is None:
            return new
        if old.evaluator.kind == "reported" and new.evaluator.kind != "reported":
            new = replace(new, outcome=old.outcome, failure=old.failure, evaluator=old.evaluator)
        return replace(new, rules=list(dict.fromkeys(old.rules + new.rules)))
