"""Telling text from other files, and what can be said of those."""

import codecs
import re
from string import punctuation

from refl.secrets.runs import long_runs
from refl.text import decode

TEXT_ENDINGS = (".md", ".txt", ".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".ps1", ".rb", ".pl")
_CONTROLS = bytes({*range(32)} - {*b"\t\n\r\f\x1b"})
_PROGRAMS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")
_ARCHIVES = (
    b"PK\3\4",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7zXZ",
    b"7z\xbc\xaf",
    b"Rar!",
    b"\x28\xb5\x2f\xfd",
)
_MEDIA = (
    *(b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"\0\0\1\0", b"ID3", b"OggS"),
    *(b"\0\1\0\0", b"OTTO", b"ttcf", b"wOFF", b"wOF2"),
)
_FINDER = b"\0\0\0\1Bud1"  # .DS_Store


def is_wide(data: bytes) -> bool:
    """Whether it is UTF-16 or UTF-32 text. Fonts, icons and video start with zero bytes too."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return True
    return b"\0" in data[:2] and bool(re.fullmatch(r"[\t-\xff]+", decode(data[:64], "replace")))


def is_binary(path: str, data: bytes) -> bool:
    """A stray byte does not excuse a script."""
    if is_wide(data) or path.lower().endswith(TEXT_ENDINGS) or data.startswith(b"#!"):
        return False
    controls = len(data) - len(data.translate(None, _CONTROLS))
    return controls * 50 > len(data) or data.startswith(b"%PDF")


def text_of(data: bytes) -> str:
    """A zero byte at its start must not make a script unreadable, as if it were UTF-16."""
    return decode(data, "replace") if is_wide(data) else data.decode("utf-8-sig", "replace")


def strings(data: bytes) -> str:
    """The readable runs in a binary file, such as an image's caption."""
    text = data.translate(bytes(range(128)) + bytes(128)).decode()
    return "\n\n".join(text[start:end] for start, end in long_runs(text, f" {punctuation}", 24))


def describe(path: str, data: bytes) -> tuple[str, str] | None:
    """A severity and a message for a binary file. Images, sounds and fonts need none."""
    if data.startswith(_PROGRAMS) or path.lower().endswith((".pyc", ".pyo", ".pkl", ".pickle")):
        return "medium", "is compiled code or a pickle; what it does was not checked"
    if data.startswith(_ARCHIVES) or data[257:262] == b"ustar":
        return "medium", "is an archive; the files in it were not scanned"
    if data.startswith((*_MEDIA, _FINDER)):
        return None
    return "low", "is binary; only the plain text in it was scanned"
