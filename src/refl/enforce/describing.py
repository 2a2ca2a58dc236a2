"""A rule in plain words."""

from collections.abc import Sequence

from refl.enforce.patterns import choices_in
from refl.enforce.rule import Rule

_VERBS = {"deny": "Stops", "ask": "Asks before", "warn": "Warns about"}


def described(rule: Rule) -> str:
    """One sentence. It holds the rule's own text, so print it as any user's text."""
    if rule.kind == "path":
        what = f"changes to {_listed(rule.files)}"
    elif rule.kind == "content":
        what = f"adding {_listed(rule.text)} to {_listed(rule.files) or 'code'}"
    else:
        what = f"running {_listed(rule.commands)}"
    if rule.branches:
        only_pushes = all(each.startswith("git push") for each in rule.commands)
        what += f" {'to' if only_pushes else 'on'} the branch {_listed(rule.branches)}"
    if rule.kind == "order":
        verb = "have" if len(rule.first) > 1 else "has"
        what += f" unless {steps_of(rule)} {verb} run since the last edit"
    if rule.unless:
        what += f", except {'in ' if rule.kind == 'content' else ''}{_listed(rule.unless, 'and')}"
    return f"{_VERBS[rule.action]} {what}."


def steps_of(rule: Rule) -> str:
    """What a rule about order wants run first."""
    steps = [choices_in(step) for step in rule.first]
    return _joined(
        [f"one of {_listed(each)}" if each[1:] else _listed(each) for each in steps], "and"
    )


def _listed(items: Sequence[str], last: str = "or") -> str:
    return _joined([f"`{item}`" for item in items], last)


def _joined(quoted: list[str], last: str) -> str:
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}" if quoted[1:] else "".join(quoted)
