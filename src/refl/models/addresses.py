"""What an endpoint's address says about it."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

# Under the names that hosts use: the address, and the usual variable for its key.
PROVIDERS = {
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}


def key_variable(url: str, settings: Mapping[str, Any]) -> str:
    """A provider's usual variable goes to that provider alone, never to another server."""
    own: str = settings["api_key_variable"]
    for address, usual in PROVIDERS.values():
        is_theirs = urlsplit(url)[:2] == urlsplit(address)[:2]
        if is_theirs and not os.environ.get(own):
            return usual
    return own
