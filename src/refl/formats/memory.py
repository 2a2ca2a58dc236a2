"""Where a memory entry is kept. Its folder gives its scope.

The prompt hook needs the scopes and keys alone, so what writes an entry is imported late.
"""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from typing import TYPE_CHECKING

from refl.errors import BadInput
from refl.store.files import sha256
from refl.store.layout import USERS
from refl.text import split_frontmatter

if TYPE_CHECKING:
    from refl.store.entry import Entry

SHARED = "memories/shared"

_RULES = re.compile(r"(?im)^enforce[ \t]*:.*\n(?:(?:\r?\n|#.*\n)*+[ \t\]}-].*\n)*")


def folder_for(user: str | None) -> str:
    if user is None:
        return SHARED
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", user):
        return f"{USERS}/{user}"
    # The dot and hash keep `Alice`, `alice` and `../alice` apart on every file system.
    return f"{USERS}/{_slug(user, 'user')}.{sha256(user.encode())[:8]}"


def folder_of(path: str) -> str | None:
    """The scope folder of an entry, or None for a path that no recall looks at."""
    match = re.match(r"(memories/(?:shared|users/[^/]+))/.+\.md$", path)
    return match[1] if match else None


def new_entry(entry: Entry) -> tuple[str, bytes]:
    """The path and bytes of a new entry."""
    from dataclasses import replace

    from refl.store.change import now
    from refl.store.entry import entry_bytes

    time = now()
    path = path_for(entry.text, f"{folder_for(entry.user)}/{time[:7]}")
    return path, entry_bytes(replace(entry, created=f"{time[:19]}Z"))


def path_for(text: str, folder: str) -> str:
    """A named user's words stay out of the name, which everyone sees in `git log --stat`."""
    from refl.store.change import OWN_ID

    name = "memory" if folder.startswith(f"{USERS}/") else _slug(text, "memory")
    return f"{folder}/{name}-{OWN_ID}.md"


def with_text(data: bytes, text: str) -> bytes:
    """An entry with its frontmatter kept and its text replaced."""
    whole = data.decode()
    return f"{whole.removesuffix(split_frontmatter(whole)[1])}{text}\n".encode()


def with_rules(data: bytes, enforce: str | None, path: str) -> bytes:
    """An entry with these rules. Its other lines stay as they are, wherever YAML allows that."""
    from dataclasses import replace

    from refl.store.entry import entry_bytes, read_entry, rules_block

    old = read_entry(data, path)
    if old.enforce == enforce:
        return data
    whole, wanted = data.decode(), replace(old, enforce=enforce)
    header, body = split_frontmatter(whole)
    end = "\r\n" if "\r\n" in whole else "\n"
    header = _RULES.sub("", header or "") + rules_block(enforce).replace("\n", end)
    edited = f"---{end}{header}---{end}{body}".encode()
    with suppress(BadInput):
        if read_entry(edited, path) == wanted:
            return edited
    return entry_bytes(wanted)


def rule_key(entry: Entry, path: str) -> str:
    """Marks a change that settled whether this lesson has a rule, so nobody is asked again."""
    return lesson_key(f"\0rule {entry.text}", folder_of(path), entry.project)


def lesson_key(text: str, folder: str | None, project: str | None = None) -> str:
    """Equal for texts in one scope that differ only in case, spacing or sentence punctuation."""
    words = (
        word.rstrip(".,;:!") for word in unicodedata.normalize("NFKC", text).casefold().split()
    )
    return sha256(f"{folder} {project}\n{' '.join(filter(None, words))}".encode())[:32]


def _slug(text: str, fallback: str) -> str:
    plain = unicodedata.normalize("NFKD", text[:200].replace("'", "")).encode("ascii", "ignore")
    words = " ".join(re.findall("[a-z0-9]+", plain.decode().lower()))
    if len(words) > 32:
        words = words[:33].rsplit(" ", 1)[0]
    return words.replace(" ", "-") or fallback
