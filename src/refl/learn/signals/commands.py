"""Shell commands with their results, paired up from a session's tool turns."""

import re
from dataclasses import dataclass

from refl.formats import failure
from refl.formats.transcripts.model import Call, Result, Transcript, Turn
from refl.learn.signals import shell
from refl.store.change import Evidence

_MOST_UNANSWERED = 50
_LONGEST_OUTPUT = 4000  # characters


@dataclass(frozen=True)
class Run:
    command: str
    failed: bool
    output: str  # its end
    asked: Evidence  # the command, as its turn has it
    answered: Evidence | None  # the line that names its error, likewise


class Commands:
    def __init__(self, about: Transcript) -> None:
        self._session = about.session
        self._reports_failures = about.format != "refl"  # a plain list of messages may not
        self._waiting: list[tuple[Call, Turn]] = []

    def take(self, turn: Turn) -> Run | None:
        """The command that this turn is the result of, if it is one."""
        if isinstance(turn.tool, Call):
            self._waiting = [*self._waiting[-_MOST_UNANSWERED:], (turn.tool, turn)]
        if not isinstance(turn.tool, Result):
            return None
        ids = [call.id for call, _ in self._waiting]
        if not ids or (turn.tool.call_id and turn.tool.call_id not in ids):
            return None
        place = ids.index(turn.tool.call_id) if turn.tool.call_id else 0
        call, asking = self._waiting[place]
        if turn.tool.failed is None and self._reports_failures:
            return None  # still running, or never run
        del self._waiting[place]
        if not call.command or turn.role != "tool":  # no shell's, or refused by the user
            return None
        failed = turn.tool.failed
        if failed is None:
            counted = re.search(r"\b[1-9]\d* (?:failed|errors?)\b", turn.text[-2000:])
            failed = bool(counted or failure.error_line(turn.text, surely=True))
        error = failure.error_line(turn.text) if failed else None
        command = shell.bare(call.command)
        quote = command if command in asking.text else asking.text[:300]
        return Run(
            command,
            failed,
            turn.text[-_LONGEST_OUTPUT:],
            Evidence(self._session, asking.id, quote),
            Evidence(self._session, turn.id, error) if error and error in turn.text else None,
        )
