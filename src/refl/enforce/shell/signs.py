"""Telling from plain text that a command need not be parsed."""

import re
from functools import lru_cache

FORMATTERS = ("black", "eslint", "gofmt", "prettier", "ruff")
WRITERS = (
    *("apply", "apply_patch", "applypatch", "awk", "chmod", "cp", "curl", "dd", "gawk", "gsed"),
    *("install", "ln", "mv", "patch", "perl", "rm", "rmdir", "rsync", "sed", "sponge", "tee"),
    *("touch", "truncate", "unlink", "wget", "-delete", "mkdir", *FORMATTERS),
)

_WRITERS = frozenset(WRITERS)


@lru_cache(maxsize=8)
def unquoted(command: str) -> str:
    """The text in which clues are looked for."""
    return command.replace("\\\n", "").replace("\\", "").replace('"', "").replace("'", "")


@lru_cache(maxsize=8)
def may_write(command: str) -> bool:
    text = unquoted(command)
    for harmless in (">&1", ">&2", ">/dev/null", "> /dev/null"):
        text = text.replace(harmless, " ")
    return ">" in text or not _WRITERS.isdisjoint(re.findall(r"[\w-]+", text))
