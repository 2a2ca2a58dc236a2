"""A memory entry: one file of YAML frontmatter and text, in a folder that gives its scope."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import yaml

from refl.errors import BadInput
from refl.store.change import OWN_ID, now
from refl.store.files import sha256
from refl.text import as_text, split_frontmatter

SHARED = "memories/shared"
TYPES = (
    *("note", "profile", "fact", "playbook", "focus", "insight"),
    *("learning", "error", "feature-request"),
)


@dataclass(frozen=True)
class Entry:
    text: str
    type: str = "note"  # one of TYPES, or whatever an adopted file says
    created: str | None = None
    user: str | None = None  # for the reader; the folder decides who sees the entry
    project: str | None = None
    expires: str | None = None  # the last day on which it holds
    importance: int = 3  # from 1 to 5
    pinned: bool = False
    signature: str | None = None  # of the error that it answers
    cites: tuple[str, ...] = ()

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < date.today().isoformat()


_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_FIELDS: dict[str, tuple[Callable[[Any], object], str]] = {
    **dict.fromkeys(("type", "created", "user", "project", "signature"), (str.strip, "text")),
    "expires": (lambda day: date.fromisoformat(day[:10]).isoformat(), "a day like 2027-03-01"),
    "importance": ({str(n): n for n in range(1, 6)}.__getitem__, "a number from 1 to 5"),
    "pinned": (lambda word: _YES_OR_NO[str.lower(word)], "true or false"),
    "cites": (lambda ids: tuple(map(str.strip, list.copy(ids))), "a list of ids"),
}


def folder_for(user: str | None) -> str:
    if user is None:
        return SHARED
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", user):
        return f"memories/users/{user}"
    # The dot and hash keep `Alice`, `alice` and `../alice` apart on every file system.
    return f"memories/users/{_slug(user, 'user')}.{sha256(user.encode())[:8]}"


def folder_of(path: str) -> str | None:
    """The scope folder of an entry, or None for a path that no recall looks at."""
    match = re.match(r"(memories/(?:shared|users/[^/]+))/.+\.md$", path)
    return match[1] if match else None


def new_entry(entry: Entry) -> tuple[str, bytes]:
    """The path and bytes of a new entry."""
    time = now()
    path = path_for(entry.text, f"{folder_for(entry.user)}/{time[:7]}")
    return path, entry_bytes(replace(entry, created=f"{time[:19]}Z"))


def entry_bytes(entry: Entry) -> bytes:
    plain = Entry("", type="")
    fields = {key: value for key, value in vars(entry).items() if value != getattr(plain, key)}
    header = "".join(f"{key}: {_yaml(key, v)}\n" for key, v in fields.items() if key != "text")
    return f"---\n{header}---\n{entry.text}\n".encode()


def read_entry(data: bytes, path: str) -> Entry:
    """Unknown keys are ignored. A known one with a bad value is refused, lest a scope be lost."""
    text = text_of(data, path)
    fields = _header(split_frontmatter(data.decode())[0] or "", path)
    values: dict[str, Any] = {}
    for key, (parse, expected) in _FIELDS.items():
        try:
            if fields.get(key) not in (None, "", "null", "~"):
                values[key] = parse(fields[key])
        except (ValueError, TypeError, KeyError):
            raise BadInput(f"{path}: `{key}` cannot be read", f"Make it {expected}.") from None
    return Entry(text, **values)


def _header(header: str, path: str) -> dict[str, Any]:
    try:
        fields = yaml.load(header, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise BadInput(f"{path}: the frontmatter is not valid YAML", "Correct it.") from None
    return fields if isinstance(fields, dict) else {}


def _yaml(key: str, value: object) -> str:
    if key != "user" and isinstance(value, str) and re.fullmatch(r"\w[\w./:-]*\w", value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def path_for(text: str, folder: str) -> str:
    return f"{folder}/{_slug(text, 'memory')}-{OWN_ID}.md"


def text_of(data: bytes, path: str) -> str:
    text = as_text(data)
    if text is None:
        raise BadInput(f"{path} is not UTF-8 text", "Save it as UTF-8.")
    return split_frontmatter(text)[1].strip()


def with_text(data: bytes, text: str) -> bytes:
    """An entry with its frontmatter kept and its text replaced."""
    whole = data.decode()
    return f"{whole.removesuffix(split_frontmatter(whole)[1])}{text}\n".encode()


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
