"""One run of `learn`: read, find, stage, and note how far it got."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from refl.errors import BadInput
from refl.formats.transcripts.model import Transcript
from refl.hosts import discovery
from refl.hosts.transcripts import Source
from refl.learn import intake, retracting
from refl.learn.backlog import Backlog, Unread
from refl.learn.bookmarks import Bookmarks
from refl.learn.budget import Use
from refl.learn.helpers import Helpers, helpers_for
from refl.learn.leaving_out import WHY, LeftOut, Tally
from refl.learn.locks import learn_lock
from refl.learn.options import Options
from refl.learn.purged import Purged
from refl.learn.reading import Reader
from refl.learn.routing import Opened, Router
from refl.learn.signals.outcome import Evaluation
from refl.learn.withholding import Screened
from refl.propose.admission import admission
from refl.propose.staging import Skipped, Staging
from refl.propose.workspace import Workspace
from refl.recall.episodes import project_of
from refl.secrets import redact
from refl.store import capture, files
from refl.store.change import Change
from refl.store.layout import Layout
from refl.text import count

_SECONDS_BETWEEN_SAVES = 5  # saving waits for the disk, and takes longer than reading a short file


class Note(Skipped):
    """Of the run as a whole, and so in nobody's words."""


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
    suggested: int = 0  # new lessons that are too unsure to stage
    scripted: int = 0  # sessions that were left out because a program prompted them
    without_model: list[str] = field(default_factory=list)  # formats that no capable model reads
    budget: Use | None = None  # if a model that is charged for was at hand
    out_of_budget: bool = False
    unread: Unread = field(default_factory=Unread)  # because of that
    left_out: list[LeftOut] = field(default_factory=list)  # by the choices of `refl capture`

    def to_json(self) -> dict[str, Any]:
        nested = {
            "evaluations": [each.to_json() for each in self.evaluations],
            "would_stage": [each.to_json() for each in self.would_stage],
            "budget": asdict(self.budget) if self.budget else None,
            "unread": asdict(self.unread),
            "left_out": [each.to_json() for each in self.left_out],
        }
        return vars(self) | super().to_json() | nested


def learn(
    workspace: Workspace, sources: Sequence[Source], options: Options, team: Workspace | None = None
) -> Learning:
    """With `team`, `workspace` is the person's own store, and only conventions leave it."""
    with learn_lock(workspace), learn_lock(team) if team else nullcontext():
        return learn_locked(workspace, sources, options, team)


def learn_locked(
    workspace: Workspace,
    sources: Sequence[Source | Transcript],
    options: Options,
    team: Workspace | None = None,
) -> Learning:
    """For a caller that holds `learn_lock`."""
    with ExitStack() as stack:
        own, ours = _open(stack, workspace, options), _open(stack, team, options) if team else None
        model = "none" if options.dry_run else options.model
        helpers = stack.enter_context(
            helpers_for(workspace.settings, model, options.on_progress, workspace.layout)
        )
        if helpers.writers or helpers.agreed:
            from refl.learn.replies import Replies

            helpers.replies = stack.enter_context(closing(Replies(workspace.layout)))
        bookmarks = stack.enter_context(closing(Bookmarks(workspace.layout)))
        router = Router(own, ours, helpers, options.author, here=not options.host)
        run = _Run(workspace, options, helpers, bookmarks, router)
        if team and (options.resume or options.host):
            run.honour_purges(team.layout, stack.enter_context(closing(Bookmarks(team.layout))))
        if options.host:
            run.from_host(options.host)
        else:
            run.from_sources(sources)
        run.save()
        result = run.finish()
        # Later lessons of the run may have added evidence or warnings to earlier ones.
        items = (item for _, gate in router.stores for item in gate.known.pending())
        current = {item.id: item.change for item in items if item.change}
        staged = [current[change.id] for change in result.staged if change.id in current]
        new = {change.id for change in result.staged}
        result.skipped = [each for each in dict.fromkeys(result.skipped) if each.id not in new]
        result.would_stage, result.staged = (staged, []) if options.dry_run else ([], staged)
        return result


def _open(stack: ExitStack, workspace: Workspace, options: Options) -> Opened:
    return Opened(workspace, stack.enter_context(admission(workspace, options.dry_run)))


def _choices() -> str:
    """A hash, since a store may lie in a project, where the choices leave no trace."""
    return files.sha256(repr(capture.load()).encode())[:16]


