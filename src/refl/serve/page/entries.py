"""A memory or a skill as it is approved now, and the changes that led there."""

from dataclasses import replace

from refl.formats.skill import read_skill
from refl.review import facts
from refl.serve.errors import not_found
from refl.serve.page.briefs import Json, rules_of, scope_of
from refl.serve.reviewers import Review
from refl.store import files
from refl.store.change import Change
from refl.store.ledger import Ledger
from refl.store.paths import SKILL_FILE, folders_above, is_memory
from refl.text import one_line

_MOST_STEPS = 30


def places_of(ledger: Ledger, id: str) -> list[str]:
    """The memories, and the folders of the skills, that a change touches."""

    def place(path: str) -> str:
        folders = () if is_memory(path) else folders_above(path)[1:]
        return next((each for each in folders if ledger.heads(f"{each}/{SKILL_FILE}")), path)

    return list(dict.fromkeys(map(place, ledger.paths_of([id])[id])))


def main_file(place: str) -> str:
    return place if is_memory(place) else f"{place}/{SKILL_FILE}"


def as_approved(ledger: Ledger, change: Change, place: str) -> Change | None:
    """The entry as a change that would make it, which is what the review has words for."""
    path = main_file(place)
    if (content := ledger.content(path)) is None:
        return None
    draft = Change(kind="memory", summary="", author="", store=change.store)
    draft = draft.with_edits({path: (None, content)})
    if is_memory(place):
        return replace(draft, summary=draft.text or "")
    about = read_skill(content.data, path).description
    return replace(draft, kind="skill", summary=f"{place.rpartition('/')[2]}: {one_line(about)}")


def row(review: Review, change: Change, place: str, entry: Change) -> Json:
    assert change.approval
    return {
        "id": change.id,
        "path": place,
        "kind": entry.kind,
        "words": one_line(entry.summary, 300),
        "has_rule": entry.touches_rules,
        "approved_at": change.approval.time,
        **scope_of(review, entry),
    }


def in_full(review: Review, ledger: Ledger, change: Change, place: str) -> Json:
    past = history(review, ledger, place)
    if not past["history"]:
        raise not_found("entry")
    latest = review.change(past["history"][0]["id"])
    found = past | {"facts": [each._asdict() for each in facts.provenance(latest)], "files": []}
    if not (entry := as_approved(ledger, change, place)):
        gone: Json = {"state": "removed", "words": change.text or place, "text": None, "rules": []}
        return found | gone | scope_of(review, change) | {"kind": change.kind}
    ((path, (_, content)),) = entry.edits().items()
    assert content and change.store
    is_as_approved = files.read(change.store, path) == content
    has_expired = entry.entry and entry.entry.expired
    left_out = f"{path} is left out: no receipt explains it as it is. Run `refl adopt {path}`."
    return (found | row(review, latest, place, entry)) | {
        "state": "expired" if has_expired else "in force" if is_as_approved else "left out",
        "problem": None if is_as_approved else left_out,
        "path": path,
        "text": content.data.decode(errors="replace").replace("\r\n", "\n").rstrip("\n"),
        "rules": rules_of(entry),
        "files": [each for each in ledger.approved(place) if each != path],
    }


def history(review: Review, ledger: Ledger, place: str) -> Json:
    ids = ledger.touching(place)
    changes = (replace(ledger.load(e), reverted_by=ledger.undone_by(e)) for e in ids[:_MOST_STEPS])
    steps = [step(review, each) for each in changes if review.sees(each)]
    return {"history": steps, "earlier": len(ids[_MOST_STEPS:])}


def step(review: Review, change: Change) -> Json:
    """An approved change in a list."""
    assert change.approval
    return {
        "id": change.id,
        "kind": change.kind,
        "summary": one_line((change.kind == "memory" and change.text) or change.summary, 300),
        "reviewer": change.approval.reviewer,
        "approved_at": change.approval.time,
        "reverted_by": change.reverted_by,
        "can_undo": bool(change.files) and not change.reverted_by,
        **scope_of(review, change),
    }
