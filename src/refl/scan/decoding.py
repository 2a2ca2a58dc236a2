"""Text as people save it."""

import codecs

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
TEXT_ENDINGS = (".md", ".txt", ".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".ps1", ".rb", ".pl")


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, if it is one. PowerShell's `pip freeze >` writes UTF-16."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    return "utf-16-le" if data[1:64:2] == bytes(32) and 0 not in data[:64:2] else None


def decode(data: bytes) -> str:
    """For parsers: with no byte-order mark, and line feeds only."""
    text = data.decode(wide_encoding(data) or "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
