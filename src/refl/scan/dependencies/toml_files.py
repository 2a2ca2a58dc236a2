"""Python dependencies in TOML: pyproject.toml, PEP 723 blocks, Pipfiles and other tools' locks."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from refl.scan.dependencies.model import Found, Places
from refl.scan.dependencies.requirements import add

_BLOCK = re.compile(r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)*?)(# ///[ \t]*$|(?!#( |$)))")
# tomllib's memory grows with the square of a key's parts.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")


def read_toml(found: Found, path: str, text: str, source: str, lines_above: int = 0) -> None:
    places = Places(path, text, lines_above + 1)
    if key := _LONG_KEY.search(text):
        found.skip(places.at(key.start()), "it has a name with over 20 dotted parts")
        return
    try:
        content = tomllib.loads(text)
        for written, wanted in _locked(content) if source == "lock" else _declared(content):
            add(found, wanted, source, places.of(*written), [])
        dynamic = content.get("tool", {}).get("setuptools", {}).get("dynamic", {})
        files = dynamic.get("dependencies", {}).get("file", [])
        for file in [files] if isinstance(files, str) else files:
            found.include(places.of(file), file, "requirements")
    except ValueError as error:
        found.skip(places.at(0), f"it is not valid TOML: {error}")
    except (RecursionError, MemoryError):
        found.skip(places.at(0), "it is too large or nested too deeply")
    except (AttributeError, TypeError, KeyError):
        found.skip(places.at(0), "its dependencies are not laid out as the format requires")


def read_script_blocks(found: Found, path: str, text: str) -> None:
    places = Places(path, text)
    for block in _BLOCK.finditer(text):
        place = places.at(block.start())
        if block[2]:
            read_toml(found, path, re.sub(r"(?m)^# ?", "", block[1]), "script", place.line)
        else:
            found.skip(place, "the script block does not end in `# ///`", path.endswith(".md"))


def _declared(content: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], object]]:
    """Each requirement, with the texts that lead to its line."""
    project, tool = content.get("project", {}), content.get("tool", {})
    lists = [
        content.get("dependencies", []),
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *content.get("dependency-groups", {}).values(),
        tool.get("uv", {}).get("dev-dependencies", []),
    ]
    own = re.compile(re.escape(project.get("name") or "\0") + r"\s*\[", re.I)
    for each in lists:
        if not isinstance(each, list):
            raise TypeError
        for text in each:
            if not (isinstance(text, dict) and "include-group" in text) and not own.match(text):
                yield ("dependenc", re.split("[;\"']", text)[0]), text
    poetry = tool.get("poetry", {})
    tables = [
        *(poetry.get(key, {}) for key in ("dependencies", "dev-dependencies")),
        *(group.get("dependencies", {}) for group in poetry.get("group", {}).values()),
        *(content.get(key, {}) for key in ("packages", "dev-packages")),
    ]
    for name, value in (pair for table in tables for pair in table.items()):
        for choice in value if isinstance(value, list) else [value]:
            details = choice if isinstance(choice, dict) else {"version": choice}
            if url := details.get("git") or details.get("url"):
                yield (f"{name} =",), f"{name} @ {url}"
            elif name != "python" and "path" not in details:
                extras = ",".join(details.get("extras", []))
                yield (f"{name} =",), f"{name}[{extras}]{_pep440(details.get('version', '*'))}"


def _pep440(constraint: str) -> str:
    """Poetry's `^1.2`, `~1.2` and bare versions."""
    clauses = []
    for clause in constraint.replace(" ", "").split(","):
        if short := re.fullmatch(r"([~^])(\d+(?:\.\d+)*)", clause):
            numbers = [int(each) for each in short[2].split(".")]
            first = next((n + 1 for n, number in enumerate(numbers) if number), len(numbers))
            *kept, last = numbers[: first if short[1] == "^" else 2]
            clauses.append(f">={short[2]},<{'.'.join(map(str, [*kept, last + 1]))}")
        elif clause != "*":
            clauses.append(f"=={clause}" if clause[:1].isdigit() else clause)
    return ",".join(clauses)


def _locked(content: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], object]]:
    for each in content.get("package") or content.get("packages", []):
        name, origin = each["name"], each.get("source") or each.get("vcs") or {}
        written = (f'\nname = "{name}"', "name")
        is_an_index = origin.get("type") == "legacy"  # Poetry's word for one other than PyPI
        if url := origin.get("git") or (None if is_an_index else origin.get("url")):
            yield written, f"{name} @ {url}"
        elif not {"editable", "virtual", "directory"} & {*origin, *each}:
            yield written, f"{name}=={each['version']}"
