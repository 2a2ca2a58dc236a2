"""Rules as they are stored: merged, valid, and with examples that hold."""

from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import MOST_RULES, as_json, rules_of
from refl.enforce.rule import Rule
from refl.errors import BadInput


def finished(rules: list[Rule]) -> list[Rule]:
    """One that could never fire, as when its exception swallows it, is left out."""
    merged: dict[Rule, Rule] = {}
    for rule in filter(_holds, rules):
        listed = {"content": "text", "path": "files"}.get(rule.kind, "commands")
        rest = rule._replace(**{listed: ()})  # type: ignore[arg-type]
        both = (*getattr(merged.get(rest, rest), listed), *getattr(rule, listed))
        merged[rest] = rule._replace(**{listed: tuple(dict.fromkeys(both))})  # type: ignore[arg-type]
    return [with_examples(rule) for rule in merged.values() if _holds(rule)][:MOST_RULES]


def _holds(rule: Rule) -> bool:
    try:
        require_examples_hold(*rules_of(as_json([rule])))
    except BadInput:
        return False
    return True
