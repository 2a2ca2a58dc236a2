"""Install lines that take whichever version is newest."""

import re
from collections.abc import Iterator

from refl.scan.checks.passages import Passage
from refl.scan.checks.patterns import compiled
from refl.scan.checks.source import Source
from refl.scan.finding import Finding

CUES = {"pip", "pip3", "pipx", "uv", "uvx", "npm", "npx", "pnpm", "yarn", "bun", "bunx"}
_INSTALL = (
    r"\b(?:(?:pip3?|pipx|uv tool|uv|npm|pnpm|yarn|bun) (?:install|add|i)|(npx|uvx|bunx|pipx run))"
    r" ([^`#;&|()]*)"
)
_TAKES_A_VALUE = {
    *("-r", "-c", "-e", "-i", "-f", "-t", "--requirement", "--constraint", "--editable"),
    *("--index-url", "--extra-index-url", "--find-links", "--target", "--python", "--prefix"),
    *("--registry", "--no-binary", "--only-binary", "--group", "--index"),
}
_PROSE = {"and", "or", "to", "then", "if", "for", "in", "the", "with", "is", "first", "before", "-"}
_PACKAGE = r"((?:@[\w.-]+/)?[a-z0-9][\w.-]*)(?:\[[\w, -]*\])?([=<>~!@].*)?"
_EXACT = r"===?\d[^*,]*|@v?\d+\.\d+\.\d+\S*"


def in_statement(source: Source, passage: Passage) -> Iterator[Finding]:
    if CUES.isdisjoint(passage.words):
        return
    for match in compiled(_INSTALL).finditer(passage.text):
        packages = list(_packages(match[2]))[: 1 if match[1] else None]
        if loose := [name for name, is_exact in packages if not is_exact]:
            message = f"installs with no exact version: {', '.join(loose[:8])}"
            yield source.finding("unpinned-install", "low", passage.line_at(match.start()), message)


def _packages(arguments: str) -> Iterator[tuple[str, bool]]:
    words = iter(re.sub(" ?(==|>=) ?", r"\1", arguments).split())
    for raw in words:
        word = raw.rstrip(".,:").strip("\"'")
        if word in _PROSE:
            return
        if word in _TAKES_A_VALUE:
            next(words, None)
        elif (match := compiled(_PACKAGE).fullmatch(word)) and not word.endswith((".whl", "gz")):
            yield match[1][:60], bool(compiled(_EXACT).fullmatch(match[2] or ""))
        if raw.endswith((".", ":")):
            return
