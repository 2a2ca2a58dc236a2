"""What openclaw.json says. The file is JSON5."""

import os
import re
from contextlib import suppress
from pathlib import Path

from refl.errors import BadInput
from refl.formats.host_file import HostFile
from refl.formats.transcripts.model import mapping
from refl.hosts.interface import path_in
from refl.store import plain_yaml


def workspace_in(home: Path) -> Path:
    """The first workspace in the file is the default one, or the only agent's."""
    if match := re.search(r"""\bworkspace["']?\s*:\s*["']([^"'\n]+)["']""", _text(home)):
        return Path(os.path.expanduser(match[1].replace("\\\\", "\\"))).absolute()
    return path_in("OPENCLAW_WORKSPACE_DIR") or home / "workspace"


def endpoint_in(home: Path) -> tuple[object, object, object]:
    settings = {}
    with suppress(BadInput):  # YAML's reader takes JSON5, once the comments and tabs are out
        settings = mapping(plain_yaml.load(_text(home).expandtabs(), "openclaw.json"))
    chosen = mapping(mapping(settings.get("agents")).get("defaults")).get("model")
    provider, _, model = str(mapping(chosen).get("primary", chosen)).partition("/")
    own = mapping(mapping(mapping(settings.get("models")).get("providers")).get(provider))
    speaks_openai = str(own.get("api", "openai")).startswith(("openai", "ollama"))
    return provider, own.get("baseUrl"), model if speaks_openai else None


def _text(home: Path) -> str:
    """Without its comments."""
    with suppress(OSError, BadInput):
        return re.sub(r"(?m)(?:^|\s)//.*", "", HostFile(home / "openclaw.json").text)
    return ""
