"""Applying the approved rules to a tool call."""

from refl.adapters.hook.call import HookCall
from refl.enforce.in_force import in_force
from refl.text import count, one_line, visible

_LONGEST_PROBLEM = 300  # characters


def problems(call: HookCall) -> str:
    """For the person, when an agent starts. Empty if every rule loads."""
    if not (found := in_force(call.layouts, call.user, call.folder).problems):
        return ""
    more = f" `refl doctor` lists {count(len(found) - 1, 'more problem')}." if found[1:] else ""
    return f"refl: {visible(one_line(found[0], _LONGEST_PROBLEM))}{more}"
