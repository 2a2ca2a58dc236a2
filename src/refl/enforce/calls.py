"""What an agent is about to do, whichever host's tool does it."""

from typing import NamedTuple


class Edit(NamedTuple):
    path: str  # with slashes, from the project's top; absolute if it lies outside
    before: str = ""  # the file, or the part of it that is replaced
    after: str = ""  # empty if the file is removed, or its new text is not known


class ToolCall(NamedTuple):
    command: str | None = None  # for a shell
    edits: tuple[Edit, ...] = ()
    top: str | None = None  # of the project, as an absolute path
    folder: str = ""  # where the command runs, from the project's top
    # The commands since the session's last edit. None if unknown, which breaks no order.
    ran: tuple[str, ...] | None = None
    branch: str | None = None  # that is checked out. None if unknown, which is no rule's branch.


class Breach(NamedTuple):
    what: str  # the command, the line of code or the path
    path: str | None = None
    line: int | None = None  # in the edit's `after`
