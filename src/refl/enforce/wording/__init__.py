"""The rules that a lesson's wording states, found with no model."""

import re

from refl.enforce.rule import Example, Rule

_NOT = r"(?:never|don't|do not|no|not|instead of)(?: (?:use|run|add|edit|touch))?"
_CONDITION = re.compile(r"\b(?:unless|except|if|when|in production)\b")


def rules_for(text: str) -> list[Rule]:
    """Each has examples that hold. In doubt there is none."""
    text = text.lower().replace("`", "")
    if _CONDITION.search(text):
        return []
    rules = []
    if found := re.search(rf"\b{_NOT} (npm|yarn|pnpm|pip)\b", text):
        stops, allows = Example(f"{found[1]} install"), Example(f"which {found[1]}")
        rules.append(Rule("command", commands=(found[1],), stops=stops, allows=allows))
    if re.search(rf"\b{_NOT} force[- ]push", text):
        stops, allows = Example("git push --force"), Example("git push")
        rules.append(Rule("command", commands=("git push --force|-f",), stops=stops, allows=allows))
    if found := re.search(rf"\b{_NOT} (console\.\w+)", text):
        stops, allows = (Example(file="a.ts", adds=code) for code in (f"{found[1]}(1)", "f(1)"))
        rules.append(
            Rule("content", files=("*.ts", "*.js"), text=(found[1],), stops=stops, allows=allows)
        )
    if found := re.search(rf"\b{_NOT} (\w+/)(?!\w)", text):
        stops, allows = Example(file=f"{found[1]}a.txt"), Example(file="a.txt")
        rules.append(Rule("path", files=(found[1],), stops=stops, allows=allows))
    if found := re.search(r"\brun (\w+(?: \w+){0,2}) before (?:git )?(push|commit)", text):
        then = f"git {found[2]}"
        stops, allows = Example(then), Example(then, ran=(found[1],))
        rules.append(Rule("order", commands=(then,), first=(found[1],), stops=stops, allows=allows))
    return rules
