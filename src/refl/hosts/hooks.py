"""A hook's events and replies, whichever host sends them, and the dialect that translates."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from refl.hosts.writes import Patch

Json = dict[str, Any]
Moment = Literal["start", "prompt", "before tool", "tool failed", "pause"]


class Subscription(NamedTuple):
    moment: Moment
    timeout: int  # in the host's own unit
    matcher: str | None = None


class Event(NamedTuple):
    session: str = ""
    transcript: str = ""
    text: str = ""  # the prompt, or the error of a failed tool
    is_continued: bool = False  # the session starts again after compaction
    command: str | None = None  # what a shell is about to run
    file: Path | None = None  # what a tool is about to write
    change: str | list[Patch] | None = None  # to that file; None if it is not understood
    read: Path | None = None  # what a tool is about to read, and no more
    agent: str = ""  # the subagent that makes the call, which has a context of its own
    has_lost_context: bool = False  # it was cleared or compacted, so what was said is gone
    is_last: bool = False  # the session has ended


class Reply(NamedTuple):
    context: str = ""  # for the agent
    notice: str = ""  # for the person
    decision: Literal["deny", "ask"] | None = None
    reason: str = ""


class Dialect(ABC):
    events: Mapping[str, Subscription]  # by the host's names
    most_tokens: int  # of context in one reply
    name_field = "hook_event_name"
    folder_field = "cwd"
    off_switch: str | None = None  # the setting that turns all hooks off

    @abstractmethod
    def event(self, fields: Json) -> Event: ...

    @abstractmethod
    def reply(self, name: str, reply: Reply) -> Json:
        """The answer to the event of this name. An empty one is not printed."""
