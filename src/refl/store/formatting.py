"""Telling a formatter's work from an edit. Either way the file is not served until approved."""

import json
import re

from refl.errors import BadInput
from refl.store.files import Content
from refl.text import as_text

KEEP_OFF = "Keep the formatter off .refl/, memories/ and skills/, for example in .prettierignore."

_CODE = r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1"
_RULES = r"(?m)^[-=|: \t\r]+$"
_MARKERS = r"(?m)^[ \t>]*(?:(?:[-+*]|\d+[.)]|#+)[ \t]+)+"
_DECORATION = r"""[\s*_\\|'"`~]"""


def is_reformatted(path: str, approved: Content | None, found: Content | None) -> bool:
    """Whether the two differ, and only in the layout of Markdown, JSON or YAML."""
    if not approved or not found or approved == found or approved.mode != found.mode:
        return False
    old, new = as_text(approved.data), as_text(found.data)
    if old is None or new is None:
        return False
    if path.endswith(".md"):
        return _words(old) == _words(new)
    from refl.store import plain_yaml

    try:
        if path.endswith(".json"):
            return bool(json.loads(old) == json.loads(new))
        return (
            path.endswith((".yaml", ".yml"))
            and plain_yaml.load(old, path) == plain_yaml.load(new, path)
            and re.findall("#.*", old) == re.findall("#.*", new)  # comments are not in the data
        )
    except (BadInput, ValueError, RecursionError):
        return False


def _words(markdown: str) -> str:
    # Formatters go into code blocks too, where they add and drop punctuation.
    text = re.sub(_CODE, lambda block: re.sub("[;,()]", "", block[0]), markdown)
    return re.sub(_DECORATION, "", re.sub(_MARKERS, "", re.sub(_RULES, "", text)))
