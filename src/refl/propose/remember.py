"""A memory that a person or an agent states outright."""

from dataclasses import replace
from datetime import date, timedelta
from os import PathLike
from pathlib import Path

from refl.claims.terms import claim_of
from refl.errors import BadInput
from refl.formats import failure, memory
from refl.formats.times import moment
from refl.propose import places
from refl.propose.admission import Admission, admission
from refl.propose.known import Item
from refl.propose.memories import draft_memory, rules_settled, signature_key
from refl.propose.origin import Origin
from refl.propose.staging import Skipped, Staging
from refl.propose.stated import already_stated
from refl.propose.workspace import Workspace
from refl.secrets import redact
from refl.store import entry_types, limits, playbook, project
from refl.store.change import Change, Evidence
from refl.store.entry import Entry
from refl.store.paths import is_memory

TYPES = tuple(name for name, traits in entry_types.TYPES.items() if not traits.is_derived)


def checked(
    text: str,
    user: str | None,
    type: str,
    fix: str | None,
    expires: str | date | None,
    importance: int,
    folder: str | PathLike[str] | None,
) -> Entry:
    """The entry that these arguments describe. An error gains its signature, and its fix."""
    limits.require_memory_size(len(text))
    if type not in TYPES:
        raise BadInput(f"There is no type {type!r}", f"Give one of: {', '.join(TYPES)}.")
    if fix and type != "error":
        raise BadInput("Only an error has a fix", "Give it the type `error`.")
    if importance not in range(1, 6):
        raise BadInput(f"The importance {importance} is out of range", "Give 1 to 5.")
    projects = project.names_of(Path(folder)) if folder else [None]
    if not projects:
        raise BadInput(f"{folder} is in no git repository", "Name a folder of the project.")
    last_day = str(moment(str(expires), +1).date()) if expires else None
    entry = Entry(text, type, None, user, projects[0], last_day, importance)
    if entry.expired:
        raise BadInput(f"{last_day} is already over", "Give the last day on which it holds.")
    if entry.type != "error" or not entry.text.strip():
        return entry
    text = redact(text)
    line = failure.error_line(text) or text.strip()
    text = playbook.compose(when=line, do=fix) if fix else text
    return replace(entry, text=text, signature=failure.signature(line))


def remember(
    workspace: Workspace, entry: Entry, supersedes: str | None, origin: Origin, enforce: bool = True
) -> Staging:
    with admission(workspace) as gate:
        draft = draft_memory(entry, origin, proposes_rules=False)
        if not supersedes and (rule := gate.stating(draft)):
            twin = standing_copy(workspace, gate, draft) or gate.imported_from(rule)
            return Staging(skipped=[already_stated(rule, draft.summary, twin)])
        return remember_through(workspace, gate, entry, supersedes, origin, enforce)


def remember_through(
    workspace: Workspace,
    gate: Admission,
    entry: Entry,
    supersedes: str | None,
    origin: Origin,
    enforce: bool = True,
) -> Staging:
    """These words were chosen, so only the same words make a duplicate."""
    if entry.traits.is_temporary and not entry.expires:
        entry = replace(
            entry, expires=str(date.today() + timedelta(workspace.settings["focus_days"]))
        )
    draft = draft_memory(entry, origin, proposes_rules=enforce)
    text = draft.text or ""
    if not draft.evidence:
        draft = replace(draft, evidence=(Evidence(draft.session, None, text),))
    if twin := standing_copy(workspace, gate, draft):
        if twin.fate == "rejected":
            reason = f"rejected earlier as {twin.id}; `refl reopen {twin.id}` takes that back"
            return Staging(skipped=[Skipped(reason, twin.id)])
        return gate.merge(twin, draft)
    if not enforce:
        draft = rules_settled(draft)
    if supersedes:
        draft = gate.replacing(places.approved_memory(workspace, supersedes), draft)
    elif known := _same_error(workspace, draft, entry):
        draft = gate.replacing(known, draft)
    elif claim_of(text).announces_change:
        edit = gate.superseding(draft, text)
        # Two entries in the same words, "now" and all, are a series and no correction.
        if edit and not claim_of(edit.supersedes or "").announces_change:
            draft = edit
    return gate.stage(draft)


def standing_copy(workspace: Workspace, gate: Admission, draft: Change) -> Item | None:
    new = draft.entry
    assert new
    for item in gate.known.with_keys(draft.lesson_keys):
        old = item.entry
        if old and item.fate == "approved":  # what was removed or edited since can be stated again
            old = workspace.ledger.entry(item.path)
        if not old or old.expired or item.fate == "rolled back":
            continue
        is_new_fix = _has_fix(new) and (item.fate == "approved" or not _has_fix(old))
        same_words = memory.lesson_key(old.text, None) == memory.lesson_key(new.text, None)
        if same_words or (new.signature and not is_new_fix):
            return item
    return None


def _has_fix(entry: Entry) -> bool:
    return "\nDo: " in entry.text


def _same_error(workspace: Workspace, draft: Change, entry: Entry) -> str | None:
    ledger = workspace.ledger
    ids = ledger.linked("lesson", signature_key(entry)) if entry.signature else []
    paths = (path for id in ids for path in ledger.load(id, detail=False).paths)
    return next((path for path in paths if is_memory(path) and ledger.state(path)), None)
