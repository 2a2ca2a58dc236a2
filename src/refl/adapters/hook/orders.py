"""Rules about order, with no command kept: a session only notes which of their patterns it met."""

from collections.abc import Iterable

from refl.adapters.hook.progress import Progress
from refl.enforce.calls import ToolCall
from refl.enforce.matching import breach
from refl.enforce.patterns import choices_in
from refl.enforce.rule import Rule

_NEXT = "whatever-comes-next"


def satisfied_by(tool: ToolCall, patterns: Iterable[str]) -> list[str]:
    """Those that a command line runs, and does not outdate by an edit further on."""
    then = tool._replace(command=f"{tool.command}\n{_NEXT}", ran=())
    orders = (Rule("order", commands=(_NEXT,), first=(each,)) for each in sorted(patterns))
    return [order.first[0] for order in orders if not breach(order, then)]


def ran_for(rule: Rule, progress: Progress) -> tuple[str, ...]:
    """For each pattern that the session has met, a command that stands for the real one."""
    if not (met := list(filter(progress.has_run, rule.first))):
        return ()
    from refl.enforce.examples import with_examples

    firsts = (choices_in(step)[0] for step in met)
    examples = (with_examples(Rule("command", commands=(each,))).stops for each in firsts)
    return tuple(each.command for each in examples if each and each.command)
