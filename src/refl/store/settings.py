"""Settings: shared ones in the store's refl.yaml, personal ones in the user's own config."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from refl.errors import BadInput
from refl.store.layout import MARKER, require_known_format


@dataclass(frozen=True)
class Setting:
    default: Any
    parse: Callable[[str], Any]
    help: str
    # refl.yaml arrives with a clone, so it may not name a command, an endpoint or a person.
    personal: bool = False


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(value: str) -> int:
        if not value.isdecimal() or not low <= int(value) <= high:
            raise ValueError(f"a whole number from {low} to {high}")
        return int(value)

    return parse


SETTINGS = {
    "large_removal_percent": Setting(
        40, _whole_number(1, 100), "Flag a change that removes this share of a file."
    ),
    "author": Setting(None, str, "Who proposes; by default your git identity.", personal=True),
    "reviewer": Setting(None, str, "Who approves; by default your git identity.", personal=True),
    "editor": Setting(None, str, "Command for editing; else $VISUAL or $EDITOR.", personal=True),
}


def personal_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "refl/config.yaml"


def file_for(root: Path, key: str) -> Path:
    return personal_file() if lookup(key).personal else root / MARKER


def load(root: Path) -> dict[str, Any]:
    """Every setting's value. Refuses a store of a newer format."""
    marker = root / MARKER
    shared = _read(marker)
    try:
        require_known_format(shared.pop("format", None), f"The store at {root}")
    except ValueError as error:
        raise BadInput(f"{marker}: {error}", "Restore its line `format: 1`.") from None
    values = {key: setting.default for key, setting in SETTINGS.items()}
    for file, found in ((personal_file(), _read(personal_file())), (marker, shared)):
        for key, value in found.items():
            if lookup(str(key), f" in {file}").personal and file == marker:
                raise BadInput(
                    f"`{key}` is a personal setting and cannot be in {marker}",
                    f"Move it to {personal_file()}.",
                )
            if value is not None:
                values[key] = parse(key, str(value), f" in {file}")
    return values


def lookup(key: str, where: str = "") -> Setting:
    if key in SETTINGS:
        return SETTINGS[key]
    from difflib import get_close_matches

    close = get_close_matches(key, SETTINGS, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(SETTINGS)}."
    raise BadInput(f"Unknown setting `{key}`{where}", hint)


def parse(key: str, value: str, where: str = "") -> Any:
    try:
        return lookup(key).parse(value)
    except ValueError as error:
        raise BadInput(f"`{key}`{where} cannot be {value!r}", f"Give it {error}.") from None


def with_value(text: str, key: str, value: Any) -> str:
    """A settings file's text with one key set, or removed for None. Comments are kept."""
    text = re.sub(rf"(?m)^{re.escape(key)}[ \t]*:.*(\n[ \t]+\S.*)*\n?", "", text)
    if value is None:
        return text
    line = yaml.safe_dump({key: value}, allow_unicode=True, width=10_000)
    return text + ("\n" if text and not text.endswith("\n") else "") + line


def _read(file: Path) -> dict[Any, Any]:
    try:
        data = yaml.safe_load(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise BadInput(f"{file}{line} is not valid YAML", "Correct it in an editor.") from None
    if not isinstance(data, dict | None):
        raise BadInput(f"{file} does not hold settings", "Write one `key: value` a line.")
    return data or {}
