"""A rule in plain words."""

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
    if rule.kind == "order":
        verb = "have" if len(rule.first) > 1 else "has"
        what += f" unless {_listed(rule.first, 'and')} {verb} run since the last edit"
    if rule.unless:
        what += f", except {'in ' if rule.kind == 'content' else ''}{_listed(rule.unless, 'and')}"
    return f"{_VERBS[rule.action]} {what}."


def _listed(items: tuple[str, ...], last: str = "or") -> str:
    quoted = [f"`{item}`" for item in items]
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}" if quoted[1:] else "".join(quoted)
