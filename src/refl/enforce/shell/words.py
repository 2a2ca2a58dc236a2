"""The value of a word, as far as it can be known without running anything."""

import os
import re

from tree_sitter import Node

from refl.enforce.shell.command import UNKNOWN
from refl.enforce.wildcards import MOST_ALTERNATIVES, spelled_out

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_COMPUTED = {"command_substitution", "process_substitution", "arithmetic_expansion", "array"}
_LOOK_UP = r"(?:\$\(|`)(?:which|command -v) (?P<value>[\w.-]+)[)`]"
# The usual way to pass a commit's message.
_QUOTING = r"(?s)\$\(cat << ?'(\w+)'\n(?P<value>(?:(?!\n\1\n).)*)\n\1\n\s*\)"
_LONGEST_VARIABLE = 4096
_MOST_PARTS = 2000  # of one word


class Words:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.variables = {"HOME": os.path.expanduser("~"), "PWD": "."}

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def assign(self, name: str, value: str) -> None:
        self.variables[name] = value if len(value) <= _LONGEST_VARIABLE else UNKNOWN

    def values(self, node: Node) -> list[str]:
        """One word may be several: `{a,b}`, or a variable outside quotes."""
        value = self.value(node)
        if node.type in ("simple_expansion", "expansion"):
            return value.split()[:MOST_ALTERNATIVES]
        has_braces = node.type == "concatenation" and "{" in value and len(value) < 256
        if has_braces and any(self.text(part) == "{" for part in node.children):
            return spelled_out(value)
        return [value]

    def value(self, node: Node) -> str:
        kind = node.type
        if kind in _COMPUTED:
            text = self.text(node) if node.descendant_count < 16 else ""
            found = re.fullmatch(_LOOK_UP, text) or re.fullmatch(_QUOTING, text)
            return found["value"] if found else UNKNOWN
        if kind in ("concatenation", "translated_string"):
            return "".join(map(self.value, node.children[:_MOST_PARTS]))
        if kind == "string":
            return self._quoted(node)
        text = self.text(node)
        if kind in ("simple_expansion", "expansion"):
            return self.variables.get(text.strip().strip("${}"), UNKNOWN)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return unescaped(text[2:-1])
        if text == "~" or text.startswith("~/"):
            text = self.variables["HOME"] + text[1:]
        return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text

    def _quoted(self, node: Node) -> str:
        parts, at = [], node.start_byte + 1
        for child in node.named_children[:_MOST_PARTS]:
            if child.type != "string_content":
                # The grammar counts the spaces before an expansion as part of it.
                start = self.source.find(b"$", child.start_byte, child.end_byte)
                parts += [self._literal(at, max(start, child.start_byte)), self.value(child)]
                at = child.end_byte
        return "".join([*parts, self._literal(at, node.end_byte - 1)])

    def _literal(self, start: int, end: int) -> str:
        text = self.source[start:end].decode(errors="replace")
        return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text) if "\\" in text else text


def unescaped(text: str) -> str:
    """As `printf` and `$'...'` read it."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)
