"""Where a file's comments and strings are, by its language."""

import re
from functools import lru_cache
from typing import NamedTuple

# Each of these ends at the end of its line or of the text if it is left open, so that none of
# them fails after a long scan and is tried again from the next character.
_SLASHES = r"(?<![:\\])//[^\n]*"
_STARS = r"/\*.*?(?:\*/|\Z)"
_REST_OF_STARS = r"\A[ \t]*\*(?=[ \n/])[^\n]*(?:\n[ \t]*\*[^\n]*)*"  # an edit within a comment
_HASH = r"#[^\n]*"
_SPACED_HASH = r"(?<!\S)#[^\n]*"
_DASHES = r"--[^\n]*"
_MARKUP = r"<!--.*?(?:-->|\Z)"
_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
_APOSTROPHES = rf"(?<!\w){_SINGLE}"  # not the one in `<p>Don't</p>`
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_TRIPLE = r'""".*?(?:"""|\Z)' + r"|'''.*?(?:'''|\Z)"
_BACKTICKS = r"`(?:[^`\\]|\\.)*+`?"
_REGEX = r"(?<=[(=,:])[ ]?/(?![/*>])(?:[^/\\\n]|\\.){1,200}+/"

_C = (_SLASHES, _STARS, _REST_OF_STARS)
_SCRIPT = (_DOUBLE, _APOSTROPHES, _BACKTICKS, _REGEX)
_SYNTAX = {
    "js jsx mjs cjs ts tsx mts cts": (_C, _SCRIPT),
    "vue svelte astro": ((*_C, _MARKUP), (_APOSTROPHES, _BACKTICKS)),
    "c h cc cpp cxx hpp m mm cs java kt kts scala swift rs zig proto": (
        _C,
        (_TRIPLE, _DOUBLE, _CHARACTER),
    ),
    "go": (_C, (_DOUBLE, _CHARACTER, r"`[^`]*`?")),
    "dart groovy gradle sol": (_C, (_TRIPLE, _DOUBLE, _SINGLE)),
    "php": ((*_C, r"#(?!\[)[^\n]*"), (_DOUBLE, _APOSTROPHES)),
    "css": ((_STARS,), (_DOUBLE, _SINGLE)),
    "scss sass less": ((_SLASHES, _STARS), (_DOUBLE, _SINGLE)),
    "py pyi pyx bzl": ((_HASH,), (_TRIPLE, _DOUBLE, _SINGLE)),
    "rb rake ex exs r jl pl nim": ((_SPACED_HASH,), (_TRIPLE, _DOUBLE, _APOSTROPHES)),
    # In these, quoted text is as much the file's substance as the rest.
    "sh bash zsh fish ps1 yml yaml toml ini cfg conf env mk makefile dockerfile": (
        (_SPACED_HASH,),
        (),
    ),
    "tf hcl": ((_SPACED_HASH, _SLASHES, _STARS), ()),
    "sql": ((_DASHES, _STARS), (_SINGLE,)),
    "lua hs elm": ((_DASHES,), (_DOUBLE, _APOSTROPHES)),
    "html htm": ((_MARKUP, r"(?<!\S)//[^\n]*"), ()),
    "xml svg md mdx": ((_MARKUP,), ()),
}
_BY_SUFFIX = {suffix: syntax for names, syntax in _SYNTAX.items() for suffix in names.split()}
PROSE = ("md", "mdx", "markdown", "mdc", "txt", "rst", "adoc")


class Source(NamedTuple):
    code: str  # the text, with spaces in place of its comments
    strings: list[tuple[int, int]]  # where each starts and ends


def suffix_of(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return "dockerfile" if name.startswith("dockerfile") else name.rpartition(".")[2]


def is_code(path: str) -> bool:
    _, quotes = _BY_SUFFIX.get(suffix_of(path), ((), ()))
    return bool(quotes)


@lru_cache(maxsize=16)
def source_of(text: str, suffix: str) -> Source:
    if suffix not in _BY_SUFFIX:
        return Source(text, [])
    comments, quotes = _BY_SUFFIX[suffix]
    parts, strings, at = [], [], 0
    for found in re.finditer("|".join([f"({'|'.join(comments)})", *quotes]), text, re.S):
        start, end = found.span()
        if found[1] or (suffix in ("py", "pyi") and _is_docstring(text, start)):
            parts += [text[at:start], "\n".join(" " * len(line) for line in found[0].split("\n"))]
            at = end
            continue
        if found[0][0] == "`" or (suffix == "py" and text[start - 1 : start] == "f"):
            holes = r"\$\{[^{}]*\}" if found[0][0] == "`" else r"(?<!\{)\{[^{}]*\}"
            for hole in re.finditer(holes, found[0]):  # code within a template
                strings.append((start, found.start() + hole.start()))
                start = found.start() + hole.end()
        strings.append((start, end))
    return Source("".join([*parts, text[at:]]), strings)


def _is_docstring(text: str, start: int) -> bool:
    if not text.startswith(('"""', "'''"), start):
        return False
    before = text[max(0, start - 200) : start].removesuffix("r").rstrip(" \t")
    return before[-1:] in ("", "\n") and not before.rstrip().endswith(("(", ",", "=", "[", "\\"))
