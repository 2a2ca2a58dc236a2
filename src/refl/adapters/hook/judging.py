"""What becomes of a call that may break rules, and who decides."""

from collections.abc import Iterator

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.orders import ran_for
from refl.adapters.hook.progress import Progress
from refl.enforce.calls import Breach, ToolCall
from refl.enforce.in_force import Enforced
from refl.enforce.matching import breach, why_unchecked
from refl.hosts.hooks import Reply


def judged(call: HookCall, tool: ToolCall, rules: list[Enforced], progress: Progress) -> Reply:
    if not (broken := list(_breaches(call, tool, rules, progress))):
        return _unchecked(tool, rules)
    from refl.adapters.hook.verdicts import reply_to

    return reply_to(call, broken, progress)


def _unchecked(tool: ToolCall, rules: list[Enforced]) -> Reply:
    """A command that could not be read goes through, but not as if it had been found in order."""
    tool = tool._replace(ran=())
    missed = {each.id: (each, why) for each in rules if (why := why_unchecked(each.rule, tool))}
    if not missed:
        return Reply()
    from refl.adapters.hook.verdicts import reply_to_unchecked

    return reply_to_unchecked(list(missed.values()))


def _breaches(
    call: HookCall, tool: ToolCall, rules: list[Enforced], progress: Progress
) -> Iterator[tuple[Enforced, Breach]]:
    # Without a log nothing could ever satisfy an order, so none is asked for.
    knows_order = any(each.rule.first for each in rules) and progress.can_be_kept()
    for each in rules:
        try:
            found = breach(each.rule, tool._replace(ran=()) if knows_order else tool)
            if found and (ran := ran_for(each.rule, progress)):
                found = breach(each.rule, tool._replace(ran=ran))
        except Exception as error:  # the other rules still hold
            from refl.adapters.background import record_failure

            record_failure(each.layout, f"Applying the rule of {each.id}", error)
            continue
        if found:
            yield each, found
