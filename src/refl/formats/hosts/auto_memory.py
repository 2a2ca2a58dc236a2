"""Claude Code's auto memory: a file for each memory, and MEMORY.md as their index."""

import re

from refl.formats.hosts.form import bullets, unbulleted
from refl.store.entry import Entry
from refl.text import split_frontmatter

_TYPES = {"user": "profile", "feedback": "playbook", "project": "fact"}
_INDEX_LINE = re.compile(r"(?:[-*+] +)?\[[^\]]*\]\([^):]+\.md\)")


def entries_in(text: str) -> list[Entry]:
    """A file with frontmatter is one memory. Any other is a list of notes and links."""
    header, body = split_frontmatter(re.sub(r"\r\n?", "\n", text))
    if header is None:
        return [Entry(unbulleted(item)) for item in bullets(body) if not _INDEX_LINE.match(item)]
    # Matched and not parsed: the keys may be under `metadata`, and the YAML may not be valid.
    fields = dict(re.findall(r"""(?m)^\s*(type|description): *["']?(.*?)["']? *$""", header))
    said = body.strip() or fields.get("description")
    return [Entry(said, _TYPES.get(fields.get("type", ""), "note"))] if said else []
