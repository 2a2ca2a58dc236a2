"""A repository's remotes, read from git's settings without the cost of starting git."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_SECTION = re.compile(r'^[ \t]*\[([\w.-]+)(?:[ \t]+"(.*?)")?\]', re.M)
_SETTING = re.compile(r'^[ \t]*([\w-]+)[ \t]*=[ \t]*(?:"(.*?)"|([^#;\r\n]*))', re.M)
_DEEPEST_INCLUDE = 3


def addresses(common: Path) -> dict[str, str]:
    """Each remote's address as it is written, by the remote's name."""
    found: dict[str, str] = {}
    for section, name, key, value in _settings(common / "config"):
        if (section, key) == ("remote", "url"):
            found.setdefault(name, value)
    return found


def expanded(address: str, common: Path) -> str:
    """What `url.BASE.insteadOf` makes of an address. As in git, the longest match wins."""
    matches = [
        (prefix, base)
        for file in (*_files_outside_repositories(), common / "config")
        for section, base, key, prefix in _settings(file)
        if (section, key) == ("url", "insteadof") and address.startswith(prefix)
    ]
    prefix, base = max(matches, key=lambda match: len(match[0]), default=("", ""))
    return base + address.removeprefix(prefix)


def _files_outside_repositories() -> list[Path]:
    system = Path(os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig")
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [system, Path(named)]
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [system, folder / "git/config", Path.home() / ".gitconfig"]


def _settings(file: Path, depth: int = 0) -> Iterator[tuple[str, str, str, str]]:
    """Section, subsection, key and value. An included file counts whatever its condition."""
    try:
        parts = _SECTION.split(file.read_text("utf-8", "replace"))
    except (OSError, ValueError):
        return
    for section, subsection, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        for key, quoted, plain in _SETTING.findall(body):
            value = quoted or plain.strip()
            if not section.lower().startswith("include"):
                yield section.lower(), subsection or "", key.lower(), value
            elif depth < _DEEPEST_INCLUDE:
                yield from _settings(file.parent / os.path.expanduser(value), depth + 1)
