"""Hermes's MEMORY.md and USER.md."""

import re
from dataclasses import dataclass

from refl.formats.hosts.form import Served
from refl.store.entry import Entry
from refl.store.entry_types import traits_of

_DELIMITER = "\n§\n"


@dataclass(frozen=True)
class HermesMemory:
    characters: int
    about_user: bool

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
