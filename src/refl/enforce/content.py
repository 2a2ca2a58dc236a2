"""Finding a rule's text in the code that an edit adds."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from refl.enforce.calls import Breach, Edit
from refl.enforce.languages import PROSE, Source, source_of, suffix_of

# What has a meaning only in a comment is looked for there.
_DIRECTIVE = (
    r"^(?://|/\*|<!--|#\s|#$|--\s)|\b(?:TODO|FIXME|XXX|HACK|noqa|nosec|nolint|NOSONAR|pragma)\b"
    r"|\b(?:ts-(?:ignore|nocheck|expect-error)|\w+lint-disable|\w+-ignore|\w+: ?(?:ignore|disable))"
)
# Addresses, paths, class names, colours, SQL and characters, which live in strings.
_DATA = (
    r"[^\x00-\x7f]|/|\w-|^[#@!]\w|^[\d.:]+$|\w:\d|_$|\.(?:com|org|net|io|dev|local)\b"
    r"|^(?i:select|drop|delete|insert|truncate|alter) |^[A-Z]+ [A-Z*]"
)
_KEYWORDS = ("any", "var", "debugger", "print", "eval", "exec", "unsafe", "goto", "assert", "enum")


def added(text: str, edits: list[Edit]) -> Iterator[Breach]:
    """The lines that bring in `text`. One that was reworded, or moved between files, does not."""
    found = [
        (path, _lines_with(text, before, path), _lines_with(text, after, path))
        for path, before, after in edits
    ]
    moved: Counter[str] = Counter()
    for _, old, new in found:
        if len(old) > len(new):
            moved.update(_counted(old) - _counted(new))
    for path, old, new in found:
        kept, fresh = _counted(old), []
        for number, line in new:
            key = _squeezed(line)
            if pool := next((each for each in (kept, moved) if each[key]), None):
                pool[key] -= 1
            else:
                fresh.append(Breach(line, path, number))
        yield from dict.fromkeys(_unlike(list(kept.elements()), fresh))


def _unlike(gone: list[str], fresh: list[Breach]) -> list[Breach]:
    """Each line that went accounts for the new one that is most like it."""
    if len(fresh) <= len(gone) or len(gone) * len(fresh) > 1000:
        return fresh[len(gone) :]
    for line in gone:
        shared = [sum(map(str.__eq__, line, _squeezed(each.what))) for each in fresh]
        del fresh[shared.index(max(shared))]
    return fresh


def is_about_prose(text: str, path: str, globs: tuple[str, ...]) -> bool:
    """A document that mentions `console.log` calls nothing, unless the rule is for documents."""
    suffix = suffix_of(path)
    is_named = any(suffix in glob.rpartition("/")[2].lower() for glob in globs)
    return suffix in PROSE and not is_named and (not globs or text.isascii())


def _counted(lines: list[tuple[int, str]]) -> Counter[str]:
    return Counter(_squeezed(line) for _, line in lines)


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _lines_with(text: str, content: str, path: str) -> list[tuple[int, str]]:
    if not all(word in content for word in re.findall(r"\w+|[^\w\s'\"]", text)):
        return []
    source = source_of(content, suffix_of(path))
    is_directive = re.search(_DIRECTIVE, text)
    lines, number, counted = [], 1, 0
    for found in _finder(text).finditer(content if is_directive else source.code):
        at = found.start()
        if _counts(text, source, at):
            number, counted = number + content.count("\n", counted, at), at
            around = content[max(0, at - 100) : at].rpartition("\n")[2]
            lines.append((number, (around + content[at : at + 200].partition("\n")[0]).strip()))
            if len(lines) == 10_000:
                break
    return lines


@lru_cache(maxsize=256)
def _finder(text: str) -> re.Pattern[str]:
    """Literals with optional spaces between them, which leaves nothing to backtrack over."""
    tokens = re.findall(r"\w+|\S", text)
    has_words = any(map(_is_word, tokens))
    parts = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if before and has_words:
            parts.append(r"\s++" if _is_word(before) and _is_word(token) else r"\s*+")
        parts.append("['\"]" if token in "'\"" and has_words else re.escape(token))
    start = r"(?<![\w$])" if _is_word(tokens[0]) else ""
    end = r"(?![\w$])" if _is_word(tokens[-1]) and not text.endswith("_") else ""
    if text in ("==", "!="):
        start, end = "(?<![=!])", "(?!=)"
    elif re.fullmatch(r"\w+ ?\(.*", text) or text in _KEYWORDS:
        start = r"(?<![\w$.])"  # `model.eval()` is no call of `eval(`
    return re.compile(start + "".join(parts) + end)


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def _counts(text: str, source: Source, at: int) -> bool:
    """Code that is quoted in a string is only talked about."""
    index = bisect_right(source.strings, (at, at)) - 1
    if index < 0 or source.strings[index][1] <= at:
        return True
    if re.search(_DIRECTIVE, text):
        return False
    if re.search(_DATA, text) and "(" not in text:
        return True
    start, end = source.strings[index]
    is_name = text.isidentifier() and text not in _KEYWORDS  # a module's or a host's, say
    return is_name and end - start < 300 and " " not in source.code[start:end]
