"""Hermes's MEMORY.md and USER.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from refl.formats.entry_list import Form, Served
from refl.hosts.hermes.settings import section
from refl.store.entry import Entry
from refl.store.entry_types import traits_of

_LIMITS = {"MEMORY.md": ("memory_char_limit", 2200), "USER.md": ("user_char_limit", 1375)}
_DELIMITER = "\n§\n"


@dataclass(frozen=True)
class HermesMemory(Form):
    characters: int
    about_user: bool
    needs_lock = True

    @property
    def cap(self) -> int:
        return self.characters + len(_DELIMITER)  # the last entry has none

    @property
    def unit(self) -> str:
        return f"{self.characters:,} characters"

    def cost(self, item: str) -> int:
        return len(item) + len(_DELIMITER)

    def takes(self, type: str, is_personal: bool) -> bool:
        traits = traits_of(type)
        is_users = traits.is_about_the_user or is_personal
        return traits.section is not None and is_users == self.about_user

    def item(self, entry: Served) -> str:
        return re.sub(r"(?m)^§$", "(§)", entry.text)  # such a line would split the entry

    def read(self, item: str) -> Entry:
        return Entry(item, "profile" if self.about_user else "note")

    def split(self, text: str) -> list[str]:
        return [item for each in text.split(_DELIMITER) if (item := each.strip())]

    def join(self, text: str, items: list[str]) -> str:
        return _DELIMITER.join(items)


def files_in(home: Path) -> Iterator[tuple[Path, Form]]:
    settings = section(home, "memory")
    for name, (key, usual) in _LIMITS.items():
        limit = str(settings.get(key))
        characters = int(limit) if limit.isdecimal() else usual
        yield home / "memories" / name, HermesMemory(characters, name == "USER.md")
