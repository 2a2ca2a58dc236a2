"""Prompts typed while Claude Code works. Older versions record them only as queue changes."""

from refl.formats.transcripts.messages import text_of
from refl.formats.transcripts.model import Record

# Notifications share the queue, and a slash command gets a record of its own when it runs.
_NOT_A_PROMPT = ("<", "{", "/")
_LONGEST_QUEUE = 100


class Queue:
    def __init__(self) -> None:
        self._waiting: list[Record] = []
        self._delivered: list[Record] = []
        self._is_draining = False

    def __bool__(self) -> bool:
        return bool(self._waiting or self._delivered or self._is_draining)

    def change(self, line: int, record: Record) -> None:
        operation, text = record.get("operation"), text_of(record.get("content")).strip()
        if operation == "enqueue":
            prompt = record | {"uuid": f"L{line}", "content": text}
            self._waiting = [*self._waiting[-_LONGEST_QUEUE:], prompt]
        elif operation == "popAll":  # taken back to be edited
            self._waiting.clear()
        elif named := [each for each in self._waiting if text in ("", each["content"])]:
            self._waiting.remove(named[0])
            if operation == "dequeue":  # it starts a turn, as an ordinary prompt
                self._is_draining = True
            elif operation == "remove" and "reason" not in record:  # else an attachment tells
                self._delivered.append(named[0])

    def recorded(self, text: str, mid_turn: bool) -> None:
        """A prompt has a record of its own, so it must not count twice."""
        for each in self._waiting + self._delivered:
            if text.rstrip().endswith(each["content"]):
                each["content"] = ""
        if not mid_turn and not self._is_draining:
            self._waiting.clear()  # the agent was idle, so these were lost in a restart
        self._is_draining = False

    def take_delivered(self) -> list[Record]:
        delivered, self._delivered = self._delivered, []
        return [
            each
            for each in delivered
            if each["content"] and not each["content"].startswith(_NOT_A_PROMPT)
        ]
