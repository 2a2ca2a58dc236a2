"""The content scan of a memory, whose rules name what they forbid and so look like it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from refl.errors import BadInput
from refl.scan.content import scan_file, scan_mention, sifted
from refl.scan.finding import Finding
from refl.text import as_text, split_frontmatter

_EXAMPLES = ("stops", "allows")  # only a reviewer is shown these
_FORBIDDEN = ("commands", "text", "files")  # an agent may be told of these, as what it must not do
_MOST_WORDS = 8  # a longer pattern has room for a sentence, so it is read as any text is


def scan_memory(path: str, data: bytes) -> list[Finding]:
    """Each text of a rule is read alone and as YAML gives it, so that no escape hides a word."""
    text = as_text(data) or ""
    header = split_frontmatter(text)[0] or ""
    if not (values := _texts_of_rules(header, path)):
        return scan_file(path, data)
    offset, rest = text.index(header, text.index("---") + 3), list(text)
    first_line = text.count("\n", 0, offset) + 1
    found: list[Finding] = []
    for node, is_mention in values:
        start, end = offset + node.start_mark.index, offset + node.end_mark.index
        if node.style not in ("|", ">"):  # the first line of these can hold a comment
            rest[start:end] = (char if char == "\n" else " " for char in text[start:end])
        own = (scan_mention if is_mention else scan_file)(path, node.value.encode(errors="replace"))
        found += (replace(each, line=first_line + node.start_mark.line) for each in own)
    return sifted(found + scan_file(path, "".join(rest).encode()))


def _texts_of_rules(header: str, path: str) -> list[tuple[Any, bool]]:
    """Each YAML node that is a text, and whether it only names what is forbidden."""
    if "enforce" not in header.lower() and "\\" not in header:
        return []
    import yaml

    from refl.store.plain_yaml import require_within_limits

    try:
        require_within_limits(header, path)
        top = yaml.compose(header, yaml.BaseLoader)
    except (BadInput, yaml.YAMLError):
        return []
    return [
        (node, key in _EXAMPLES or (key in _FORBIDDEN and len(node.value.split()) <= _MOST_WORDS))
        for name, rules in _fields(top)
        if name.lower() == "enforce"
        for rule in (rules.value if rules.id == "sequence" else [rules])
        for key, value in _fields(rule)
        for node in _scalars(value)
    ]


def _fields(node: Any) -> list[tuple[str, Any]]:
    pairs = node.value if node and node.id == "mapping" else []
    return [(key.value, value) for key, value in pairs if key.id == "scalar"]


def _scalars(node: Any) -> Iterator[Any]:
    if node.id == "scalar":
        yield node
    for each in node.value if node.id == "sequence" else (value for _, value in _fields(node)):
        yield from _scalars(each)
