"""What one agent has been served from one store: ids and checksums, in a small local file."""

import json
import os
import zlib
from contextlib import suppress

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.progress import session_file
from refl.notices import notify
from refl.store.files import sha256
from refl.store.layout import Layout


def mark_of(text: str) -> str:
    return f"{zlib.crc32(text.encode()):x}"


class Served:
    """A subagent has a context of its own, and so a record of its own."""

    def __init__(self, call: HookCall, layout: Layout) -> None:
        whose = sha256(json.dumps([call.event.agent, str(layout.root)]).encode())[:16]
        self._file = session_file(call, f"{whose}.served") if call.event.session else None
        self.marks: dict[str, str] = {}  # of each text that it was ever given, by id
        self.present: set[str] = set()  # the ids of those that are still in its context
        self.passed: set[str] = set()  # lessons that a call touched, and that are not for it
        self.position = ""  # the ledger's, when `marks` were last compared with the store
        if self._file:
            with suppress(OSError, ValueError, TypeError):  # then it is served again
                marks, present, passed, position = json.loads(self._file.read_bytes())
                read = dict(marks), set(present), set(passed), str(position)
                self.marks, self.present, self.passed, self.position = read
        self._saved = self._data()

    def has(self, id: str, mark: str) -> bool:
        return id in self.present and self.marks.get(id) == mark

    def add(self, id: str, mark: str) -> None:
        self.marks[id] = mark
        self.present.add(id)

    def drop(self, id: str) -> None:
        del self.marks[id]
        self.present.discard(id)

    def lose_context(self, *, is_summarised: bool) -> None:
        """A summary may carry a lesson on, so the agent must still hear if that is undone."""
        self.present.clear()
        self.passed.clear()
        if not is_summarised:
            self.marks.clear()

    def save(self) -> None:
        """Not flushed to the disk: a record that is lost costs one repetition."""
        if not self._file or (data := self._data()) == self._saved:
            return
        try:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            temporary = self._file.with_suffix(f".{os.getpid()}")
            temporary.write_text(data)
            temporary.replace(self._file)
        except OSError as error:
            notify(f"What was served cannot be noted, so it will be served again: {error}")

    def _data(self) -> str:
        return json.dumps([self.marks, sorted(self.present), sorted(self.passed), self.position])
