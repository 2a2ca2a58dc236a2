"""The text of a lock, and of the pins that an upgrade moves."""

import re
import sys
from collections.abc import Collection
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from refl.errors import BadInput
from refl.scan.checks.binary import is_wide
from refl.scan.dependencies.model import LOCK_FILE, Dependency

_CLAUSE = r"[<>=!~]=?=?[ \t]*\d[\w*+!-]*(?:\.[\w*+!-]+)*"


@dataclass(frozen=True)
class Choices:
    """What the user said about packages. The lock keeps it, so that they say it once."""

    confirmed: frozenset[str]
    left_out: frozenset[str]

    @classmethod
    def read(cls, lock: str) -> "Choices":
        def names(label: str) -> frozenset[str]:
            lines = (line for line in lock.splitlines() if line.startswith(f"# {label}: "))
            return frozenset(name for line in lines for name in line.split()[2:])

        return cls(names("With"), names("Without"))

    def updated(self, confirmed: Collection[str], left_out: Collection[str]) -> "Choices":
        return Choices(
            self.confirmed.difference(left_out).union(confirmed),
            self.left_out.difference(confirmed).union(left_out),
        )


def render(pins: list[Dependency], choices: Choices) -> bytes:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    lines = [
        f"# Made by `refl lock` for Python {python} on {sys.platform}. To install:",
        f"#   pip install --require-hashes -r {LOCK_FILE}",
    ]
    for label, names in (("With", choices.confirmed), ("Without", choices.left_out)):
        lines += [f"# {label}: {' '.join(sorted(names))}"] if names else []
    lines.append("--only-binary :all:")
    for pin in sorted(pins, key=lambda pin: pin.name):
        marker = f" ; {pin.marker}" if pin.marker else ""
        lines.append(f"{pin.name}{pin.specifier}{marker}{_hashes(pin)}")
    return "\n".join([*lines, ""]).encode()


def _hashes(pin: Dependency, newline: str = "\n") -> str:
    return "".join(f" \\{newline}    --hash={each}" for each in sorted(pin.hashes))


def repinned(data: bytes, path: str, old: Dependency, pin: Dependency) -> bytes:
    """A file with that requirement moved to the pin, and every other byte as it was."""
    name = "[-_.]+".join(old.name.split("-"))
    pattern = (
        rf"(?i)(?<![\w.-])({name}[ \t]*(?:\[[^\]]*\][ \t]*)?\(?)"
        rf"({_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*)"
        r"(?:([ \t]*;[^\\\n#]*?)?((?:[\s\\]+--hash[= ]\w+:\w+)+))?"
    )

    def moved(match: re.Match[str]) -> str:
        try:
            if SpecifierSet(match[2]) != SpecifierSet(old.specifier):
                return match[0]
        except ValueError:
            return match[0]
        hashes = _hashes(pin, "\r\n" if b"\r\n" in data else "\n") if match[4] else ""
        return f"{match[1]}{pin.specifier}{match[3] or ''}{hashes}"

    if is_wide(data):
        raise BadInput(
            f"{path} holds {old} back from its fix, and refl cannot rewrite UTF-16 or UTF-32",
            "Save it as UTF-8 and propose that, then lock again.",
        )
    text = data.decode(errors="surrogateescape")
    changed = re.sub(pattern, moved, text)
    if changed == text and not re.search(f"(?i){name}.*{re.escape(pin.specifier)}", text):
        raise BadInput(
            f"{path} holds {old} back from its fix, in a form that refl cannot rewrite",
            f"Propose {pin.name}{pin.specifier} there, then lock again.",
        )
    return changed.encode(errors="surrogateescape")
