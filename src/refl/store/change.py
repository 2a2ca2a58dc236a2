"""A change: what it does to which files, and where it came from.

Its id includes the creation time, since the same text, proposed again after a rollback or in
another clone, needs its own receipt.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from refl.errors import BadInput
from refl.store.entry import Entry, entry_in, read_entry
from refl.store.entry_text import text_of
from refl.store.evaluation import NAME, Evaluation
from refl.store.files import Content, FileState, sha256
from refl.store.layout import is_personal
from refl.store.paths import is_memory
from refl.store.pin import Pin
from refl.text import split_frontmatter

ID_LENGTH = 12
_MOST_QUOTES = 25
# Stands for the change's own id in a new memory's file name, since the id depends on the paths.
OWN_ID = "\0"
CAPABILITY = "capability-"  # starts the name of a scan rule that describes, and does not judge

Edits = dict[str, tuple[Content | None, Content | None]]  # path: (before, after)


@dataclass(frozen=True)
class Evaluator:
    kind: str = "none"  # tests, human, model, rules or none
    name: str | None = None
    result: str | None = None
    model_sha256: str | None = None
    prompt_sha256: str | None = None


@dataclass(frozen=True)
class Evidence:
    session: str | None
    turn: str | None
    quote: str


class Flag(NamedTuple):
    """A finding of the content scan, with what the policy makes of it."""

    rule: str
    severity: str
    path: str
    line: int
    message: str
    blocking: bool

    @property
    def is_capability(self) -> bool:
        return self.rule.startswith(CAPABILITY)

    def __str__(self) -> str:
        place, message = f"{self.path}:{self.line}", self.message.rstrip(".")
        if self.blocking:
            return f"{place}: {message} (blocking: {self.severity}, {self.rule})"
        if self.is_capability:
            return f"{place}: new capability: {message}"
        return f"{place}: {message} ({self.severity}, {self.rule})"


class FileChange(NamedTuple):
    path: str
    before: FileState | None  # the approved state that this change starts from
    after: FileState | None
    found: FileState | None  # what must be on disk: `before`, except when adopting a hand edit


class Versions(NamedTuple):
    path: str
    before: Entry | None
    after: Entry | None


class Approval(NamedTuple):
    reviewer: str
    via: str
    time: str
    previous: Mapping[str, list[str]]  # for each path, the receipts that this one follows


@dataclass(frozen=True, kw_only=True)
class Change:
    """Pending while `approval` is None. `sealed` gives it its digest and id."""

    kind: str  # memory, skill, forget, adopt or rollback
    summary: str
    author: str
    files: tuple[FileChange, ...] = ()
    session: str | None = None
    derived_from: tuple[str, ...] = ()
    reverts_all: tuple[str, ...] = ()
    replaces: str | None = None  # the pending change that this is an edit or a refresh of
    edited_by: tuple[str, ...] = ()
    lesson_keys: tuple[str, ...] = ()  # let `learn` recognise a lesson, even after an edit
    upstream: Pin | None = None  # set by `pinned`
    created: str = ""

    # Outside the digest, so that evidence and evaluations can be added under the same id.
    evaluator: Evaluator = field(default_factory=Evaluator)
    evaluation: Evaluation | None = None  # set only by refl's own run, which `evaluator` then names
    claimed: Evaluator | None = None  # the proposer's evaluator, once an evaluation has its place
    evidence: tuple[Evidence, ...] = ()
    warnings: tuple[str, ...] = ()  # includes a line for each finding
    findings: tuple[Flag, ...] = ()
    provisional: bool = False  # made by the rules because a model failed; `learn` asks it again
    staged_from: str | None = None  # the project in which a private change was proposed
    # If a named user proposed it for everyone, a hash of theirs. Only the inbox keeps it.
    proposer_tag: str | None = field(default=None, compare=False)
    blobs: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    sha256: str = ""
    approval: Approval | None = None
    reason: str | None = None  # why it was approved; needed if a finding blocks
    purged: bool = False  # words or files were erased from it, so it no longer gives its digest

    # Worked out on reading, never stored.
    store: Path | None = None
    stale: bool = False
    commit: str | None = None
    reverted_by: str | None = None
    rejection: str | None = None

    @property
    def id(self) -> str:
        return self.sha256[:ID_LENGTH]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def audience(self) -> str:
        return "private" if self.store and is_personal(self.store) else "shared"

    @property
    def reviewer(self) -> str | None:
        return self.approval.reviewer if self.approval else None

    @property
    def blockers(self) -> list[Flag]:
        return [each for each in self.findings if each.blocking]

    @property
    def reverts(self) -> str | None:
        """The change that this undoes; for a group, the newest of `reverts_all`."""
        return self.reverts_all[0] if self.reverts_all else None

    @property
    def text(self) -> str | None:
        """The text of the one memory that this change writes or removes."""
        data = self._memory()
        return None if data is None else split_frontmatter(data.decode(errors="replace"))[1].strip()

    @cached_property
    def entry(self) -> Entry | None:
        """That memory with its frontmatter, if it can be read."""
        try:
            return read_entry(data, self.paths[0]) if (data := self._memory()) else None
        except BadInput:
            return None

    @cached_property
    def versions(self) -> list[Versions]:
        """Each memory that it touches, before and after. None if absent or unreadable."""
        found = []
        for file in self.files if self.blobs else ():
            if is_memory(file.path):
                old, new = self.content(file.before), self.content(file.after)
                is_only = new and len(self.files) == 1  # spares a listing a second reading
                after = self.entry if is_only else entry_in(new, file.path)
                found.append(Versions(file.path, entry_in(old, file.path), after))
        return found

    @property
    def touches_rules(self) -> bool:
        """Whether a memory of it has rules, or had. Few do, so most need not load their reader."""
        return any(each and each.enforce for _, *pair in self.versions for each in pair)

    @property
    def is_only_about_rules(self) -> bool:
        """It leaves its one memory's words as they are."""
        if len(self.files) != 1 or not self.touches_rules:
            return False
        _, old, new = self.versions[0]
        return bool(old and new and old.text == new.text and old.enforce != new.enforce)

    @property
    def moves_only_its_pin(self) -> bool:
        return bool(self.upstream) and all(file.before == file.after for file in self.files)

    @property
    def supersedes(self) -> str | None:
        """The approved memory text that this takes the place of."""
        before = self.files[0].before if self.kind == "memory" and self.text else None
        return text_of(self.blobs[before.sha256], self.paths[0]) if before else None

    @property
    def support(self) -> tuple[int, int]:
        """In how many sessions, and how many times, the change was asked for."""
        return len({each.session for each in self.evidence}) or 1, len(self.evidence) or 1

    def _memory(self) -> bytes | None:
        if len(self.files) != 1 or not is_memory(self.files[0].path):
            return None
        state = self.files[0].after or self.files[0].before
        return self.blobs.get(state.sha256) if state else None

    def content(self, state: FileState | None) -> Content | None:
        return Content(self.blobs[state.sha256], state.mode) if state else None

    def edit_of(self, path: str) -> tuple[Content | None, Content | None]:
        file = next(file for file in self.files if file.path == path)
        return self.content(file.before), self.content(file.after)

    def edits(self) -> Edits:
        return {f.path: (self.content(f.before), self.content(f.after)) for f in self.files}

    def digest(self) -> str:
        content = [
            [self.kind, self.summary, self.author, self.session, self.created],
            [self.derived_from, self.reverts_all, self.replaces, self.edited_by, self.lesson_keys],
            self._files_without_id(),
        ]
        return sha256(json.dumps(content, separators=(",", ":")).encode())

    def sealed(self) -> "Change":
        """This content as a new pending change."""
        draft = replace(self, files=self._files_without_id(), sha256="", reason=None, created=now())
        draft = replace(
            draft, evaluator=self.claimed or self.evaluator, evaluation=None, claimed=None
        )
        digest = draft.digest()
        files = [f._replace(path=f.path.replace(OWN_ID, digest[:ID_LENGTH])) for f in draft.files]
        return replace(
            draft, files=tuple(files), sha256=digest, approval=None, stale=False, purged=False
        )

    def pinned(self, pin: Pin | None) -> "Change":
        """This draft of a skill, with the place that it was taken from."""
        if pin is None:
            return self
        keys = tuple(dict.fromkeys((pin.key, *self.lesson_keys)))
        return replace(self, upstream=pin, lesson_keys=keys)

    def evaluated(self, found: Evaluation) -> "Change":
        evaluator = Evaluator("tests", NAME, found.result, found.model_sha256)
        return replace(self, evaluator=evaluator, evaluation=found, claimed=self.evaluator)

    def _files_without_id(self) -> tuple[FileChange, ...]:
        if not self.id:
            return self.files
        return tuple(f._replace(path=f.path.replace(self.id, OWN_ID)) for f in self.files)

    def with_edits(
        self,
        edits: Edits,
        found: Mapping[str, FileState | None] | None = None,
    ) -> "Change":
        """This change with its files replaced."""
        files = []
        for path, (old, new) in sorted(edits.items()):
            before, after = old.state if old else None, new.state if new else None
            files.append(FileChange(path, before, after, (found or {}).get(path, before)))
        blobs = {sha256(each.data): each.data for pair in edits.values() for each in pair if each}
        return replace(self, files=tuple(files), blobs=blobs)

    def to_json(self) -> dict[str, Any]:
        data = {
            "id": self.id,
            "kind": self.kind,
            "summary": self.summary,
            "audience": self.audience,
            "store": str(self.store) if self.store else None,
            "paths": self.paths,
            "sha256": self.sha256,
            "author": self.author,
            "evaluator": vars(self.evaluator)
            | {"run_by": "refl" if self.evaluation else "proposer"},
            "evaluation": self.evaluation.to_json() if self.evaluation else None,
            "claimed": vars(self.claimed or self.evaluator),
            "evidence": [vars(each) for each in self.evidence],
            "stale": self.stale,
            "warnings": list(self.warnings),
            "findings": [each._asdict() for each in self.findings],
            "created": self.created,
            "session": self.session,
            "derived_from": list(self.derived_from),
            "reverts": self.reverts,
            "reverts_all": list(self.reverts_all),
            "replaces": self.replaces,
            "edited_by": list(self.edited_by),
            "upstream": self.upstream.to_json() if self.upstream else None,
        }
        if (text := self.text) is not None:
            data |= {"text": text, "supersedes": self.supersedes}
        if entry := self.entry:
            rules = json.loads(entry.enforce) if entry.enforce else None
            data["entry"] = vars(entry) | {"playbook": entry.playbook, "enforce": rules}
        if self.rejection:
            data["rejection"] = self.rejection
        if self.approval:
            data |= {
                "reviewer": self.approval.reviewer,
                "approved_via": self.approval.via,
                "approved_at": self.approval.time,
                "reason": self.reason,
                "purged": self.purged,
                "commit": self.commit,
                "reverted_by": self.reverted_by,
            }
        return data


def joined(first: Sequence[Evidence], more: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Each quote once. Past a limit only a new session adds one, and past twice that none does."""
    kept = list(first)
    for each in more:
        is_new_session = all(each.session != other.session for other in kept)
        most = 2 * _MOST_QUOTES if is_new_session else _MOST_QUOTES
        if each not in kept and len(kept) < most:
            kept.append(each)
    return tuple(kept)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
