"""A purge from end to end. Each step can be run again, and the tracked files go last."""

import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from refl import moving
from refl.erase import counted, finding, tracked, turns
from refl.erase.subject import Subject
from refl.errors import BadInput, NotFound
from refl.learn import purged
from refl.learn.bookmarks import Bookmarks
from refl.learn.jobs import open_queue
from refl.learn.locks import learn_lock
from refl.propose import evaluations, people, suggestions
from refl.propose.workspace import Workspace
from refl.recall import episodes, index
from refl.recall.episode_store import Part
from refl.review import approve
from refl.store import database_mark, failures, files, journal, purges
from refl.store.change import Change
from refl.store.layout import Layout
from refl.store.paths import is_memory
from refl.text import as_text, one_line, visible


@dataclass
class Purge:
    files: list[str] = field(default_factory=list)  # in skills/ and memories/
    entries: list[str] = field(default_factory=list)  # what those say, in a line each
    changes: list[str] = field(default_factory=list)  # pending, rejected and replaced ones
    receipts: list[str] = field(default_factory=list)  # they stay, without the words
    quoting: list[str] = field(default_factory=list)  # changes and suggestions that lose a quote
    suggestions: list[str] = field(default_factory=list)
    turns: int = 0
    remains: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # that erase it from git's history
    applied: bool = False
    branches: list[str] = field(default_factory=list)  # other local ones, which keep it
    users: list[str] = field(default_factory=list)  # the named ones who lose a whole session
    counts: int = 0  # of `refl report`
    jobs: int = 0  # sessions that were published to the service, learned yet or not

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def purge(
    workspace: Workspace,
    named: tuple[str | None, str | None, str | None],
    reviewer: str | None,
    confirm: Callable[[Purge], bool],
) -> Purge:
    """`named` is an entry, a session and a user: one of them, or one user's part of a session."""
    if out_of_reach := database_mark.missed(workspace.layout) or moving.unmoved(workspace.layout):
        raise BadInput(f"Nothing was erased. {out_of_reach.problem}", out_of_reach.next_step)
    by = people.reviewer(workspace, reviewer)
    try:
        subject = finding.find(workspace, *named)
    except BadInput as error:
        if branches := tracked.branches_naming(workspace, named[0] or ""):
            raise BadInput(error.problem, f"{error.next_step} {_elsewhere(branches)}") from None
        raise
    plan = _plan(workspace, subject, tracked.redacted(workspace, subject))
    _add_branches(plan, tracked.branches_with(workspace, subject))
    records = plan.files, plan.changes, plan.receipts, plan.quoting, plan.suggestions
    if not any((*records, plan.turns, plan.counts, plan.jobs)):
        if plan.branches:
            raise BadInput("This branch has nothing of that", _elsewhere(plan.branches))
        raise NotFound("The store has nothing of that", "See `refl sessions` and `refl log`.")
    if not confirm(plan):
        return plan
    with learn_lock(workspace), approve.writing(workspace):
        subject = finding.find(workspace, *named)
        changes = tracked.redacted(workspace, subject)
        result = _plan(workspace, subject, changes)
        _add_branches(result, plan.branches)
        _erase_local_state(workspace, subject)
        if changes or subject.paths:
            contents = tracked.contents(workspace, subject, changes, by)
            result.commands = tracked.history_commands(workspace, contents, result.receipts)
            message = f"Purge\n\nRefl-Reviewer: {visible(by)}\n"
            journal.rewrite(workspace.layout, contents, message, _what_is_left(result))
        # Whichever process first saw the purge's record has dropped them, and may have new ones.
        if not (changes or subject.paths) or not purges.catch_up(workspace.layout):
            purges.drop_caches(workspace.layout)
        index.forget_purged(workspace.layout)
    result.applied = True
    return result


def _add_branches(plan: Purge, branches: list[str]) -> None:
    plan.branches = branches
    plan.remains += [
        f"the branch {name} has it too; purge it there as well, or delete that branch"
        for name in branches
    ]


def _elsewhere(branches: list[str]) -> str:
    return f"It is on {', '.join(branches)}: run `git switch {branches[0]}`, and purge it there."


def _what_is_left(result: Purge) -> str:
    """For whoever finishes an interrupted purge, since its own report was never printed."""
    lines = [f"The branch {name} still has it." for name in result.branches]
    lines += [f"It is still in git history; to rewrite that, run: {c}" for c in result.commands]
    return " ".join(lines)


