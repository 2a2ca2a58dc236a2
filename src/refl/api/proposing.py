"""The methods of `Store` that stage changes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base
from refl.propose import places

if TYPE_CHECKING:
    from refl.hosts.transcripts import Source
    from refl.learn.pipeline import Learning
    from refl.learn.signals.outcome import Evaluation
    from refl.models.interface import Progress
    from refl.propose.outcome import Outcome
    from refl.propose.staging import Staging


class Proposing(Base):
    def record(self, *transcripts: Source, user: str | None = None) -> int:
        """Keep transcripts as unreviewed episodes. Returns the number of new turns."""
        from refl.learn import intake, retracting

        with self._users_workspace() as workspace:
            recorder = intake.Recorder(self._layout)
            retract = partial(retracting.from_episodes, workspace)
            for source in transcripts:
                for piece in intake.pieces(source, self._acting_for(user), retract=retract):
                    workspace.require_user(piece.user)
                    recorder.add(intake.redacted(piece))
            recorder.flush()
            return recorder.new_turns

    def learn(
        self,
        *transcripts: Source,
        user: str | None = None,
        author: str | None = None,
        model: str | None = None,
        host: str | None = None,
        since: str | datetime | None = None,
        all_projects: bool = False,
        scripted: bool | None = None,
        outcome: str | None = None,
        dry_run: bool = False,
        resume: bool = False,
        on_progress: Progress = lambda *_: None,
    ) -> Learning:
        """Record transcripts (paths, or data in refl's format) and stage their lessons.

        With `host`, its sessions are found and read from where the last run stopped; `resume`
        reads transcripts so too. Sessions that a program prompted are left out with `host`, and
        read otherwise, unless `scripted` says which. `outcome` is success or failure, as judged
        outside. If a model fails, the result's `failed` is set; if the day's budget is spent,
        its `out_of_budget`.
        """
        from refl.learn import pipeline, sharing
        from refl.learn.locks import learn_lock
        from refl.learn.options import Options

        options = Options.checked(
            transcripts,
            since,
            user=self._acting_for(user),
            author=author,
            model=model,
            host=host,
            all_projects=all_projects,
            scripted=scripted,
            outcome=outcome,
            dry_run=dry_run,
            resume=resume,
            on_progress=on_progress,
        )
        with self._users_workspace() as workspace, learn_lock(workspace):
            result = pipeline.learn_locked(workspace, transcripts, options)
            if self.user and sharing.any_for_everyone(result.staged):
                # What several users taught is in their words, so only the reviewer learns of it.
                with self._workspace() as whole:
                    sharing.stage_for_everyone(whole, result.staged)
        return result

    def sessions(self, limit: int | None = None) -> list[Evaluation]:
        """How `learn` judged each session, the one read last first."""
        from refl.learn.bookmarks import Bookmarks

        with self._users_workspace(), closing(Bookmarks(self._layout)) as bookmarks:
            return bookmarks.evaluations(limit, self._scope)

    def remember(
        self,
        text: str,
        user: str | None = None,
        *,
        type: str = "note",
        fix: str | None = None,
        expires: str | date | None = None,
        importance: int = 3,
        project: AnyPath | None = None,
        supersedes: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
        enforce: bool = True,
    ) -> Staging:
        """Stage a memory: for one user's recall, or shared. `project` is a folder in it.

        With `enforce`, the same change holds the rules that its wording gives.
        """
        from refl.propose import remember
        from refl.propose.origin import stated

        entry = remember.checked(
            text, self._acting_for(user), type, fix, expires, importance, project
        )
        # One user's words never go into another's entry, whoever calls.
        store = self.as_user(entry.user) if entry.user else self
        with store._users_workspace() as workspace:
            origin = stated(workspace, author, session, quote, derived_from)
            return remember.remember(workspace, entry, supersedes, origin, enforce)

    def distill(
        self, *ids: str, name: str, when: str | None = None, author: str | None = None
    ) -> Staging:
        """Stage a new skill made of these approved memories."""
        from refl.propose.distill import distill
        from refl.propose.origin import stated

        with self._users_workspace() as workspace:
            return distill(workspace, ids, name, when, stated(workspace, author))

    def propose(
        self,
        folder: AnyPath,
        *,
        name: str | None = None,
        summary: str | None = None,
        tested: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
    ) -> Staging:
        """Stage a folder as the new content of a skill. `tested` is kept as a claim."""
        from refl.propose import adopt, skills
        from refl.propose.origin import stated

        source = Path(folder)
        source = source.parent if source.name == "SKILL.md" and source.is_file() else source
        with self._users_workspace() as workspace:
            origin = stated(workspace, author, session, quote, derived_from, summary, tested)
            if source.resolve().is_relative_to(self.root / "skills"):
                self._require_unbound("adopt")
                return adopt.adopt(workspace, places.resolve(workspace, source), origin)
            return skills.propose(workspace, source, name, origin)

    def forget(
        self, target: str, *, author: str | None = None, session: str | None = None
    ) -> Staging:
        """Stage the removal of a memory (by id or path) or a skill (by name)."""
        from refl.propose.forget import forget
        from refl.propose.origin import stated

        with self._users_workspace() as workspace:
            return forget(workspace, target, stated(workspace, author, session))

    def adopt(self, path: AnyPath | None = None, *, author: str | None = None) -> Staging:
        """Stage hand edits, one change for each memory or skill."""
        from refl.propose.adopt import adopt
        from refl.propose.origin import stated

        self._require_unbound("adopt")
        with self._users_workspace() as workspace:
            place = places.resolve(workspace, path) if path else None
            return adopt(workspace, place, stated(workspace, author))

    def outcome(self, id: str) -> Outcome:
        """What became of a proposal, followed through a reviewer's edits and refreshes."""
        from refl.propose.outcome import Outcomes

        with self._users_workspace() as workspace:
            is_past = workspace.inbox.has(id, "replaced") or workspace.inbox.has(id, "purged")
            return Outcomes(workspace).of(id if is_past else workspace.any_id(id))
