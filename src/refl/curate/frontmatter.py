"""Setting one field of a file's frontmatter, and leaving every other byte as it is."""

import re

from refl.errors import BadInput
from refl.text import split_frontmatter


def with_field(data: bytes, key: str, value: str | None, *, under: str | None = None) -> bytes:
    """None removes the field. `under` names the mapping that holds it."""
    text = data.decode()
    header, body = split_frontmatter(text)
    end = "\r\n" if "\r\n" in text else "\n"
    if header is None:
        return f"---{end}{key}: {value}{end}---{end}{body}".encode() if value else data
    start = text.index("\n", text.index("---")) + 1
    indent = r"[ \t]+" if under else ""
    edited = re.sub(rf"(?m)^{indent}{key}[ \t]*:.*\n", "", header)
    if value and under:
        edited = _nested(edited, under, f"{key}: {value}{end}", end)
    elif value:
        edited += f"{key}: {value}{end}"
    elif under:
        edited = re.sub(rf"(?m)^{under}:[ \t]*\r?\n(?![ \t])", "", edited)
    return (text[:start] + edited + text[start + len(header) :]).encode()


def _nested(header: str, parent: str, line: str, end: str) -> str:
    match = re.search(rf"(?m)^{parent}[ \t]*:(.*)\n(?=([ \t]*))", header)
    if match is None:
        return f"{header}{parent}:{end}  {line}"
    if match[1].partition("#")[0].strip():
        raise BadInput(
            f"`{parent}` is written on one line", f"Add `{line.strip()}` to it, then `refl adopt`."
        )
    return f"{header[: match.end()]}{match[2] or '  '}{line}{header[match.end() :]}"
