"""Rules as they are stored: merged, valid, and with examples that hold."""

from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import MOST_RULES, as_json, rules_of
from refl.enforce.rule import Rule
from refl.errors import BadInput


def finished(rules: list[Rule]) -> list[Rule]:
    """One that could never fire, as when its exception swallows it, is left out."""
    merged: dict[Rule, Rule] = {}
    for rule in filter(_holds, rules[: 2 * MOST_RULES]):
        files = rule.files if rule.kind == "content" else ()
        other = merged.setdefault(rest := rule._replace(commands=(), files=files, text=()), rule)
        merged[rest] = rule._replace(
            commands=tuple(dict.fromkeys(other.commands + rule.commands)),
            files=tuple(dict.fromkeys(other.files + rule.files)),
            text=tuple(dict.fromkeys(other.text + rule.text)),
        )
    return [with_examples(rule) for rule in merged.values() if _holds(rule)][:MOST_RULES]


def _holds(rule: Rule) -> bool:
    try:
        require_examples_hold(*rules_of(as_json([rule])))
    except BadInput:
        return False
    return True
