"""The methods of `Store` that stage changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base, user_name
from refl.review import people, places

if TYPE_CHECKING:
    from refl.formats.transcripts.detect import Source
    from refl.learn.pipeline import Learning
    from refl.review.staging import Staging


class Proposing(Base):
    def record(self, *transcripts: Source, user: str | None = None) -> int:
        """Keep transcripts as unreviewed episodes. Returns the number of new turns."""
        from refl.learn import pipeline

        with self._workspace() as workspace:
            return pipeline.record(workspace, pipeline.read(list(transcripts), user_name(user)))

    def learn(
        self,
        *transcripts: Source,
        user: str | None = None,
        author: str | None = None,
        model: str | None = None,
        on_progress: Callable[[int, int], None] = lambda *_: None,
    ) -> Learning:
        """Record transcripts (paths, or data in refl's format) and stage their lessons.

        If `model` fails, the built-in rules word them and the result's `failed` is set.
        """
        from refl.learn import pipeline
        from refl.models.choice import for_reflection

        with self._workspace() as workspace, for_reflection(workspace.settings, model) as backends:
            read = pipeline.read(list(transcripts), user_name(user))
            return pipeline.learn(workspace, read, author, backends, on_progress)

    def remember(
        self,
        text: str,
        user: str | None = None,
        *,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
    ) -> Staging:
        """Stage a memory: for one user's recall, or shared."""
        from refl.review.memories import remember

        with self._workspace() as workspace:
            origin = people.origin(workspace, "memory", author, session, quote, derived_from)
            return remember(workspace, text, user_name(user), origin)

    def propose(
        self,
        folder: AnyPath,
        *,
        name: str | None = None,
        summary: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
        derived_from: Sequence[str] = (),
    ) -> Staging:
        """Stage a folder as the new content of a skill."""
        from refl.review import adopt, skills

        source = Path(folder)
        source = source.parent if source.name == "SKILL.md" and source.is_file() else source
        with self._workspace() as workspace:
            origin = people.origin(
                workspace, "skill", author, session, quote, derived_from, summary
            )
            if source.resolve().is_relative_to(self.root / "skills"):
                return adopt.adopt(workspace, places.resolve(workspace, source), origin)
            return skills.propose(workspace, source, name, origin)

    def forget(
        self, target: str, *, author: str | None = None, session: str | None = None
    ) -> Staging:
        """Stage the removal of a memory (by id or path) or a skill (by name)."""
        from refl.review.forget import forget

        with self._workspace() as workspace:
            return forget(workspace, target, people.origin(workspace, "forget", author, session))

    def adopt(self, path: AnyPath | None = None, *, author: str | None = None) -> Staging:
        """Stage hand edits, one change for each memory or skill."""
        from refl.review.adopt import adopt

        with self._workspace() as workspace:
            place = places.resolve(workspace, path) if path else None
            return adopt(workspace, place, people.origin(workspace, "adopt", author))
