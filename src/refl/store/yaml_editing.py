"""Changing one key of a YAML file in any layout. Only its tokens are touched, so comments stay."""

import re
from contextlib import suppress
from typing import Any

import yaml

from refl.errors import BadInput
from refl.store import plain_yaml

_OPENS = (
    *(yaml.BlockMappingStartToken, yaml.BlockSequenceStartToken),
    *(yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken),
)
_CLOSES = (yaml.BlockEndToken, yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)
_PROPERTIES = (yaml.AnchorToken, yaml.TagToken)
_GONE = "\0"  # stands for a removed token until its line is tidied; YAML cannot hold it

_Tokens = list[Any]
_Edit = tuple[int, int, str]  # start, end, and what goes there


def with_value(text: str, key: str, value: Any) -> str:
    """A settings file's text with one key set, or removed for None."""
    wanted = {k: v for k, v in _loaded(text).items() if k != key}
    wanted |= {} if value is None else {key: value}
    with suppress(yaml.YAMLError, BadInput):
        edited = _edited(text, key, value)
        if _loaded(edited) == wanted:
            return edited
    raise BadInput(
        f"`{key}` cannot be changed without disturbing the rest of its file",
        "Change it with an editor.",
    )


def _loaded(text: str) -> dict[Any, Any]:
    data = plain_yaml.load(text, "The settings file")
    if not isinstance(data, dict | None):
        raise BadInput("The settings file holds no settings", "Write one `key: value` a line.")
    return data or {}


def _edited(text: str, key: str, value: Any) -> str:
    tokens = list(yaml.scan(text))
    own = [entry for entry in _entries(tokens) if _key_of(entry) == key]
    old = _single_value(own[-1]) if own and value is not None else []
    gone = [token for entry in (own[:-1] if old else own) for token in entry] + old[:-1]
    edits = [_replacing(text, token, _GONE) for token in gone]
    edits += _aliases_written_out(text, tokens, gone)
    if old:
        edits.append(_replacing(text, old[-1], _scalar(value)))
    text = _applied(text, edits)
    return text if old or value is None else _appended(text, f"{key}: {_scalar(value)}")


def _entries(tokens: _Tokens) -> list[_Tokens]:
    """The tokens of each entry of the outermost mapping, with the comma after it."""
    entries: list[_Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth -= isinstance(token, _CLOSES)
        if depth == 1 and isinstance(token, yaml.KeyToken):
            entries.append([])
        if depth:
            entries[-1].append(token)
        if depth == 1 and isinstance(token, yaml.FlowEntryToken):
            entries.append([])
        depth += isinstance(token, _OPENS)
    return entries


def _key_of(entry: _Tokens) -> str | None:
    return next((token.value for token in entry if isinstance(token, yaml.ScalarToken)), None)


def _single_value(entry: _Tokens) -> _Tokens:
    """An entry's scalar or alias, after any anchor and tag. Nothing if it has another value."""
    colon = next((n for n, t in enumerate(entry) if isinstance(t, yaml.ValueToken)), len(entry))
    value = [token for token in entry[colon + 1 :] if not isinstance(token, yaml.FlowEntryToken)]
    bare = [type(token) for token in value if not isinstance(token, _PROPERTIES)]
    return value if bare in ([yaml.ScalarToken], [yaml.AliasToken]) else []


def _aliases_written_out(text: str, tokens: _Tokens, gone: _Tokens) -> list[_Edit]:
    """Other keys keep the value that they took from an anchor which is removed."""
    edits = []
    for anchor in (token for token in gone if isinstance(token, yaml.AnchorToken)):
        later = tokens[tokens.index(anchor) :]
        scalar = next((token for token in later if isinstance(token, yaml.ScalarToken)), None)
        for token in later:
            is_use = isinstance(token, yaml.AliasToken) and token.value == anchor.value
            if scalar and is_use and token not in gone:
                spelled = scalar.value if scalar.plain else _scalar(scalar.value)
                edits.append(_replacing(text, token, spelled))
    return edits


def _replacing(text: str, token: Any, new: str) -> _Edit:
    start, end = token.start_mark.index, token.end_mark.index
    if getattr(token, "style", None) in ("|", ">"):  # it takes in a comment, and its line's end
        new += re.sub(r"^\S+", "", text[start:end].splitlines(keepends=True)[0])
    return start, end, new


def _appended(text: str, entry: str) -> str:
    tokens = list(yaml.scan(text))
    opening = next((token for token in tokens if isinstance(token, _OPENS)), None)
    if opening is None:  # no mapping yet, but perhaps a `null`
        nulls = [token for token in tokens if isinstance(token, (yaml.ScalarToken, *_PROPERTIES))]
        text = _applied(text, [_replacing(text, token, _GONE) for token in nulls])
        tokens = list(yaml.scan(text))
    elif isinstance(opening, yaml.FlowMappingStartToken):
        last = tokens[max(n for n, token in enumerate(tokens) if isinstance(token, _CLOSES)) - 1]
        gap = "" if last is opening else " " if isinstance(last, yaml.FlowEntryToken) else ", "
        return _applied(text, [(last.end_mark.index, last.end_mark.index, gap + entry)])
    ends = (yaml.DocumentEndToken, yaml.StreamEndToken)
    end = next(token for token in tokens if isinstance(token, ends)).start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    line = " " * (opening.start_mark.column if opening else 0) + entry + newline
    return _applied(text, [(end.index, end.index, newline + line if end.column else line)])


def _applied(text: str, edits: list[_Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    text = re.sub(r"(?m)^ *\0[\0 \t]*(?:\r?\n|\Z)", "", text)
    return re.sub(r"\0[\0 \t]*", "", text)


def _scalar(value: Any) -> str:
    """On one line, and spelled so that it can also stand inside braces."""
    style = '"' if len(f"{value}.".splitlines()) > 1 else None
    listed: str = yaml.safe_dump(
        [value], default_flow_style=True, default_style=style, allow_unicode=True, width=2**30
    )
    return listed.strip()[1:-1]
