"""The block of approved memory that goes into an agent's prompt."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any

from refl.errors import BadInput
from refl.notices import notify
from refl.recall.joined import Joined
from refl.recall.table import Indexed
from refl.text import count, for_agent

_OPEN, _CLOSE = "<refl-context>\nApproved memory, each entry with its id.\n", "</refl-context>"
# No tag, since a small model answers one with more tags. A host frames what its hook adds anyway.
_FOLLOW = "Follow these rules, which the user approved:\n"
# section: (heading, the share of the budget that the other sections cannot take from it)
_SECTIONS = {
    "asked": ("Skills in full", 1.0),
    "changed": ("Changed: these replace what you were told under the same ids", 1.0),
    "touched": ("About the file or command of this call", 1.0),
    "persona": ("Your persona and goals", 0.4),
    "rules": ("Rules", 0.3),
    "profile": ("About the user", 0.15),
    "other": ("Relevant", 0.25),
    "focus": ("Focus", 0.1),
    "errors": ("Known errors", 0.1),
    "skills": ("Skills (`refl context --skill NAME` prints one)", 0.1),
}
_WITHDRAWN = "## Withdrawn\nThese are no longer approved, so stop following them: "
_BY_KIND = ("persona", "rules", "profile", "other", "focus", "errors", "skills")
# An agent is meant to get all of these.
_STANDING = ("asked", "persona", "rules", "profile", "focus")
_MOST_OF_A_SECTION = 300
_MOST_RULES = 2000  # at a start, which leaves out those that are enforced
_LETTER = re.compile(r"[^\W_]")


class Block(SimpleNamespace):  # no dataclass, since the hook cannot wait for that import
    text: str  # empty if nothing applies or fits
    included: list[Indexed]
    left_out: list[Indexed]  # for want of room

    @property
    def plain(self) -> str:
        """Without tags and ids, which a small model takes for a call to use tools."""
        inner = self.text.removeprefix(_OPEN).removesuffix(_CLOSE)
        for entry in self.included:
            inner = inner.replace(f"- [{entry.id}] ", f"- {entry.id}: " if entry.is_skill else "- ")
        return inner

    def to_json(self) -> dict[str, Any]:
        return {
            "context": self.text,
            "tokens": tokens(self.text) if self.text else 0,
            "included": [each.id for each in self.included],
            "left_out": [each.id for each in self.left_out],
        }


def build(
    entries: Joined,
    relevant: list[Indexed] | None,
    skills: Sequence[str],
    budget: int,
) -> Block:
    """`relevant` is what a query found, best first. With no query the newest entries stand in."""
    asked = [each for name in dict.fromkeys(skills) for each in _skill(entries, name)]
    sections = {"asked": asked}
    for name in _BY_KIND:
        found = [each for each in relevant or () if each.section == name]
        if name != "other" or relevant is None:
            found += _section(entries, name)
        sections[name] = [each for each in dict.fromkeys(found) if each not in asked]
    block = _fitted(entries, sections, budget, _OPEN + _CLOSE)
    block.text = block.text and _OPEN + block.text + _CLOSE
    return block


def by_kind(entries: Joined) -> dict[str, list[Indexed]]:
    """Each section's entries: the pinned first, then the most important, then the newest."""
    return {
        name: _section(entries, name, _MOST_RULES if name == "rules" else _MOST_OF_A_SECTION)
        for name in _BY_KIND
    }


def of_these(
    entries: Joined,
    found: list[Indexed],
    budget: int,
    *,
    changed: Sequence[Indexed] = (),
    gone: Sequence[str] = (),
) -> Block:
    """Without the standing entries, for an agent that has them already.

    `changed` and `gone` are of entries that it was given earlier.
    """
    found = [each for each in found if each not in changed]
    sections = {
        "changed": list(changed),
        "other": [each for each in found if each.section not in (None, "skills")],
        "skills": [each for each in found if each.is_skill],
    }
    withdrawn = f"{_WITHDRAWN}{', '.join(f'[{id}]' for id in gone)}\n" if gone else ""
    return for_a_hook(entries, sections, budget, withdrawn)


