"""Text as people save it, and addresses that are safe to print."""

import codecs
import re


def decode(data: bytes) -> str:
    """With line feeds only. PowerShell's `pip freeze >` writes UTF-16, which pip reads."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_credentials(text: str) -> str:
    return re.sub(r"(://)(?:[^/\s]*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)
