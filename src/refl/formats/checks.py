"""A skill's checks.yaml, and a file of tasks to replay."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from refl.errors import BadInput
from refl.store import plain_yaml

_MOST = 100
_TEST_FILE = re.compile(
    r"(?i)(?:^|/)(?:tests?|__tests__|specs?|fixtures|testdata|checks|golden)/"
    r"|(?:^|/)(?:(?:run[_-])?tests?|checks?|verify|conftest|pytest|expected[^/]*|test[_-][^/]*"
    r"|[^/]*[_.-](?:test|spec))(?:\.\w+)?$"
)


class Check(NamedTuple):
    name: str
    run: str
    files: tuple[str, ...] = ()  # that belong to the check, beside those that look like tests

    def owns(self, path: str) -> bool:
        is_named = any(f"{path}/".startswith(f"{each.rstrip('/')}/") for each in self.files)
        return is_named or bool(_TEST_FILE.search(path))


class Task(NamedTuple):
    task: str
    check: str | None = None  # a command, which gets the answer on stdin and in answer.txt
    expect: str | None = None  # regular expressions
    forbid: str | None = None


def read_checks(data: bytes, path: str) -> list[Check]:
    checks = []
    for number, item in _items(data, path, Check._fields, "`- name: NAME` and `  run: COMMAND`"):
        run, name, own = item.get("run"), item.get("name") or item.get("run"), item.get("files", [])
        if not _is_text(run) or not _is_text(name):
            raise BadInput(f"{path}: check {number} has no command", "Give it `run: COMMAND`.")
        if not isinstance(own, list) or not all(map(_is_text, own)):
            raise BadInput(f"{path}: check {number} has bad `files`", "Make it a list of paths.")
        checks.append(Check(name, run, tuple(own)))
    return checks


def checks_text(checks: list[Check]) -> str:
    items = [
        {"name": c.name, "run": c.run} | ({"files": [*c.files]} if c.files else {}) for c in checks
    ]
    return yaml.safe_dump(items, sort_keys=False, allow_unicode=True, width=10_000)


def read_tasks(data: bytes, path: str) -> list[Task]:
    tasks = []
    for number, item in _items(data, path, Task._fields, "`- task: TEXT` and `  check: COMMAND`"):
        if "task" not in item or len(item) < 2 or not all(map(_is_text, item.values())):
            raise BadInput(
                f"{path}: task {number} is incomplete",
                "Give it `task`, and `check`, `expect` or `forbid`, each as text.",
            )
        try:
            for key in item.keys() & {"expect", "forbid"}:
                re.compile(item[key])
        except re.error as error:
            raise BadInput(
                f"{path}: task {number} has a bad pattern: {error}", "Correct it."
            ) from None
        tasks.append(Task(**item))
    return tasks


def _items(data: bytes, path: str, keys: tuple[str, ...], form: str) -> Iterator[tuple[int, Any]]:
    found = plain_yaml.load(data, path, as_text=True) or []
    if isinstance(found, dict) and found.keys() <= {"checks", "tasks"}:
        found = next(iter(found.values()), None) or []
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise BadInput(f"{path} is not a list", f"Write each as {form}.")
    if len(found) > _MOST:
        raise BadInput(f"{path} has over {_MOST} items", "Run several from one script.")
    for number, item in enumerate(found, 1):
        for key in item.keys() - set(keys):
            raise BadInput(f"{path}: item {number} has the key `{key}`", f"Use {', '.join(keys)}.")
        yield number, item


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value
