"""A session from outside, checked and redacted, in the form in which it waits for a worker."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, replace
from typing import Any

from refl.errors import BadInput
from refl.formats.transcripts import limits, native
from refl.formats.transcripts.messages import is_message
from refl.formats.transcripts.model import (
    KNOWN_ROLES,
    MESSAGE_LISTS,
    Call,
    Part,
    Record,
    Result,
    Transcript,
    Turn,
)
from refl.formats.transcripts.pieces import pieces
from refl.formats.transcripts.records import numbered
from refl.learn import intake
from refl.store.files import sha256
from refl.store.project import of_address
from refl.text import visible

LONGEST_NAME = 200  # characters, of a user, a session or a request's id
_ID_LENGTH = 32
# U+FFFD stands for what could not be read, so two names that have it might have been different.
_NOT_IN_A_NAME = re.compile("[\0-\x1f\x7f\ufffd\ud800-\udfff]")
_MEANS_THE_USER = re.compile(r"(?i)user[-_ ]?(?:id|name)?")

# Whose a message is, given the user that it names. It may refuse that one.
ActingFor = Callable[[str | None], str | None]
_EXAMPLE = 'Send {"session_id": "s1", "messages": [{"role": "user", "content": "..."}]}.'


@dataclass(frozen=True)
class Publication:
    id: str
    user: str | None
    session: str
    digest: str
    turns: int
    transcript: str  # JSON in ASCII, which any database can hold


def publication_of(
    data: object,
    acting_for: ActingFor = lambda named: named,
    *,
    id: str | None = None,
    continues: bool = False,
) -> Publication:
    """One session of one user, in refl's own format. Anything else is refused.

    With `continues`, it holds only the turns that follow those published before. The `id` comes
    from the content, unless the caller has one.
    """
    session = intake.redacted(_session_in(data, acting_for, continues))
    said = [(turn.role, turn.text, turn.expert, turn.shadow) for turn in session.turns]
    digest = sha256(json.dumps([session.session, session.outcome, said]).encode())
    stored = _dumped(session, continues)
    id = sha256(stored.encode())[:_ID_LENGTH] if id is None else id
    for what, name in (("user", session.user), ("session", session.session), ("request", id)):
        _require_name(what, name)
    if continues:
        # Each request counts its messages from 1, and a second "yes" is not the first again.
        prefix = sha256(id.encode())[:8]
        session.turns = [replace(turn, id=f"{prefix}-{turn.id}") for turn in session.turns]
        stored = _dumped(session, continues)
    return Publication(id, session.user, session.session or "", digest, len(session.turns), stored)


def transcript_in(stored: str) -> tuple[Transcript, bool]:
    """The session that a publication holds, and whether it continues an earlier one."""
    data = json.loads(stored)
    continues = data.pop("continues")
    turns = [_turn(each) for each in data.pop("turns")]
    return Transcript("refl", turns=turns, **data), continues


def is_name(name: str) -> bool:
    return bool(name.strip()) and len(name) <= LONGEST_NAME and not _NOT_IN_A_NAME.search(name)


def _session_in(data: object, acting_for: ActingFor, continues: bool) -> Transcript:
    """No host's reader is asked, and `cwd` is dropped: either would open this machine's files."""
    if limits.is_too_deep(data):
        raise BadInput(f"The session is {limits.TOO_DEEP}", "Leave out what is nested.")
    records = [(number, _checked(record)) for number, record in numbered(data)]
    parts = [part for part in native.read(records) if part.turns]
    turns = [turn for part in parts for turn in part.turns]
    if not turns:
        raise BadInput("The session has no message with a role and some content", _EXAMPLE)
    if not any(turn.role in KNOWN_ROLES for turn in turns):
        raise BadInput(
            f"No message has a known role; the first has {visible(turns[0].role[:40])!r}",
            "A role is user, assistant, tool or system.",
        )
    name = _only("session", (part.session or part.place for part in parts))
    if continues and not isinstance(name, str):
        raise BadInput("These turns continue a session, and do not say which", "Add `session_id`.")
    # A system prompt may come before the first message that names the user.
    named = [p.user for p in parts if p.user or any(turn.role == "user" for turn in p.turns)]
    whole = Part("refl", name if isinstance(name, str) else None, turns=turns)
    (*_, session) = pieces([whole])  # which names a session that has no id
    session.user = _only("user", map(acting_for, dict.fromkeys(named or [None])))
    session.outcome = parts[-1].outcome
    # In this form an address has no password.
    project = of_address(next(filter(None, (part.repository for part in parts)), ""))
    if project:
        _require_name("repository", project)
        session.repository = f"https://{project}"
    return session


def _checked(record: Record) -> Record:
    """A reader of files passes over what it does not know. Here that would share a user's lessons,
    or lose messages that were acknowledged."""
    if "user" in record and "user_id" not in record:  # as the other routes call it
        record = record | {"user_id": record["user"]}
    if "user_id" not in record and (key := next(filter(_MEANS_THE_USER.fullmatch, record), None)):
        raise BadInput(f"The field {key!r} is not known", "Name the user in `user_id`.")
    for key in ("user_id", "session_id"):
        if (value := record.get(key)) is not None:
            is_scalar = type(value) in (str, int)
            _require_name(key.removesuffix("_id"), str(value) if is_scalar else "")
    if record.get("outcome") is not None and not native.outcome_named(record["outcome"]):
        raise BadInput("The outcome is not known", "Give success or failure, or leave it out.")
    if not (key := next((k for k in MESSAGE_LISTS if isinstance(record.get(k), list)), None)):
        return record
    for number, message in enumerate(record[key], 1):
        # An item of OpenAI's Responses API has a type in place of a role.
        if not isinstance(message, dict) or not (is_message(message) or "type" in message):
            raise BadInput(f"Message {number} lacks a `role` or a `content`", _EXAMPLE)
    return record | {key: list(map(_checked, record[key]))}


def _only(what: str, values: Iterable[Any]) -> Any:
    found = list(dict.fromkeys(values))
    if len(found) > 1:
        raise BadInput(
            f"The messages are of {len(found)} {what}s",
            f"Publish each {what}'s on their own, with one {what}_id.",
        )
    return found[0] if found else None


def _require_name(what: str, name: str | None) -> None:
    if name is not None and not is_name(name):
        raise BadInput(
            f"The {what}'s id is empty, too long, or not text",
            f"Give 1 to {LONGEST_NAME} characters, with no control character.",
        )


def _dumped(session: Transcript, continues: bool) -> str:
    fields = {key: getattr(session, key) for key in ("session", "user", "repository", "outcome")}
    return json.dumps(fields | {"continues": continues, "turns": [*map(_fields, session.turns)]})


def _fields(turn: Turn) -> dict[str, Any]:
    plain = ("id", "role", "text", "name", "timestamp", "expert", "shadow")
    fields = {key: value for key in plain if (value := getattr(turn, key)) is not None}
    if turn.tool:
        fields["call" if isinstance(turn.tool, Call) else "result"] = astuple(turn.tool)
    return fields


def _turn(fields: dict[str, Any]) -> Turn:
    call, result = fields.pop("call", None), fields.pop("result", None)
    return Turn(**fields, tool=Call(*call) if call else Result(*result) if result else None)
