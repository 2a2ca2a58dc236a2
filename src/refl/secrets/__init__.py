"""Finding and redacting secrets. Each way of writing one has a module that finds it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from refl.secrets import (
    calls,
    cards,
    commands,
    escaped,
    headers,
    holders,
    in_code,
    key_blocks,
    named,
    names,
    seeds,
    tokens,
    urls,
)
from refl.secrets.clues import Searched
from refl.secrets.found import Secret
from refl.secrets.in_code import ALLOWLIST
from refl.text import encodable

__all__ = ["ALLOWLIST", "Redacted", "locate", "redact", "redaction"]

_MARK = "[REDACTED:"
_MOST_PASSES = 8


class Redacted(NamedTuple):
    text: str
    kinds: list[str]


def redaction(text: str, *, code: bool = False) -> Redacted:
    """Replace secrets with `[REDACTED:kind]`. In code, only those known by their own shape."""
    find, kinds = in_code.find if code else _in_conversation, []
    # Taking one secret out can bring another within reach of its name. Approval refuses a text
    # that redaction would still change, so this goes on until nothing is left.
    for _ in range(_MOST_PASSES):
        found = list(find(Searched(text)))
        if not found or not (found := _merged(text, found)):
            break
        parts, done = [], 0
        for start, end, kind in found:
            parts += [text[done:start], f"{_MARK}{kind}]"]
            kinds.append(kind)
            done = end
        text = "".join([*parts, text[done:]])
    return Redacted(text, kinds)


def redact(text: str) -> str:
    """Outside text made fit to store."""
    return redaction(encodable(text)).text


def locate(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each secret in a file: its line, its kind, and whether its shape leaves little doubt."""
    line, counted = 1, 0
    for start, end, kind in _merged(text, in_code.find(Searched(text))):
        line += text.count("\n", counted, start)
        counted = start
        is_doubtful = kind in ("secret", "url-password", "jwt") or "EXAMPLE" in text[start:end]
        yield line, kind, not is_doubtful


def _in_conversation(searched: Searched) -> Iterator[Secret]:
    yield from tokens.find(searched)
    yield from urls.find(searched)
    yield from cards.find(searched)
    yield from holders.in_fields(searched)
    if searched.has_any() or names.may_be_in_other_script(searched):
        yield from key_blocks.find(searched)
        yield from _by_context(searched)
        yield from escaped.find(searched, _by_context)


def _by_context(searched: Searched) -> Iterator[Secret]:
    yield from headers.find(searched)
    yield from commands.find(searched)
    yield from calls.find(searched)
    yield from holders.find(searched)
    yield from seeds.find(searched)
    yield from named.find(searched)


def _merged(text: str, found: Iterable[Secret]) -> list[Secret]:
    """In order, with those that overlap as one, under the kind that says most."""
    merged: list[Secret] = []
    for each in sorted(found, key=lambda each: each.start):
        if _touches_a_mark(text, each):
            continue
        if merged and each.start < (last := merged[-1]).end:
            kind = each.kind if last.kind == "secret" else last.kind
            merged[-1] = Secret(last.start, max(last.end, each.end), kind)
        else:
            merged.append(each)
    return merged


def _touches_a_mark(text: str, secret: Secret) -> bool:
    if secret.kind == "private-key":  # what is left of a key still goes
        return False
    before = text[max(secret.start - 40, 0) : secret.start]
    is_inside = re.search(r"\[REDACTED:[a-z-]*\Z", before)
    return bool(is_inside) or "REDACTED" in text[secret.start : secret.end]