def for_a_hook(
    entries: Joined, sections: dict[str, list[Indexed]], budget: int, ending: str = ""
) -> Block:
    block = _fitted(entries, sections, budget, _FOLLOW + ending)
    text = block.text.removeprefix(_heading("rules")).removeprefix(_heading("other"))
    block.text = (text and _FOLLOW + text) + ending
    return block


def _fitted(entries: Joined, sections: dict[str, list[Indexed]], budget: int, frame: str) -> Block:
    """The headings and lines alone, with room left for the `frame` that goes around them."""
    chosen: dict[str, dict[int, str]] = {name: {} for name in sections}
    lines: dict[int, str | None] = {}
    room = budget - tokens(frame)
    # Each section first fills its own share. What is left then goes to them in order.
    for by_share in (True, False):
        for name, found in sections.items():
            allowed = budget * _SECTIONS[name][1] if by_share else room
            for entry in (each for each in found if each.row not in chosen[name]):
                if min(allowed, room) < tokens(f"- [{entry.id}] "):
                    break
                if entry.row not in lines:
                    lines[entry.row] = _line(entries, entry, room, whole=name == "asked")
                if line := lines[entry.row]:
                    cost = tokens(line) + (0 if chosen[name] else tokens(_heading(name)))
                    if cost <= min(allowed, room):
                        chosen[name][entry.row], allowed, room = line, allowed - cost, room - cost
    unapproved = {row for row, line in lines.items() if line is None}
    text, included, left_out, missed = "", list[Indexed](), list[Indexed](), list[str]()
    for name, found in sections.items():
        inside = [each for each in found if each.row in chosen[name]]
        outside = [e for e in found if e.row not in chosen[name] and e.row not in unapproved]
        if inside:
            text += _heading(name) + "".join(chosen[name][each.row] for each in inside)
        included, left_out = included + inside, left_out + outside
        missed += [each.id for each in outside if name in _STANDING]
    if missed:
        ids = ", ".join(missed[:5]) + (", …" if len(missed) > 5 else "")
        what = count(len(missed), "standing entry", "standing entries")
        notify(f"{what} did not fit in {budget} tokens: {ids}. Raise the budget.")
    return Block(text=text, included=included, left_out=left_out)


def tokens(text: str) -> int:
    """An estimate: English prose takes about four bytes a token, ids and code fewer."""
    return len(text.encode()) // 3 + 1


def _section(entries: Joined, name: str, most: int = _MOST_OF_A_SECTION) -> list[Indexed]:
    found = entries.find(lambda each, view: each.in_section(name, view, most))
    return sorted(found, key=lambda each: not each.pinned)


def _skill(entries: Joined, name: str) -> list[Indexed]:
    if found := entries.find(lambda each, _: each.skill(name)):
        return found
    raise BadInput(f"No approved skill is called {name!r}", "`refl context` lists them.")


def _heading(section: str) -> str:
    return f"## {_SECTIONS[section][0]}\n"


def _line(entries: Joined, entry: Indexed, room: int, *, whole: bool) -> str | None:
    if (stored := entries.text(entry)) is None:
        return None
    text = stored
    if entry.is_skill:
        text = (text if whole else text.partition("\n")[0]).removeprefix(f"{entry.id}: ")
    if tokens(text) <= room and (doubt := entries.doubt(entry, stored)):  # which may ask git
        text += f"\n(This may be out of date: {doubt.rstrip('.')}.)"
    # Indented, so that no stored line can pose as a heading or as another entry.
    lines = _without_tags(f"- [{entry.id}] {text}").splitlines()
    return "\n  ".join(map(for_agent, lines)) + "\n"


def _without_tags(text: str) -> str:
    """No `<` may start one of refl's tags, however it is spaced, cased or widened."""

    def escaped(bracket: re.Match[str]) -> str:
        following = islice(_LETTER.finditer(text, bracket.end()), 4)
        letters = unicodedata.normalize("NFKD", "".join(match[0] for match in following))
        return "&lt;" if letters.casefold().startswith("refl") else bracket[0]

    return re.sub("[<\uff1c\ufe64]", escaped, text)
