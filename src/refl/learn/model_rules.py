"""A capable model proposes rules for lessons whose wording gave none. Each is checked as data."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import MOST_RULES, as_json, rules_of
from refl.enforce.rule import Rule
from refl.enforce.wording import rules_for
from refl.enforce.wording.basis import Basis
from refl.errors import BadInput
from refl.learn.helpers import Helpers, helpers_for
from refl.notices import notify
from refl.secrets import redact
from refl.store import settings
from refl.store.change import Change
from refl.store.entry import entry_bytes, read_entry
from refl.store.files import Content
from refl.text import count, encodable, one_line

PROMPT = "propose-rules-1"
MOST_AT_ONCE = 25  # lessons

_LONGEST_SHOWN = 600  # characters of a lesson, and of its quotes


class Said(NamedTuple):
    lesson: str
    quote: str = ""


def rules_with_model(texts: Sequence[str], model: str) -> list[list[Rule]]:
    """Each lesson's rules as `learn` gives them: those of its wording, or else the model's."""
    with helpers_for(settings.load(None), model) as helpers:
        asked = replace(helpers, readers=helpers.readers or helpers.writers)
        proposed = proposed_rules(asked, "", [Said(text) for text in texts])
    return [rules or rules_for(text) for text, rules in zip(texts, proposed, strict=True)]


def proposed_rules(helpers: Helpers, format: str, lessons: Sequence[Said]) -> list[list[Rule]]:
    """Empty for a lesson whose wording has rules, since staging adds those."""
    found: list[list[Rule]] = [[] for _ in lessons]
    places = [place for place, each in enumerate(lessons) if _is_worth_asking(each)]
    for start in range(0, len(places), MOST_AT_ONCE):
        batch = places[start : start + MOST_AT_ONCE]
        asked = _ask(helpers, format, [lessons[place] for place in batch])
        for place, rules in zip(batch, asked, strict=True):
            found[place] = rules
    return found


def enforcing(draft: Change, rules: list[Rule]) -> Change:
    """The draft of a new entry, with the model's rules. Its receipt will say whose they are."""
    ((path, (old, new)),) = draft.edits().items()
    assert new
    entry = replace(read_entry(new.data, path), enforce=as_json(rules))
    result = f"{draft.evaluator.result}, and proposed its rule ({PROMPT})"
    draft = replace(draft, evaluator=replace(draft.evaluator, result=result))
    return draft.with_edits({path: (old, Content(entry_bytes(entry)))})


def _is_worth_asking(said: Said) -> bool:
    is_shown_whole = len(said.lesson) <= _LONGEST_SHOWN  # its end might hold a condition
    return is_shown_whole and Basis(" ".join(said)).names_anything and not rules_for(said.lesson)


def _ask(helpers: Helpers, format: str, lessons: list[Said]) -> list[list[Rule]]:
    lines = (
        {"line": number, "lesson": each.lesson, "quote": one_line(each.quote, _LONGEST_SHOWN)}
        for number, each in enumerate(lessons, 1)
    )
    text = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    answer = helpers.aside().follow_up(format, "Proposing rules", PROMPT, redact(text))
    found: list[list[Rule]] = [[] for _ in lessons]
    if answer is None:
        notify(
            f"No model proposed rules for {count(len(lessons), 'lesson')}. `refl enforce` adds one."
        )
        return found
    for fields in answer.value["rules"]:
        place = int(fields["line"]) - 1  # to the schema, 2.0 is an integer
        if not 0 <= place < len(lessons):
            notify(f"{answer.model}: a rule is left out: it names no lesson.")
            continue
        try:
            found[place] = [*found[place], _checked(fields, lessons[place])][:MOST_RULES]
        except BadInput as error:
            lesson = one_line(lessons[place].lesson, 60)
            notify(f"{answer.model}: a rule for “{lesson}” is left out. {error.problem}.")
    return found


def _checked(fields: dict[str, Any], said: Said) -> Rule:
    """The model's examples test its rule. Those that are stored are made from the rule itself."""
    examples = {key: _example(fields[key]) for key in ("stops", "allows")}
    written = {key: value for key, value in fields.items() if key != "line"} | examples
    text = json.dumps(written, ensure_ascii=False)
    if redact(encodable(text)) != text:
        raise BadInput("It holds a secret, or text that cannot be stored", "")
    (rule,) = rules_of(text)
    require_examples_hold(rule)
    basis = Basis(" ".join(said))
    rule = _without(rule, basis.unfounded(rule), said)
    # An agent is told to do what `instead` says, so it holds only the person's words.
    instead = one_line(rule.instead) if basis.has_words_of(rule.instead) else ""
    rule = with_examples(rule._replace(instead=instead, stops=None, allows=None))
    require_examples_hold(rule)
    return rule


def _without(rule: Rule, unfounded: list[str], said: Said) -> Rule:
    """With fewer items a rule stops less. With none in a list, it would be another rule."""
    if not unfounded:
        return rule
    problem = f"The lesson does not name `{one_line(unfounded[0], 60)}`"
    lists = rule.commands, rule.first, rule.files, rule.text
    if any(items and set(items) <= set(unfounded) for items in lists):
        raise BadInput(problem, "")
    notify(f"Part of a model's rule for “{one_line(said.lesson, 60)}” is left out. {problem}.")
    commands, first, files, text = (
        tuple(item for item in items if item not in unfounded) for items in lists
    )
    return rule._replace(commands=commands, first=first, files=files, text=text)


def _example(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
