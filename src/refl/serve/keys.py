"""Keys: a file each in the git directory, where whoever may only propose cannot write.

A file is named by its key's hash, so one look at the disk tells every process whether a key still
holds. A key is 256 random bits, so a quick hash keeps it as safe as a slow one would.
"""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from refl.api.base import user_name
from refl.errors import BadInput
from refl.notices import notify
from refl.serve.callers import Caller, Role
from refl.store import files, records, settings
from refl.store.change import ID_LENGTH, now
from refl.store.layout import FORMAT
from refl.store.repository import common_dir, require_repository

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Key:
    sha256: str
    caller: Caller
    created: str

    def to_json(self) -> dict[str, Any]:
        return self.caller.to_json() | {"created": self.created}


class Keys:
    def __init__(self, root: Path) -> None:
        self._folder = common_dir(require_repository(root)[1]) / "refl/keys"
        self._store = settings.load(root)["id"]  # one repository may hold several stores
        self._read: dict[str, Key | None] = {}

    def add(self, name: str, role: str, user: str | None = None) -> tuple[str, Key]:
        """The secret, which cannot be had again, and what is kept of it."""
        if role not in get_args(Role):
            raise BadInput(f"There is no role {role!r}", "Give agent or reviewer.")
        name, user = _checked("key's name", name), user_name(user)
        secret = f"refl_{secrets.token_urlsafe(32)}"
        record = {
            "format": FORMAT,
            "store": self._store,
            "name": name,
            "role": role,
            "user": user and _checked("user's name", user),
            "created": now(),
        }
        digest = files.sha256(secret.encode())
        files.write(Path(self._file(digest)), records.dump(record))
        return secret, _key(digest, record)

    def all(self) -> list[Key]:
        """Oldest first."""
        found = (self._load(file.stem) for file in self._folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda key: key.created)

    def revoke(self, target: str) -> list[Key]:
        """Delete the key with this id, or every key with this name."""
        keys = [key for key in self.all() if target in (key.caller.id, key.caller.name)]
        if not keys:
            raise BadInput(f"No key has the id or name {target!r}", "`refl keys list` shows them.")
        for key in keys:
            files.remove(self._folder, f"{key.sha256}.json")
        return keys

    def caller_with(self, secret: str) -> Caller | None:
        digest = files.sha256(secret.encode(errors="replace"))
        if not os.access(self._file(digest), os.F_OK):
            self._read.pop(digest, None)
            return None
        key = self._read[digest] = self._read.get(digest) or self._load(digest)
        return key.caller if key else None

    def _load(self, digest: str) -> Key | None:
        file = Path(self._file(digest))
        try:
            with records.reading(file, "Delete it."), suppress(FileNotFoundError):
                record = records.load(file.read_bytes(), file)
                return _key(digest, record) if record["store"] == self._store else None
        except BadInput as error:
            notify(str(error))
        return None

    def _file(self, digest: str) -> str:
        return f"{self._folder}/{digest}.json"  # quicker than a Path, on every request


def _key(digest: str, record: dict[str, Any]) -> Key:
    name, role, user = record["name"], record["role"], record["user"]
    if not name or role not in get_args(Role) or not (user is None or user.strip()):
        raise ValueError("it has no valid name, role or user")
    return Key(digest, Caller(digest[:ID_LENGTH], name, role, user), record["created"])


def _checked(what: str, name: str) -> str:
    if not (name := name.strip()) or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise BadInput(
            f"The {what} is empty, too long or not printable",
            f"Give 1 to {_LONGEST_NAME} characters on one line.",
        )
    return name
