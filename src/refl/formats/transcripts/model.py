"""A conversation, whichever agent recorded it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from refl.formats.times import epoch_seconds
from refl.text import encodable

Record = dict[str, Any]
# Each with its line number, or its place in a list. A reader may go through them more than once.
Records = Iterable[tuple[int, Record]]
MESSAGE_LISTS = ("messages", "interactions")
SESSION_FIELDS = ("session_id", "user_id", "cwd", "repository", "outcome", "success")

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "agent", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolresult", "bashexecution"), "tool"),
    **dict.fromkeys(("system", "developer", "custom"), "system"),
}
KNOWN_ROLES = frozenset(_ROLES.values())
_SCALARS = (str, int, float)


@dataclass(frozen=True, slots=True)
class Call:
    id: str | None
    tool: str
    command: str | None = None  # the command line, if the tool is a shell
    path: str | None = None  # the file that it reads or writes, or the skill that it loads
    writes: bool = False  # it edits files


@dataclass(frozen=True, slots=True)
class Result:
    call_id: str | None
    failed: bool | None  # None if the transcript gives no sign either way


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    # `user` is a person speaking. Harness text and subagent traffic are `system`.
    role: str  # one of KNOWN_ROLES, or whatever else the file said
    text: str
    name: str | None = None
    timestamp: str | None = None
    tool: Call | Result | None = None  # each call and each result is a `tool` turn of its own
    expert: str | None = None  # what an expert would have answered
    shadow: str | None = None  # what another version of the agent answered


@dataclass
class Transcript:
    """A session, or one piece of a long one. Pieces come in order, with the same session id."""

    format: str
    session: str | None = None
    user: str | None = None
    turns: list[Turn] = field(default_factory=list)
    folder: str | None = None  # where the agent was working
    repository: str | None = None  # its remote's address, if the transcript has it
    outcome: str | None = None  # success or failure, as judged outside the conversation
    # A program wrote the prompts. If a person took the session over, their part is another piece.
    scripted: bool = field(default=False, kw_only=True)


@dataclass
class Part(Transcript):
    """What a reader makes of one message. Parts are gathered into pieces."""

    place: int = 0  # tells apart the sessions of one file that have no id


def label(*values: object) -> str | None:
    """The first of these values that can serve as an id or a name."""
    for value in values:
        if isinstance(value, _SCALARS) and (text := str(value).strip()):
            return text if text.isascii() else encodable(text)
    return None


def kind_of(record: Record) -> str:
    return (label(record.get("type")) or "").lower()


def role_of(said: object) -> str:
    return _ROLES.get(str(said).strip().lower()) or encodable(str(said))


def time_of(value: object) -> str | None:
    """Epoch numbers become ISO 8601. Other spellings stay as they are."""
    if isinstance(value, str) and value.endswith("Z"):  # nearly all, and no number
        return label(value)
    seconds = epoch_seconds(value)
    if seconds is None:
        return value.isoformat() if isinstance(value, date) else label(value)
    moment = datetime.fromtimestamp(seconds, UTC)
    precision = "milliseconds" if moment.microsecond else "seconds"
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")


def mapping(value: object) -> Record:
    """A field that should be an object, whatever the file has there."""
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Record]:
    """A field that should be a list of objects, likewise."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
