"""What a finding leads to: the `scan:` key of refl.yaml."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from typing import Any, Literal

from refl.errors import BadInput
from refl.scan.finding import SEVERITIES, Finding
from refl.scan.rules import NOT_SCANNED, RULES, SPEC_RULES, VULNERABLE

Action = Literal["block", "warn", "ignore"]

_ACTIONS: tuple[Action, ...] = ("ignore", "warn", "block")  # from lenient to strict
_SELECTORS = ("advisory", "path", "rule", "severity")  # from narrow to wide
_LEVELS = (*SEVERITIES, "none")


@dataclass(frozen=True)
class Entry:
    """One item under `block`, `warn` or `ignore`. A finding must match all that it names."""

    action: Action
    advisory: str | None = None
    path: str | None = None
    rule: str | None = None
    severity: str | None = None
    reason: str | None = None
    expires: date | None = None  # the last day on which it applies

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires < datetime.now(UTC).date()

    @property
    def rank(self) -> tuple[int, ...]:
        """The narrower entry wins, and of two alike the stricter."""
        named = (getattr(self, key) is not None for key in _SELECTORS)
        return (*named, _ACTIONS.index(self.action))

    def matches(self, finding: Finding) -> bool:
        if self.path and not _covers(self.path, finding.path):
            return False
        # The message names the advisory and its aliases first. Its summary may name others.
        if self.advisory and not (
            finding.rule == VULNERABLE
            and self.advisory in re.findall(r"[\w-]+", finding.message.partition("). ")[0])
        ):
            return False
        return self.severity in (None, finding.severity) and (
            self.rule is None or fnmatchcase(finding.rule, self.rule)
        )

    def __str__(self) -> str:
        named = (f"{key} {value}" for key in _SELECTORS if (value := getattr(self, key)))
        return f"`{self.action}` for {', '.join(named)}"


@dataclass(frozen=True)
class Policy:
    fail_on: str | None = None
    entries: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, section: object, fail_on: str | None = None, *, strict: bool = False) -> "Policy":
        """The policy that `scan:` describes, with `fail_on` in place of its own level."""
        found = _mapping({} if section is None else section, "scan", ("fail_on", *_ACTIONS))
        entries = [entry for action in _ACTIONS for entry in _entries(action, found.get(action))]
        level = found.get("fail_on")
        if level is not None:
            level = _one_of(
                str(level).lower(), _LEVELS, "level", " for `scan.fail_on` in refl.yaml"
            )
        if fail_on is not None:
            level = _one_of(fail_on.lower(), _LEVELS, "level", " for --fail-on")
            # An entry that names only a severity is another way to state the level.
            entries = [
                each
                for each in entries
                if (each.advisory or each.path or each.rule)
                or (each.action == "block") == _reaches(str(each.severity), level)
            ]
        entries += [Entry("block", rule=rule) for rule in SPEC_RULES if strict]
        return cls(level, tuple(entries))

    def action(self, finding: Finding) -> Action:
        if entry := self.entry_for(finding):
            return entry.action
        level = self.fail_on or "high"
        # A known vulnerability, or a file that nobody could check, counts as high at the least.
        if finding.rule in (VULNERABLE, NOT_SCANNED) and _reaches("high", level):
            return "block"
        return "block" if _reaches(finding.severity, level) else "warn"

    def entry_for(self, finding: Finding) -> Entry | None:
        matching = (each for each in self.entries if each.matches(finding) and not each.expired)
        return max(matching, key=lambda entry: entry.rank, default=None)

    def expired(self) -> list[str]:
        """A warning for each entry that no longer applies."""
        return [
            f"refl.yaml: the {entry} expired on {entry.expires}. Renew or remove it."
            for entry in self.entries
            if entry.expired
        ]


def _covers(pattern: str, path: str) -> bool:
    # macOS saves an accent in a file's name apart from its letter, and editors type them as one.
    pattern, path = (unicodedata.normalize("NFC", each) for each in (pattern, path))
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")


def _reaches(severity: str, level: str) -> bool:
    return _LEVELS.index(severity) >= _LEVELS.index(level)


def _entries(action: Action, items: object) -> list[Entry]:
    if not isinstance(items, list | None):
        raise BadInput(
            f"`scan.{action}` in refl.yaml is not a list", "Start each entry with `- rule: NAME`."
        )
    return [_entry(action, item, f"scan.{action}[{n}]") for n, item in enumerate(items or (), 1)]


def _entry(action: Action, item: object, name: str) -> Entry:
    if isinstance(item, str):
        item = {"severity" if item.lower() in SEVERITIES else "rule": item}
    found = _mapping(item, name, (*_SELECTORS, "reason", "expires"))
    where = f" in `{name}` in refl.yaml"
    expires = found.pop("expires", None)
    for key, value in found.items():
        # An empty selector would otherwise widen the entry to every finding.
        if not isinstance(value, str) or not value.strip():
            raise BadInput(f"`{key}`{where} is empty or not text", "Give it one piece of text.")
    if not found.keys() & _SELECTORS:
        raise BadInput(
            f"`{name}` in refl.yaml does not say which findings it is for",
            "Give it a `rule`, `severity`, `path` or `advisory`.",
        )
    if action == "ignore" and "reason" not in found:
        raise BadInput(
            f"`{name}` in refl.yaml has no reason", "Add `reason:` and say why it is harmless."
        )
    if "rule" in found and not any(fnmatchcase(rule, found["rule"]) for rule in RULES):
        _one_of(found["rule"], RULES, "rule", where)
    if "severity" in found:
        found["severity"] = _one_of(found["severity"].lower(), SEVERITIES, "severity", where)
    if "path" in found:
        found["path"] = found["path"].replace("\\", "/").removeprefix("./").rstrip("/") or "*"
    try:
        last_day = None if expires is None else datetime.fromisoformat(str(expires)).date()
    except ValueError:
        raise BadInput(f"`expires`{where} is not a date", "Write it as 2027-03-31.") from None
    return Entry(action, expires=last_day, **found)


def _mapping(value: object, name: str, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(
            f"`{name}` in refl.yaml does not hold keys and values", f"Use: {', '.join(keys)}."
        )
    where = f" in `{name}` in refl.yaml"
    return {_one_of(str(key), keys, "key", where): each for key, each in value.items()}


def _one_of(word: str, known: Collection[str], kind: str, where: str) -> str:
    if word in known:
        return word
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
    raise BadInput(f"Unknown {kind} `{word}`{where}", hint)
