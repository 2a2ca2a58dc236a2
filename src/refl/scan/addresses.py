"""Addresses that are safe to print."""

import re


def without_credentials(text: str) -> str:
    return re.sub(r"(://)(?:[^/\s]*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)
