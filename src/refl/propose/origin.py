"""Who proposes a change, from where, and on what evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from refl.propose import people
from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store.change import Change, Edits, Evaluator, Evidence
from refl.store.files import FileState
from refl.text import one_line


@dataclass(frozen=True)
class Origin:
    author: str
    session: str | None = None
    evidence: tuple[Evidence, ...] = ()
    evaluator: Evaluator = field(default_factory=Evaluator)
    derived_from: tuple[str, ...] = ()
    summary: str | None = None  # the proposer's own, which a skill's change then takes
    warnings: tuple[str, ...] = ()  # the proposer's notes for the reviewer

    def draft(
        self,
        kind: str,
        edits: Edits,
        summary: str = "",
        *,
        warnings: Sequence[str] = (),
        lesson_keys: Sequence[str] = (),
        found: Mapping[str, FileState | None] | None = None,
    ) -> Change:
        return Change(
            kind=kind,
            summary=summary,
            author=self.author,
            session=self.session,
            evidence=self.evidence,
            evaluator=self.evaluator,
            derived_from=self.derived_from,
            warnings=(*warnings, *self.warnings),
            lesson_keys=tuple(lesson_keys),
        ).with_edits(edits, found)


def stated(
    workspace: Workspace,
    author: str | None = None,
    session: str | None = None,
    quote: str | None = None,
    derived_from: Sequence[str] = (),
    summary: str | None = None,
    tested: str | None = None,
) -> Origin:
    """From a caller's own words. What it says of tests is kept as a claim."""
    session = redact(session) if session else None
    return Origin(
        people.author(workspace, author),
        session,
        (Evidence(session, None, redact(quote)),) if quote else (),
        Evaluator("tests", None, one_line(redact(tested), 200)) if tested else Evaluator(),
        tuple(workspace.approved_id(id) for id in derived_from),
        summary,
    )
