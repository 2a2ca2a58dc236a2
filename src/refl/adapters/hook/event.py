"""A hook's event, and the shape of a reply to it."""

from pathlib import Path
from typing import Any

from refl.store.layout import Layout
from refl.text import encodable

Reply = dict[str, Any] | None
# Claude Code swaps more than 10,000 characters for a preview. A token counts as three bytes.
MOST_TOKENS = 3000


class Event:
    def __init__(
        self, fields: dict[str, Any], layout: Layout, user: str | None, folder: Path
    ) -> None:
        self.fields, self.layout, self.user, self.folder = fields, layout, user, folder

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return encodable(value) if isinstance(value, str) else ""

    def reply(self, **output: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": self.text("hook_event_name"), **output}}
