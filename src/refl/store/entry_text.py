"""A memory's text, without the cost of reading its frontmatter."""

from refl.errors import BadInput
from refl.text import as_text, split_frontmatter


def text_of(data: bytes, path: str) -> str:
    return header_and_text(data, path)[1]


def header_and_text(data: bytes, path: str) -> tuple[str, str]:
    text = as_text(data)
    if text is None:
        raise BadInput(f"{path} is not UTF-8 text", "Save it as UTF-8.")
    if text.startswith("---\r") and "\n" not in text:  # its scope would be lost, unseen
        raise BadInput(f"{path}: its lines end in CR alone", "Save it with LF or CRLF.")
    header, body = split_frontmatter(text)
    return header or "", body.strip()
