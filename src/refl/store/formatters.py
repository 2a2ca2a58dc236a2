"""Keeping a repository's formatters off a store, where each byte has been hashed."""

import glob
from pathlib import Path

from refl.store.layout import CONTENT_FOLDERS

FOLDERS = (*CONTENT_FOLDERS, ".refl")
# Editors and npx run Prettier where nothing configures it, so it always gets its file.
_ALWAYS = ".prettierignore"
# An ignore file, and the files that show that its tool is in use.
_WHERE_USED = {
    ".markdownlintignore": ".markdownlint*",
    ".eslintignore": ".eslintignore",
    ".stylelintignore": ".stylelint*",
}
# These have no ignore file, and refl does not edit a project's own settings.
_SETTINGS = {
    "biome.json*": "files.includes",
    "dprint.json*": "excludes",
    ".dprint.json*": "excludes",
    "deno.json*": "fmt.exclude",
    "ruff.toml": "extend-exclude",
    ".ruff.toml": "extend-exclude",
    ".pre-commit-config.yaml": "the `exclude` of each hook that rewrites files",
}
_PYPROJECT_TOOLS = ("ruff", "black")


def ignore_files(top: Path) -> list[str]:
    """Tools read these where they are started, which is the repository's top."""
    return [_ALWAYS, *(name for name, sign in _WHERE_USED.items() if any(top.glob(sign)))]


def pattern_for(folder: str) -> str:
    return f"/{glob.escape(folder)}/"


def to_set_by_hand(top: Path) -> list[str]:
    """The settings in which the store has to be left out."""
    found = [f"{file.name} ({key})" for name, key in _SETTINGS.items() for file in top.glob(name)]
    file = top / "pyproject.toml"
    text = file.read_text("utf-8", "replace") if file.is_file() else ""
    tools = (tool for tool in _PYPROJECT_TOOLS if f"[tool.{tool}" in text)
    return found + [f"{file.name} (tool.{tool}.extend-exclude)" for tool in tools]
