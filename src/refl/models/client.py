"""An agent's own command as a plain text model, with the person's own login and provider.

A transcript is untrusted text, so it runs with no tool, MCP server, hook, plugin or skill.
It keeps no session, which `learn` would otherwise meet as a conversation.
"""

import json
from collections.abc import Mapping
from typing import Any

from refl.models.command import Command

_LEAST_WINDOW = 16_000  # tokens: their models are large, and each call is slow
_AT_ONCE = 3
# Takes the place of the client's own prompt, which is thousands of tokens about tools.
SYSTEM = "Write the assistant's next turn of the conversation, as its system turn instructs."


class Client(Command):
    at_once = _AT_ONCE

    def __init__(self, program: str, settings: Mapping[str, Any]) -> None:
        super().__init__(program, settings)
        self.window = max(self.window, _LEAST_WINDOW)


def json_of(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
