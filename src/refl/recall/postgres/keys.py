"""Keys of a fixed size for names of any size, and rows with any text in them."""

import hashlib
import json
from collections.abc import Collection, Iterable
from typing import Any
from uuid import UUID

from refl.formats.memory import folder_for
from refl.store.postgres import escaped, unescaped


def digest_of(*values: object) -> UUID:
    return UUID(bytes=hashlib.sha256(json.dumps(values).encode()).digest()[:16])


def owner_of(user: str) -> int:
    """It narrows a search. Only the name itself says whose a row is."""
    return _owner_of_folder(folder_for(user or None))


def owned_by(folders: Collection[str] | None) -> str:
    """A condition on the column `owner`. None stands for everyone."""
    if folders is None:
        return "true"
    return f"owner = ANY(ARRAY{list(map(_owner_of_folder, folders))}::bigint[])"


def _owner_of_folder(folder: str) -> int:
    return int.from_bytes(digest_of(folder).bytes[:8], signed=True)


def stored(values: Iterable[object]) -> list[Any]:
    return [escaped(each) if isinstance(each, str) else each for each in values]


def loaded(values: Iterable[object]) -> list[Any]:
    return [unescaped(each) if isinstance(each, str) else each for each in values]
