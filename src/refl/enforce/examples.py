"""The call that a rule stops and the near miss that it allows, which prove that it works."""

import os
import re
import shlex
from collections.abc import Iterator

from refl.enforce.calls import Edit, ToolCall
from refl.enforce.matching import breach
from refl.enforce.patterns import choices_in, stages_of
from refl.enforce.rule import Example, Rule
from refl.enforce.wildcards import spelled_out
from refl.errors import BadInput
from refl.text import one_line, visible


def call_of(example: Example) -> ToolCall:
    edits = (Edit(example.file, "", example.adds),) if example.file else ()
    return ToolCall(example.command, edits, ran=example.ran, branch=example.branch)


def require_examples_hold(rule: Rule) -> None:
    """A missing example is made up, so that a rule which can never fire is refused too."""
    made = with_examples(rule)
    if made.stops is None:
        raise BadInput(
            "No call was found that the rule would stop",
            "Check its patterns and its `unless`, or give such a call as `stops`.",
        )
    if not _stops(rule, made.stops):
        raise BadInput(
            f"The rule does not stop its own example, {_shown(made.stops)}",
            "Change the rule, or `stops`.",
        )
    if made.allows and _stops(rule, made.allows):
        raise BadInput(
            f"The rule stops what it should allow, {_shown(made.allows)}",
            "Narrow the rule, add `unless`, or change `allows`.",
        )


def with_examples(rule: Rule) -> Rule:
    stops = rule.stops or next((one for one in _breaches(rule) if _stops(rule, one)), None)
    misses = _near_misses(rule, stops) if stops else ()
    allows = rule.allows or next((one for one in misses if not _stops(rule, one)), None)
    return rule._replace(stops=stops, allows=allows)


def _stops(rule: Rule, example: Example) -> bool:
    return breach(rule, call_of(example)) is not None


def _shown(example: Example) -> str:
    text = example.command or f"{example.file}: {example.adds}".removesuffix(": ")
    where = f" on {visible(one_line(example.branch))}" if example.branch else ""
    return f"`{visible(one_line(text, 120))}`{where}"


def _breaches(rule: Rule) -> Iterator[Example]:
    branch = rule.branches[0].replace("*", "x") if rule.branches else None
    yield from (Example(_command(pattern), branch=branch) for pattern in rule.commands)
    if rule.kind == "path":
        yield from (Example(file=_file(glob)) for glob in rule.files)
    for text in rule.text:
        code = f"{text}x)" if text.endswith("(") else text
        yield from (Example(file=_file(glob), adds=code) for glob in rule.files or ("*",))


def _near_misses(rule: Rule, stops: Example) -> Iterator[Example]:
    if rule.kind == "order":
        yield stops._replace(ran=tuple(_command(choices_in(step)[0]) for step in rule.first))
    elif rule.branches:
        yield stops._replace(branch="topic")
        yield Example(f"echo {shlex.quote(stops.command or '')}", branch=stops.branch)
    elif rule.kind == "command":
        words, instead = (stops.command or "").split(), rule.instead.split()
        if (instead[:1] == words[:1] or len(instead) == 1) and "`" not in rule.instead:
            yield Example(rule.instead)
        if len(words) > 2 and words[-1].startswith("-"):
            yield Example(" ".join(words[:-1]))
        yield from (Example(_command(pattern)) for pattern in rule.unless)
        yield Example(f"echo {shlex.quote(stops.command or '')}")
    elif rule.kind == "path":
        yield from (Example(file=_file(glob)) for glob in rule.unless)
        yield Example(f"cat {shlex.quote(stops.file or _file(rule.files[0]))}")
    else:
        for form in ("// {}", "# {}", "/* {} */", "-- {}", "<!-- {} -->"):
            yield Example(file=stops.file or "example", adds=form.format(rule.text[0]))
        yield from (stops._replace(command=None, file=_file(glob)) for glob in rule.unless)
        yield Example(f"grep -rn {shlex.quote(rule.text[0])} .")
    yield Example("true")


def _command(pattern: str) -> str:
    stages = (
        [*stage.settings, *(word[0] for word in (stage.programs, *stage.words))]
        for stage in stages_of(pattern)
    )
    return " | ".join(" ".join(map(_as_typed, words)) for words in stages)


def _as_typed(word: str) -> str:
    """A variable stays one, since a rule that matches only its quoted name would never fire."""
    word = word.replace("*", "x")
    return word if word.startswith(("~", "$")) else shlex.quote(word)


def _file(glob: str) -> str:
    path = spelled_out(glob)[0].replace("**/", "").removeprefix("./").lstrip("/")
    if path.endswith(("/", "/*", "**")) or path in ("", "*"):
        path = path.rstrip("*") + "example.js"
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    return re.sub(r"\[(\w)[^]]*\]", r"\1", path).replace("*", "example").replace("?", "x")
