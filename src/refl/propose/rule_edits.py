"""From what someone asks of a lesson's rules to the rules that it is then to have."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Example, Kind, Rule
from refl.errors import BadInput
from refl.propose.rules import effect, fit_to_store
from refl.store import plain_yaml
from refl.store.entry import Entry, rules_block
from refl.text import count

Words = str | Sequence[str] | None

_GUIDE = """\
# Change the rules below, or delete them all to have none. Missing examples are made for you.
#
# enforce:
# - kind: command      # or: content (text, files), order (commands, first), path (files)
#   action: deny       # or: ask, warn
#   commands: [git push --force|-f]
#   unless: [git push --dry-run]
#   instead: git push --force-with-lease
#   stops: git push -f origin main      # or: {command: ..., ran: [...]}, {file: ..., adds: ...}
#   allows: git push origin main
"""


@dataclass(frozen=True)
class RuleEdit:
    """None leaves a field as it is. An empty text clears it."""

    commands: Words = None
    paths: Words = None
    content: Words = None
    files: Words = None
    first: Words = None
    unless: Words = None
    instead: str | None = None
    action: str | None = None
    stops: str | None = None
    allows: str | None = None
    branches: Words = None

    @property
    def given(self) -> set[str]:
        return {name for name, value in vars(self).items() if value is not None}

    @property
    def says_what_to_stop(self) -> bool:
        return bool(self.commands or self.paths or self.content)

    @property
    def kinds(self) -> set[Kind]:
        """Those that a rule with these fields can have."""
        kinds: set[Kind] = {"command", "content", "order", "path"}
        for name in self.given & _KINDS.keys():
            kinds &= _KINDS[name]
        if not kinds:
            raise BadInput(
                "These options belong to different kinds of rule",
                "Give --command, --command with --first, --path, or --content with --files.",
            )
        return kinds


_KINDS: dict[str, set[Kind]] = {
    "commands": {"command", "order"},
    "first": {"command", "order"},
    "branches": {"command", "order"},
    "paths": {"path"},
    "content": {"content"},
    "files": {"content"},
}


def edited(rules: list[Rule], edit: RuleEdit, number: int | None, adds: bool) -> list[Rule]:
    """The edit goes to rule `number`, or to the one of its kind. Without one, it adds a rule."""
    places = [n for n, rule in enumerate(rules) if rule.kind in edit.kinds and not adds]
    if number is not None:
        places = [place_of(rules, number)]
    elif len(places) > 1 and edit.given != {"action"}:
        raise BadInput(
            f"The lesson has {len(rules)} rules, and this could be for more than one",
            "Say which with --rule N, or give --add for a new one.",
        )
    if not places:
        return [*rules, _applied(edit, None)]
    return [_applied(edit, rule) if n in places else rule for n, rule in enumerate(rules)]


def place_of(rules: list[Rule], number: int) -> int:
    if not 1 <= number <= len(rules):
        raise BadInput(
            f"There is no rule {number}: the lesson has {count(len(rules), 'rule')}",
            "`refl enforce ID` shows them.",
        )
    return number - 1


def as_editable(entry: Entry) -> str:
    lesson = "".join(f"# {line}\n" for line in entry.text.splitlines() if line.isprintable())
    return f"{lesson}#\n{_GUIDE}{rules_block(entry.enforce)}"


def read_rules(given: str | Sequence[Any] | dict[str, Any]) -> list[Rule]:
    """From YAML, or the data that it would give."""
    data = plain_yaml.load(given, "The rules", as_text=True) if isinstance(given, str) else given
    if isinstance(data, dict) and data.keys() == {"enforce"}:
        data = data["enforce"]
    try:
        rules = rules_of(json.dumps(data)) if data else []
    except (TypeError, ValueError):
        raise BadInput("The rules are not plain data", "Give a list of mappings.") from None
    return list(map(fit_to_store, rules))


def _applied(edit: RuleEdit, old: Rule | None) -> Rule:
    if old and old.kind not in edit.kinds:
        old = Rule(old.kind, old.action, instead=old.instead)  # none of its patterns carry over
    rule = old or Rule("command")
    lists = {
        "commands": edit.commands,
        "first": edit.first,
        "files": edit.files if edit.paths is None else edit.paths,
        "text": edit.content,
        "unless": edit.unless,
        "branches": edit.branches,
    }
    fields: dict[str, Any] = {key: _listed(v) for key, v in lists.items() if v is not None}
    words = {"action": edit.action, "instead": edit.instead}
    fields |= {key: value for key, value in words.items() if value is not None}
    rule = rule._replace(**fields, stops=None, allows=None)
    if not (rule.commands or rule.text or (rule.files and "path" in edit.kinds)):
        raise BadInput("The rule does not say what to stop", "Give --command, --path or --content.")
    kind: Kind = (
        "content" if rule.text else "path" if rule.files else "order" if rule.first else "command"
    )
    (rule,) = rules_of(as_json([rule._replace(kind=kind)]))
    return fit_to_store(_with_examples(rule, edit, old))


def _with_examples(rule: Rule, edit: RuleEdit, old: Rule | None) -> Rule:
    """The given ones, else the old ones while they hold. `fit_to_store` makes the rest."""
    for key, text in (("stops", edit.stops), ("allows", edit.allows)):
        if text is not None:
            rule = _with(rule, key, _example(rule, text) if text else None)
        elif old and _holds(_with(effect(rule), key, getattr(old, key))):
            rule = _with(rule, key, getattr(old, key))
    return rule


def _with(rule: Rule, key: str, example: Example | None) -> Rule:
    return rule._replace(stops=example) if key == "stops" else rule._replace(allows=example)


def _holds(rule: Rule) -> bool:
    try:
        require_examples_hold(rule)
    except BadInput:
        return False
    return True


def _example(rule: Rule, text: str) -> Example:
    """A command line, a file's path, or code that is added to a file which the rule covers."""
    if rule.kind == "path":
        return Example(file=text)
    if rule.kind == "content":
        made = with_examples(effect(rule)).stops
        return Example(file=made.file if made else "example", adds=text)
    return Example(text, branch=rule.branches[0].replace("*", "x") if rule.branches else None)


def _listed(words: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, [words] if isinstance(words, str) else words))
