"""Telling text from other files, and what can be said of those."""

from string import punctuation

from refl.scan.decoding import TEXT_ENDINGS, wide_encoding
from refl.secrets.runs import long_runs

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


def text_of(path: str, data: bytes) -> str | None:
    """A file's text, or None for a binary one. A stray byte does not excuse a script."""
    if encoding := wide_encoding(data):
        return data.decode(encoding, "replace")
    controls = len(data) - len(data.translate(None, _CONTROLS))
    is_named_text = path.lower().endswith(TEXT_ENDINGS) or data.startswith(b"#!")
    if not is_named_text and (controls * 50 > len(data) or data.startswith(b"%PDF")):
        return None
    return data.decode(errors="replace")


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
