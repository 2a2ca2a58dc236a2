"""Staging what a host wrote by itself. What cannot be staged is reported, and stops nothing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property

from refl.errors import BadInput
from refl.formats import memory
from refl.propose import skills
from refl.propose.admission import Admission, admission
from refl.propose.forget import draft_removal
from refl.propose.origin import Origin
from refl.propose.outcome import Outcomes
from refl.propose.personal import is_for_the_team
from refl.propose.remember import remember_through
from refl.propose.staging import Skipped, Staging, same_effect, stage
from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store.change import Change, Evidence
from refl.store.entry import Entry
from refl.store.files import Content


@contextmanager
def arrivals(
    workspace: Workspace, host: str, user: str | None, result: Staging, session: str | None = None
) -> Iterator["Arrivals"]:
    with ExitStack() as stack:
        origin = Origin(host, session)
        yield Arrivals(workspace, origin, user, result, stack)


class Arrivals:
    """Each method returns the id of the change that stands for the write, or None."""

    def __init__(
        self,
        workspace: Workspace,
        origin: Origin,
        user: str | None,
        result: Staging,
        stack: ExitStack,
    ) -> None:
        self.workspace, self._source, self.result = workspace, origin, result
        self.outcomes = Outcomes(workspace)
        self._user, self._stack = user, stack
        self.private: Arrivals | None = None  # takes the memories that are not for the team

    def memory(
        self, entry: Entry, source: str, supersedes: str | None = None, note: str | None = None
    ) -> str | None:
        if self.private and not supersedes and not is_for_the_team(entry):
            return self.private.memory(entry, source, note=note)
        origin = self._origin(source, entry.text, note)
        if entry.traits.is_about_the_user:
            entry = replace(entry, user=self._user)
        return self._kept(
            source, lambda: remember_through(self.workspace, self._gate, entry, supersedes, origin)
        )

    def removal(self, place: str, source: str) -> str | None:
        draft = draft_removal(self.workspace, place, self._origin(source))
        return self._kept(source, lambda: self._stage(draft))

    def skill(
        self,
        folder: str,
        contents: Mapping[str, Content],
        source: str,
        *,
        before: Mapping[str, Content] | None = None,
        note: str | None = None,
    ) -> str | None:
        def job() -> Staging:
            origin = self._origin(source, note=note)
            draft = skills.draft_files(self.workspace, folder, contents, origin, before)
            return self._stage(draft) if draft else skills.unchanged(self.workspace, folder)

        return self._kept(source, job)

    def approved_path(self, text: str) -> str | None:
        """Of the entry in force that has these words."""
        for path, entry in self._gate.known.approved.near(text, 20):
            is_visible = entry.user in (None, self._user)
            if is_visible and memory.lesson_key(entry.text, None) == memory.lesson_key(text, None):
                return path
        return None

    def refuse(self, source: str, error: BadInput | OSError) -> None:
        self.result.skipped.append(Skipped(redact(f"{source}: {error}"), refused=True))

    def skip(self, reason: str) -> None:
        self.result.skipped.append(Skipped(redact(reason)))

    def _kept(self, source: str, job: Callable[[], Staging]) -> str | None:
        try:
            staging = job()
        except BadInput as error:
            self.refuse(source, error)
            return None
        self.result += staging
        return staging.staged[0].id if staging.staged else staging.skipped[0].id

    def _stage(self, draft: Change) -> Staging:
        for other in self._rejected:
            if same_effect(other, draft):
                reason = f"rejected earlier as {other.id}: {draft.summary}"
                return Staging(skipped=[Skipped(reason, other.id)])
        staging = stage(self.workspace, draft, self._pending)
        self._pending += staging.staged
        return staging

    def _origin(self, source: str, quote: str = "", note: str | None = None) -> Origin:
        """`source` names the host's file without the folders above its home."""
        said = redact(quote or f"Found in {self._source.author}'s files.")
        evidence = (Evidence(self._source.session, redact(source), said),)
        warnings = (redact(note),) if note else ()
        return replace(self._source, evidence=evidence, warnings=warnings)

    @cached_property
    def _gate(self) -> Admission:
        return self._stack.enter_context(admission(self.workspace))

    @cached_property
    def _pending(self) -> list[Change]:
        return self.workspace.inbox.load_all()[0]

    @cached_property
    def _rejected(self) -> list[Change]:
        return self.workspace.inbox.load_all("rejected")[0]
