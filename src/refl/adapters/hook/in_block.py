"""What a host already has from refl's marked block, in a file that it loads when it starts."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.served import mark_of
from refl.adapters.hook.serving import Serving
from refl.errors import BadInput
from refl.recall.table import Indexed
from refl.store.playbook import as_sentence
from refl.text import decode


def note_as_served(call: HookCall, serving: Serving, sections: Mapping[str, list[Indexed]]) -> None:
    """Then they are not repeated, and the agent still hears when one is changed or undone."""
    if not (items := list(_items(call))):
        return
    plain = set(map(_words, items))
    of_projects = plain | {_words(re.sub(r"^- In \S+: ", "", each)) for each in items}
    for entry in (each for found in sections.values() for each in found if not each.is_skill):
        text = serving.joined.text(entry) or ""
        if _words(as_sentence(text)) in (of_projects if entry.project else plain):
            serving.records[serving.joined.layout_of(entry).root].add(entry.id, mark_of(text))


def _items(call: HookCall) -> Iterator[str]:
    for file in call.host.instruction_files(call.folder):
        with suppress(OSError, BadInput):  # what cannot be read counts as not there
            text = decode(file.read_bytes(), "replace") if file.is_file() else ""
            if "refl:begin" in text:
                from refl.formats.block import MarkedBlock

                limit = call.host.instructions_limit(file)
                read = limit.read_part(text) if limit else text
                yield from MarkedBlock().split(read.replace("\r\n", "\n")) or ()


def _words(text: str) -> str:
    """Without the bullet and the indentation that the block adds."""
    return " ".join(text.removeprefix("- ").split())
