"""A lesson's rules on their way through the gate: proposed from its wording, and redacted."""

import json
from functools import lru_cache
from typing import Any

from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Rule
from refl.errors import BadInput
from refl.secrets import redact
from refl.store.entry import Entry, rules_block


def proposed_for(entry: Entry) -> str | None:
    """The `enforce` that an entry gets unasked."""
    return as_json(list(of_wording(entry.text))) if entry.traits.gives_rules else None


@lru_cache(maxsize=256)
def of_wording(text: str) -> tuple[Rule, ...]:
    from refl.enforce.wording import rules_for

    try:
        return tuple(map(fit_to_store, rules_for(text)))
    except BadInput:  # a rule that cannot be kept must not cost the lesson
        return ()


def fit_to_store(rule: Rule) -> Rule:
    """Redacted, and with two examples that hold."""
    (hidden,) = rules_of(redacted(as_json([rule])))
    made = with_examples(hidden)
    block = rules_block(as_json([made]))
    if effect(hidden) != effect(rule) or redact(block) != block:
        raise BadInput(
            "The rule holds what looks like a secret, which refl does not store",
            "Name what stands beside the secret, or use a `*` for it.",
        )
    require_examples_hold(made)
    return made


def redacted(enforce: str | None) -> str | None:
    """Text by text, since a mark put into the YAML could break it."""
    return json.dumps(_redacted(json.loads(enforce))) if enforce else None


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value


def effect(rule: Rule) -> Rule:
    """What decides a call's fate, without the words that only explain it."""
    return rule._replace(instead="", stops=None, allows=None)