def _plan(workspace: Workspace, subject: Subject, changes: list[Change]) -> Purge:
    plan = Purge(receipts=[change.id for change in changes])
    plan.files = sorted(path for path in subject.paths if files.state(workspace.root, path))
    newest = (workspace.ledger.touching(path)[:1] for path in sorted(subject.paths))
    entries = [workspace.ledger.load(id) for id in dict.fromkeys(i for ids in newest for i in ids)]
    for _, change in finding.shelved(workspace, subject):
        if change.id in subject.ids:
            plan.changes.append(change.id)
            entries.append(change)
        elif subject.without(change) != change:
            plan.quoting.append(change.id)
    plan.quoting += [id for id in _reasons_with(workspace, subject) if id not in plan.quoting]
    plan.entries = [f"{change.id}  {one_line(change.text or change.summary)}" for change in entries]
    offered = suggestions.load(workspace, subject.owners).open
    kept = subject.remaining(offered.values())
    plan.suggestions = [id for id in offered if id not in kept]
    plan.entries += [f"{id}  suggested: {one_line(offered[id].text)}" for id in plan.suggestions]
    plan.quoting += [id for id in kept if kept[id] != offered[id]]
    if episodes.exist(workspace.layout):
        with episodes.opened(workspace.layout) as recorded:
            said, items = turns.matching(recorded, subject)
        plan.turns = max(len(said), len(items))
    plan.counts = len(counted.matching(workspace.layout, subject))
    with open_queue(workspace.layout) as queue:
        plan.jobs = len(queue.matching(subject.has_part))
    parts = finding.recorded_parts(workspace, subject)
    plan.users = sorted({user for id, user in parts if user and subject.has_part(id, user)})
    plan.remains = _remains(workspace, subject, changes)
    return plan


def _reasons_with(workspace: Workspace, subject: Subject) -> list[str]:
    """The other changes whose reason for rejection has the subject's words."""
    reasons = workspace.whole_inbox.reasons().items()
    return [id for id, reason in reasons if id not in subject.ids and subject.is_in_reason(reason)]


def _remains(workspace: Workspace, subject: Subject, changes: list[Change]) -> list[str]:
    """Other entries that came of the subject. Each was approved in its own right."""
    ledger = workspace.ledger
    found: dict[str, str] = {}
    derived = (ledger.load(i) for id in subject.ids for i in ledger.linked("derived_from", id))
    of_sessions = (c for c in changes if subject.has_session_of(ledger.load(c.id)))
    for change in (*derived, *of_sessions):
        found |= dict.fromkeys(change.paths, f"has the change {change.id}, which came of it")
    if subject.texts:
        folders = [*subject.folders, "skills"] if subject.folders else [""]
        for path in (path for folder in folders for path in ledger.approved(folder)):
            content = files.read(workspace.root, path)
            if content and subject.is_in(as_text(content.data) or ""):
                found[path] = "has the same words"
    return [
        f"{path} {why}; purge that {'entry' if is_memory(path) else 'skill'} too, or roll it back"
        for path, why in sorted(found.items())
        if path not in subject.paths and ledger.state(path)
    ]


def _erase_recorded(layout: Layout, subject: Subject) -> None:
    """The turns go last, since a second try finds the rest by them."""
    if not episodes.exist(layout):
        _keep_from_being_read(layout, subject, {})
        counted.erase(layout, subject, [])
        return
    with episodes.opened(layout) as recorded:
        said, items = turns.matching(recorded, subject)
        _keep_from_being_read(layout, subject, turns.last_recorded(recorded, said))
        counted.erase(layout, subject, ids := [each.id for each in said])
        recorded.erase(ids, [each.row for each in items])


def _keep_from_being_read(layout: Layout, subject: Subject, last: dict[Part, float]) -> None:
    """A session that only loses some turns can still teach what refl has not yet seen of it."""
    now = time.time()
    times: dict[purged.Part, float] = {part: min(until, now) for part, until in last.items()}
    users = (subject.user, "") if subject.user else (None,)
    times |= {(session, user): now for session in subject.sessions for user in users}
    purged.note(layout, times)


def _erase_local_state(workspace: Workspace, subject: Subject) -> None:
    layout, inbox = workspace.layout, workspace.whole_inbox
    with open_queue(layout) as queue:
        queue.erase(subject.has_part)
    _erase_recorded(layout, subject)
    with closing(Bookmarks(layout)) as bookmarks:
        quoted = {each.session for each in subject.quotes}
        bookmarks.erase(
            lambda session, user: (
                subject.has_part(session, user) or (session in quoted and not subject.spares(user))
            )
        )
    for shelf, change in finding.shelved(workspace, subject):
        if change.id in subject.ids:
            evaluations.discard(workspace, change)
        elif (kept := subject.without(change)) != change:
            inbox.add(kept, shelf)
    for id in _reasons_with(workspace, subject):
        inbox.set_reason(id, purges.SUMMARY)
    for id in subject.ids:
        inbox.erase(id)
    with suggestions.updating(workspace, subject.owners) as saved:
        saved.open = subject.remaining(saved.open.values())
        if subject.is_whole_user:
            saved.closed = {key: of for key, of in saved.closed.items() if of != subject.folder}
    for job in layout.state.glob("queue/*.json"):
        with suppress(FileNotFoundError):  # a worker has just finished it
            if _reads_subject(job.read_text("utf-8"), subject):
                job.unlink()
    for failure in failures.recent(layout):
        if subject.is_in(failure.message):
            failures.clear(layout, failure.source)


def _reads_subject(job: str, subject: Subject) -> bool:
    if not any(f"/{session}.jsonl" in job for session in subject.sessions):
        return False
    with suppress(ValueError, AttributeError):  # a damaged job is nobody's
        return not subject.spares(json.loads(job).get("user"))
    return True
