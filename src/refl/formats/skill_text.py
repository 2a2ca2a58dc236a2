"""Writing a SKILL.md, and adding a line to one."""

import json
import re
from collections.abc import Sequence

_HEADING = re.compile(r"(?m)^```[\s\S]*?^```|^#{1,6} +(?P<title>.*)$")
_PITFALLS = re.compile(r"(?i)pitfalls|gotchas|caveats|common mistakes")


def new_skill(
    name: str,
    description: str,
    when: str,
    steps: Sequence[str],
    pitfalls: Sequence[str],
    checks: Sequence[str],
) -> str:
    sections = {
        "When to use": [when],
        "Procedure": [_item(f"{number}.", step) for number, step in enumerate(steps, 1)],
        "Pitfalls": [_item("-", each) for each in pitfalls],
        "Verification": [_item("-", each) for each in checks],
    }
    body = "".join(
        f"\n## {title}\n" + "\n".join(lines or ["None recorded."]) + "\n"
        for title, lines in sections.items()
    )
    header = f"name: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}\n"
    return f"---\n{header}---\n# {name.replace('-', ' ').capitalize()}\n{body}"


def with_pitfall(skill: str, pitfall: str) -> str:
    """One more bullet under Pitfalls. Every other byte stays as it is."""
    newline = "\r\n" if "\r\n" in skill else "\n"
    headings = [match for match in _HEADING.finditer(skill) if match["title"]]
    addition, end = f"\n\n## Pitfalls\n{_item('-', pitfall)}", len(skill.rstrip())
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if _PITFALLS.search(heading["title"]):
            section = skill[: following.start() if following else None].rstrip()
            addition, end = f"\n{_item('-', pitfall)}", len(section)
            break
    end = len(skill) - len(skill[end:].lstrip(" \t"))  # blanks at the line's end stay on it
    return skill[:end] + addition.replace("\n", newline) + (skill[end:] or newline)


def code(command: str) -> str:
    return f"`` {command} ``" if "`" in command else f"`{command}`"


def _item(marker: str, text: str) -> str:
    return f"{marker} " + text.replace("\n", "\n" + " " * (len(marker) + 1))
