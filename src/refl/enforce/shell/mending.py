"""Rewriting valid shell that the grammar misreads into a form that means the same."""

import re
import time
from itertools import takewhile

from tree_sitter import Node

from refl.enforce.shell.tree import parse

TOO_LONG = "it is too long or too tangled"

_MOST_HERE_DOCUMENTS = 50
_OPENER = rb"""(?<!<)<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([\w.-]+))"""


def sound_statements(source: bytes, deadline: float) -> tuple[bytes, list[Node], str | None]:
    """The source as it was parsed, its statements up to any error, and why there are no more."""
    # The grammar joins a line that starts with a backslash to the one before it.
    source = re.sub(rb"\n(?=\\[a-z]+ )", b"\n ", source) if b"\n\\" in source else source
    first, is_whole = parse(source, deadline)
    statements = [] if first.is_error else first.children
    if not is_whole:
        return source, list(takewhile(_is_sound, statements[:-1])), TOO_LONG
    mended, root = source, first
    for _ in range(_MOST_HERE_DOCUMENTS):
        if not root.has_error:
            return mended, root.children, None
        if not (simpler := _with_here_string(mended, root, deadline)):
            break
        mended, (root, is_whole) = simpler, parse(simpler, deadline)
        if not is_whole:
            break
    # After an error there is no telling code from quoted text, and the shell drops its whole line.
    error = next((node.start_byte for node in statements if node.has_error), 0)
    line = source.rfind(b"\n", 0, error)
    return source, [node for node in statements if node.end_byte <= line], "it does not parse"


def _is_sound(node: Node) -> bool:
    return not node.has_error


def _with_here_string(source: bytes, root: Node, deadline: float) -> bytes | None:
    """The first here-document as `<<< 'text'`. The grammar fails on `<<EOF 2>&1 | tail`."""
    for opener in re.finditer(_OPENER, source):
        if time.process_time() > deadline:
            return None
        token = root.descendant_for_byte_range(opener.start(), opener.start() + 2)
        if token is None or token.type not in ("<<", "<<-"):
            continue  # quoted text
        start = source.find(b"\n", opener.end()) + 1
        if not start:
            return None
        name = re.escape(opener[2] or opener[3] or opener[4])
        closer = re.compile(rb"(?m)^%b%b\r?$" % (b"\t*" * len(opener[1]), name))
        found = closer.search(source, start)
        end, rest = found.span() if found else (len(source), len(source))
        text = source[start:end].removesuffix(b"\n").replace(b"'", b"'\"'\"'")
        line = source[: opener.start()], source[opener.end() : start]
        return b"%b <<< '%b' %b%b" % (line[0], text, line[1], source[rest + 1 :])
    return None
