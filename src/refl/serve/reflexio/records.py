"""refl's memories as Reflexio's three kinds of record.

A record's id is that of the change that wrote it, which is a hash of the content. So an id names
one exact content, and an approval by id needs no other hash.
"""

import json
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from refl.api.in_force import InForce
from refl.formats import memory
from refl.store.change import ID_LENGTH, Change
from refl.store.entry import Entry

Kind = Literal["profiles", "user_playbooks", "agent_playbooks"]
Status = Literal["pending", "approved", "rejected"]
Record = dict[str, Any]

PLAYBOOK_TYPES = ("playbook", "error", "learning", "skill")
_ANY_VERSION = "agent-v0"  # the client's default; an entry holds for every version


def number_of(id: str) -> int:
    return int(id, 16)


def id_of(number: int) -> str:
    return f"{number:0{ID_LENGTH}x}"


def kind_of(path: str, entry: Entry) -> Kind | None:
    """None for what no agent is served."""
    if entry.traits.section is None:
        return None
    if memory.folder_of(path) == memory.SHARED:
        return "agent_playbooks"
    return "user_playbooks" if entry.type in PLAYBOOK_TYPES else "profiles"


def is_agent_playbook(change: Change) -> bool:
    """Whether one record can show all that this change does."""
    entry = change.entry
    if change.kind not in ("memory", "adopt") or not entry or not change.files[0].after:
        return False
    return kind_of(change.paths[0], entry) == "agent_playbooks"


def record_of(found: InForce, user: str | None, version: str | None) -> Record:
    id, entry, seconds = found.version, found.entry, int(found.approved_at.timestamp())
    kind = kind_of(found.row.path, entry)
    if kind == "profiles":
        return {
            "profile_id": id,
            "user_id": user,
            "content": entry.text,
            "last_modified_timestamp": seconds,
            "generated_from_request_id": "",
            **({"expiration_timestamp": _end_of(entry.expires)} if entry.expires else {}),
        }
    playbook = _playbook(entry, seconds, version)
    if kind == "user_playbooks":
        ids = {"user_playbook_id": number_of(id), "user_id": user, "request_id": ""}
        return ids | playbook
    return _shared(id, entry, "approved", {}) | playbook


def undecided(change: Change, status: Status, version: str | None) -> Record:
    """A pending or rejected shared playbook, with what its reviewer must know."""
    assert change.entry
    seconds = int(datetime.fromisoformat(change.created).timestamp())
    for_review = {
        "enforce": json.loads(change.entry.enforce or "null"),
        "supersedes": change.supersedes,
        "warnings": change.warnings,
        "quotes": [each.quote for each in change.evidence],
    }
    shared = _shared(change.id, change.entry, status, for_review)
    return shared | _playbook(change.entry, seconds, version)


def _playbook(entry: Entry, seconds: int, version: str | None) -> Record:
    parts = entry.playbook or {}
    return {
        "agent_version": version or _ANY_VERSION,
        "created_at": seconds,
        "content": entry.text,
        **({"trigger": parts["when"]} if "when" in parts else {}),
        **({"rationale": parts["why"]} if "why" in parts else {}),
    }


def _shared(id: str, entry: Entry, status: Status, more: Record) -> Record:
    metadata = {
        "id": id,
        "type": entry.type,
        "project": entry.project,
        "expires": entry.expires,
        "pinned": entry.pinned,
        **more,
    }
    return {
        "agent_playbook_id": number_of(id),
        "playbook_status": status,
        "playbook_metadata": json.dumps({key: value for key, value in metadata.items() if value}),
    }


def _end_of(day: str) -> int:
    return int(datetime.combine(date.fromisoformat(day), time.max, UTC).timestamp())
