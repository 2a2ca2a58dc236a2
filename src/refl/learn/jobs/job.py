"""What is known of a published session, without what was said in it."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from refl.learn.withholding import Reach

Status = Literal["queued", "running", "done", "failed"]
STATUSES: tuple[Status, ...] = ("queued", "running", "done", "failed")


class Staged(NamedTuple):
    id: str
    type: str  # a memory's type, or `skill`
    supersedes: bool  # it edits an approved entry


@dataclass(frozen=True)
class Learned:
    staged: list[Staged] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # earlier changes that say the same
    suggested: int = 0  # lessons that are too unsure to stage
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    withholding: Reach | None = None  # what its user asked about the session's next request

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Learned":
        data = json.loads(text)
        return cls(**data | {"staged": [Staged(*each) for each in data["staged"]]})


@dataclass(frozen=True)
class Job:
    number: int  # its place in the order of publishing
    id: str  # unique among one user's
    user: str | None
    session: str
    digest: str  # of what was said
    turns: int
    status: Status
    received: str
    finished: str | None
    takes: int  # how often a worker took it
    failures: int  # those takes that used up an attempt
    error: str | None  # why it failed, or why it waits
    detail: str | None  # of the error, for the operator alone: it may name files and servers
    learned: Learned | None  # once it is done

    @property
    def is_finished(self) -> bool:
        return self.status in ("done", "failed")

    def to_json(self, in_detail: bool = False) -> dict[str, Any]:
        learned = self.learned or Learned()
        return {
            "id": self.id,
            "session": self.session,
            "user": self.user,
            "status": self.status,
            "turns": self.turns,
            "received": self.received,
            "finished": self.finished,
            "failures": self.failures,
            "error": self.error,
            "detail": self.detail if in_detail else None,
            "staged": [each._asdict() for each in learned.staged],
            "repeated": learned.repeated,
            "suggested": learned.suggested,
            "notes": learned.notes,
        }
