"""The ways in which English demands and prefers."""

import re

from refl.enforce.rule import Action
from refl.enforce.wording.forbidding import NOT_WITHOUT, SEE_TO_IT, WE

_MUST = r"(?:must|should|ha(?:s|ve) to|needs? to)(?: always)?"
_ALWAYS = (
    rf"(?:always|only|{_MUST}|{NOT_WITHOUT}|{SEE_TO_IT}(?: to)?|(?:i|the user) (?:wants?"
    rf"|told|asked) you to"
    r"|you (?:forgot|keep forgetting) to)"
)
_ORDERS = r"(?:uses?|run|execute|call|invoke|pass|stick|go with|go through|reach for|import)\b.*"

# A pattern, the phrase that it gives, how a breach is met, and how firmly it is put.
_FRAMES: list[tuple[str, str, Action, int]] = [
    (
        r"(?:(?:i|we|the user)(?:'d| would)? )?(?:always )?(?:prefers?|favou?r|rather)"
        r"(?: to)? (?:us(?:e|ing) )?(.+)",
        r"prefer \1",
        "ask",
        0,
    ),
    (r"(?:try to|generally|usually|ideally) (.+)", r"\1", "warn", 0),
    (rf"(?:{WE} )?(?:{_ALWAYS} ?){{1,3}}(?<= )(.+)", r"\1", "deny", 2),
    (rf"(.+?) {_MUST} (?:pass|succeed|be run|run|be green|be clean)\b(.*)", r"run \1\2", "deny", 2),
    (rf"(?:all )?(?:new |the )?code {_MUST} (?:only )?use (.+)", r"use \1", "deny", 2),
    (rf"(?:all )?(.+?) {_MUST} (?:only )?use (.+)", r"use \2 regarding \1", "deny", 2),
    (r"(?:i|the user) wants? (.+?) (?:to be )?run (before .+)", r"run \1 \2", "deny", 2),
    (rf"(.+?) {_MUST} be preceded by (.+)", r"run \2 before \1", "deny", 2),
    (rf"(.+?) {_MUST} be (\S+(?: off)?)(.*)", r"\2 \1\3", "deny", 2),
    (r"(\S+) (?:needs?|requires?) [\w -]+? ((?:namely|with) .+)", r"make \1 \2", "deny", 2),
    (r"(?:use )?(\S+) (?:only|exclusively)", r"use \1", "deny", 2),
    (rf"({_ORDERS})", r"\1", "deny", 1),
    (rf"{WE} ({_ORDERS})", r"\1", "deny", 0),  # it may be a mere fact
]
_CHOICE = re.compile(r"(?i)((?:prefer|use) .+?) over (.+)|(prefer \S+) to (?!\w+ \w)(.+)")


def demanded(clause: str) -> tuple[str, Action, int] | None:
    for pattern, template, action, firmness in _FRAMES:
        if found := re.fullmatch(pattern, clause, re.I):
            return found.expand(template), action, firmness
    return None


def choice_in(demand: str) -> tuple[str, str | None]:
    """What is chosen in "prefer A over B", and what is not."""
    found = _CHOICE.fullmatch(demand)
    return (found[1] or found[3], found[2] or found[4]) if found else (demand, None)