class _Run:
    def __init__(
        self,
        workspace: Workspace,
        options: Options,
        helpers: Helpers,
        bookmarks: Bookmarks,
        router: Router,
    ) -> None:
        self._workspace, self._options, self._helpers = workspace, options, helpers
        self._bookmarks, self._router = bookmarks, router
        resume = options.resume or bool(options.host)
        self._reader = Reader(
            workspace, bookmarks, helpers, router.repeats, resume, not options.dry_run
        )
        self._purges: list[Purged] = []
        if resume:
            self.honour_purges(workspace.layout, bookmarks)
        self._saved_at = time.monotonic()
        self._result = Learning()
        self._cut_by_purge: set[str | None] = set()
        self._elsewhere: set[str | None] = set()
        self._scripted: set[str | None] = set()
        self._foreign_turns = 0
        self._tally = Tally()
        self._backlog = Backlog()
        self._held_back = False  # part of this batch waits for tomorrow's budget

    def honour_purges(self, layout: Layout, bookmarks: Bookmarks) -> None:
        self._purges.append(Purged(layout, bookmarks, self._reader, self._options.dry_run))

    def from_sources(self, sources: Sequence[Source | Transcript]) -> None:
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
            self._skip(f"found no {host} sessions{when}; looked in {', '.join(result.looked_in)}")
        projects = None if options.all_projects else self._router.projects
        # It is stored as text, so a change to its form makes every file be opened again.
        manner = (
            bool(self._helpers.readers) or sorted(self._helpers.agreed) or False,
            options.reads_scripted,
            options.user,
            projects,
            options.since and options.since.date(),
        )
        choices = _choices()
        for number, file in enumerate(found.files):
            options.on_progress("Reading sessions", number, len(found.files))
            version = f"{discovery.version_of(file)} {manner}"
            # A file of which something was left out is opened again when the choices change.
            partly = f"{version} {choices}"
            if self._bookmarks.is_unchanged(file, version, partly):
                continue
            left_out = self._tally.turns
            try:
                self._read(file, projects)
            except BadInput as error:
                self._reader.finish()
                result.skipped.append(Skipped(str(error), refused=True))
                continue
            if self._stage() and not options.dry_run:
                self._bookmarks.set_version(
                    file, partly if self._tally.turns > left_out else version
                )
            if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
                self.save()

    def save(self) -> None:
        """The bookmarks go last, so that nothing counts as read before it is kept."""
        self._reader.record_waiting_turns()
        self._router.save_suggestions()
        self._bookmarks.save()
        self._saved_at = time.monotonic()

    def finish(self) -> Learning:
        result, helpers = self._result, self._helpers
        result.sessions, result.scripted = len(result.evaluations), len(self._scripted)
        result.suggested = len(self._router.suggested)
        result += self._router.insights(result.staged)
        if self._elsewhere:
            sessions = count(len(self._elsewhere), "session")
            self._skip(f"{sessions} of other projects; --all-projects reads them")
        if self._scripted:
            sessions = count(result.scripted, "scripted session")
            self._skip(f"{sessions}; --scripted reads those too")
        if self._cut_by_purge:
            sessions = count(len(self._cut_by_purge), "session")
            self._skip(f"what was said before a purge, in {sessions}")
        if self._foreign_turns:
            turns = count(self._foreign_turns, "turn")
            self._skip(f"{turns} not in English, which only a model can read")
        result.left_out = self._tally.left_out()
        for each in result.left_out:
            self._skip(str(each))
        if not (result.skipped or result.sessions) and capture.load().paused_since:
            self._skip(WHY["paused"])
        if not (result.staged or result.suggested or result.skipped or helpers.unanswered):
            if result.sessions:
                self._skip(f"no lasting lesson in {count(result.user_turns, 'user turn')}")
            else:
                self._skip("nothing new since the last run")
        result += self._router.drop_expired()
        result.failures, result.failed = helpers.failures, helpers.failed
        result.budget, result.out_of_budget = helpers.budget_use(), helpers.out_of_budget
        if helpers.out_of_budget:
            result.unread = self._backlog.unread(self._bookmarks)
        return result

    def _skip(self, reason: str) -> None:
        self._result.skipped.append(Note(reason))

    def _read(self, source: Source | Transcript, projects: list[str] | None) -> None:
        options = self._options
        for piece in intake.pieces(
            source, options.user, options.since, self._retract, self._tally, not options.dry_run
        ):
            if projects and project_of(piece) not in (None, *projects):
                self._elsewhere.add(piece.session)
            elif piece.scripted and not options.reads_scripted:
                self._scripted.add(piece.session)
            else:
                self._read_piece(replace(piece, outcome=options.outcome or piece.outcome))
        if isinstance(source, str | Path):
            self._result.files.append(str(source))

    def _retract(self, screened: Screened) -> None:
        if self._options.dry_run:
            return
        self.save()
        for workspace, gate in self._router.stores:
            retracting.everywhere(workspace, gate, screened)
        if replies := self._helpers.replies:
            replies.forget_quotes_of([redact(turn.text) for turn in screened.originals.values()])

    def _read_piece(self, piece: Transcript) -> None:
        for purged in self._purges:
            if len((rest := purged.rest_of(piece)).turns) < len(piece.turns):
                self._cut_by_purge.add(piece.session)
                piece = rest
        readers = self._helpers.readers_for(piece.format)
        if not readers and piece.format not in self._result.without_model:
            self._result.without_model.append(piece.format)
        if readers and all(each.is_charged for each in readers):
            self._backlog.add(piece)
            # Later sessions wait their turn, so that a changed rule still replaces the older one.
            if self._helpers.out_of_budget:
                self._held_back = True
                return
        self._reader.read(piece)

    def _stage(self) -> bool:
        """Whether all that was read is now done with."""
        batch, result = self._reader.finish(), self._result
        before_wording = self._helpers.unanswered
        result += self._router.propose(batch.findings)
        evaluations = [self._with_earlier(each.evaluation) for each in batch.findings]
        result.evaluations += evaluations
        result.user_turns += batch.user_turns
        self._foreign_turns += sum(each.foreign_turns for each in batch.findings)
        is_worded = self._helpers.unanswered == before_wording
        if not self._options.dry_run:
            self._bookmarks.add(batch.marks if is_worded else (), evaluations)
        if self._helpers.replies:
            self.save()  # a model's work costs too much to repeat
            self._helpers.replies.end_batch(is_done=is_worded)
        held_back, self._held_back = self._held_back, False
        return is_worded and batch.is_whole and not held_back

    def _with_earlier(self, new: Evaluation) -> Evaluation:
        """A resumed session keeps its earlier lessons, and an outcome that was reported for it."""
        old = self._bookmarks.evaluation(new.session, new.user)
        if old is None:
            return new
        if old.evaluator.kind == "reported" and new.evaluator.kind != "reported":
            new = replace(new, outcome=old.outcome, failure=old.failure, evaluator=old.evaluator)
        return replace(new, rules=list(dict.fromkeys(old.rules + new.rules)))
