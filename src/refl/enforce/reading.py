"""Reading and writing what stands under `enforce:`."""

import json
from typing import Any, get_args

from refl.enforce.patterns import choices_in, stages_of
from refl.enforce.rule import Action, Example, Kind, Rule
from refl.enforce.wildcards import MOST_ALTERNATIVES, spelled_out
from refl.errors import BadInput

MOST_RULES = 20  # in one memory
MOST_ITEMS = 50  # in one list
LONGEST_ITEM = 200
LONGEST_TEXT = 2000  # of `instead`, or in an example

_LISTS = ("commands", "first", "files", "text", "unless", "branches")
_NEEDED = {
    "command": ("commands",),
    "content": ("text",),
    "order": ("commands", "first"),
    "path": ("files",),
}
_OPTIONAL = {"command": "branches", "content": "files", "order": "branches"}
_SHELL_SYNTAX = ("&&", "||", ";", "&", ">", ">>", "<", "2>&1")


def rules_of(enforce: str | None) -> list[Rule]:
    try:
        found = json.loads(enforce) if enforce else []
    except (ValueError, RecursionError):
        raise BadInput("`enforce` cannot be read", "Write it as a list of rules.") from None
    items = found if isinstance(found, list) else [found]
    if len(items) > MOST_RULES:
        raise BadInput(f"`enforce` has over {MOST_RULES} rules", "Split the lesson.")
    return [_rule(item) for item in items]


def as_json(rules: list[Rule]) -> str | None:
    return json.dumps([_fields(rule) for rule in rules]) if rules else None


def _fields(rule: Rule) -> dict[str, object]:
    fields: dict[str, object] = {key: value for key, value in rule._asdict().items() if value}
    for key, example in (("stops", rule.stops), ("allows", rule.allows)):
        if example:
            parts = {name: value for name, value in example._asdict().items() if value}
            fields[key] = example.command if parts.keys() == {"command"} else parts
    return fields


def _rule(item: object) -> Rule:
    if not isinstance(item, dict):
        raise BadInput(
            f"A rule must be a mapping, not {_shown(item)}",
            "Write, for example, `{kind: command, commands: [npm]}`.",
        )
    _require_known(item, Rule._fields, "A rule")
    kind = _choice(item.get("kind"), "kind", get_args(Kind))
    lists = {key: _strings(item.get(key), key) for key in _LISTS}
    allowed = (*_NEEDED[kind], "unless", _OPTIONAL.get(kind))
    for key, values in lists.items():
        if not values and key in _NEEDED[kind]:
            raise BadInput(f"A rule of kind {kind} needs `{key}`", "Add it.")
        if values and key not in allowed:
            raise BadInput(f"A rule of kind {kind} has no `{key}`", "Remove it, or change `kind`.")
    is_about_files = kind in ("content", "path")
    firsts = tuple(one for step in lists["first"] for one in choices_in(step))
    for pattern in lists["commands"] + firsts + (() if is_about_files else lists["unless"]):
        _require_pattern(pattern)
    for name in lists["branches"]:
        if name.split() != [name] or "|" in name or "," in name:
            raise BadInput(
                f"{_shown(name)} is not one branch", "List each, as in `[main, release/*]`."
            )
    for glob in lists["files"] + (lists["unless"] if is_about_files else ()):
        _require_glob(glob)
    if kind == "path" and not lists["unless"] and any(not g.strip("*/.") for g in lists["files"]):
        raise BadInput("A path rule covers every file", "Name the files that must not change.")
    return Rule(
        kind,
        _choice(item.get("action") or "deny", "action", get_args(Action)),
        **lists,
        instead=_string(item.get("instead"), "instead"),
        stops=_example(item.get("stops"), "stops"),
        allows=_example(item.get("allows"), "allows"),
    )


def _require_known(item: dict[str, object], keys: tuple[str, ...], what: str) -> None:
    for key in item:
        if key not in keys:
            raise BadInput(f"{what} has the unknown key {_shown(key)}", f"Use {', '.join(keys)}.")


def _choice(value: object, key: str, choices: tuple[str, ...]) -> Any:
    if value not in choices:
        problem = f"has the unknown {key} {_shown(value)}" if value else f"has no `{key}`"
        raise BadInput(f"A rule {problem}", f"Use one of {', '.join(choices)}.")
    return value


def _string(value: object, key: str, longest: int = LONGEST_TEXT) -> str:
    if value is not None and not isinstance(value, str):
        raise BadInput(f"`{key}` holds {_shown(value)}, which is not text", "Put it in quotes.")
    if value and len(value) > longest:
        raise BadInput(f"`{key}` holds a text of over {longest} characters", "Shorten it.")
    return value or ""


def _strings(value: object, key: str, longest: int = LONGEST_ITEM) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value] if value else []
    if len(items) > MOST_ITEMS:
        raise BadInput(f"`{key}` has over {MOST_ITEMS} items", "Use wildcards, or two rules.")
    strings = tuple(_string(item, key, longest).strip() for item in items)
    if "" in strings:
        raise BadInput(f"`{key}` has an empty item, which would match anything", "Remove it.")
    return strings


def _example(value: object, key: str) -> Example | None:
    if not value:
        return None
    fields = value if isinstance(value, dict) else {"command": value}
    _require_known(fields, Example._fields, f"`{key}`")
    command, file, adds = (_string(fields.get(name), key) for name in ("command", "file", "adds"))
    if bool(command) == bool(file):
        raise BadInput(f"`{key}` needs either `command` or `file`", "Give one of them.")
    ran = _strings(fields.get("ran"), "ran", LONGEST_TEXT)
    branch = _string(fields.get("branch"), "branch", LONGEST_ITEM)
    return Example(command or None, ran, file or None, adds, branch or None)


def _require_pattern(pattern: str) -> None:
    stages = stages_of(pattern)
    words = [word for stage in stages for word in (stage.programs, *stage.words)]
    problem = None
    if any("" in word for word in words) or pattern.startswith("|") or pattern.endswith("|"):
        problem = "has a `|` with nothing on one side"
    elif any(one in _SHELL_SYNTAX for word in words for one in word):
        problem = "has shell syntax, but a pattern is one command or one pipe"
    elif "or" in pattern.split() and not any(sign in pattern for sign in "'\""):
        problem = "has an `or`, which stands only between two patterns in `first`"
    elif any(name.startswith("-") for stage in stages for name in stage.programs):
        problem = "starts with an option, not a program or `*`"
    elif any(sign in pattern for sign in ("\\s", "\\b", "(?")) or pattern.startswith("^"):
        problem = "looks like a regular expression"
    elif not any(s.settings for s in stages) and all(
        any(not one.strip("*") for one in word) for word in words
    ):
        problem = "would match every command"
    if problem:
        raise BadInput(
            f"The pattern {_shown(pattern)} {problem}",
            "Write a program and its words, such as `git push --force|-f`.",
        )


def _require_glob(glob: str) -> None:
    if glob.startswith("!"):
        raise BadInput(f"The glob {_shown(glob)} starts with `!`", "Put exceptions in `unless`.")
    if "\\" in glob or ".." in glob.split("/"):
        raise BadInput(
            f"The glob {_shown(glob)} has a backslash or `..`",
            "Write it from the project's top, with `/` between folders.",
        )
    if "{" in glob and len(spelled_out(glob)) > MOST_ALTERNATIVES:
        raise BadInput(
            f"The glob {_shown(glob)} has over {MOST_ALTERNATIVES} alternatives", "Use a wildcard."
        )


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:79]}…"
