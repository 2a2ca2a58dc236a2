"""The commands that a lesson wants run first."""

import re
from itertools import takewhile

from refl.enforce.wording import commands
from refl.enforce.wording.english import LIMITING, without_articles, without_idle_words
from refl.enforce.wording.knowledge import look_up, table
from refl.enforce.wording.sentences import is_quoted, plain, sealed

_RUNS = r"(?:re-?)?(?:run(?:ning)?|ran|execut(?:e|ing)|do(?:ing)?|call(?:ing)?|us(?:e|ing))"
_BEFORE_IT = re.compile(
    rf"(?i)^(?:(?:then|also|first|always|you|you've|we|have|has|having|make sure|ensure"
    rf"|verify(?= that| the)|confirm|check(?= that| [^\0-~])|that|an?"
    rf"|clean|green|passing|successful|both|{_RUNS}) )+"
)
_AFTER_IT = re.compile(
    r"(?i)(?: (?:first|locally|once|successfully|cleanly|both|all|pass(?:es|ed|ing)?|succeeds?"
    r"|(?:has|have) (?:been )?(?:run|passed)|(?:is|are) (?:green|clean|passing)"
    r"|(?:on|for) (?:the|your) changes)){1,4}$"
)
MEANS = re.compile(r"(?i)^[a-z -]+? (?:with|via|using|namely|by running) ")
MOTIVE = re.compile(
    r"(?i) (?:in order )?to (?:verify|ensure|make sure|catch|confirm|avoid|prevent|keep|check) .+"
)
_IS_A_HOOK = re.compile(r"(?i)\bpre-(?:commit|push) (?:checks?|hooks?)\b")  # git runs it unasked


def steps_in(phrase: str) -> list[str]:
    """Patterns for "run A and B". A step that names no command, such as "fix them", is left out."""
    phrase = without_idle_words(MOTIVE.sub("", phrase))
    if re.search(r"(?i) or ", phrase):
        return []
    steps: list[str] = []
    for item in re.split(r"(?i),? (?:and then|and|then|followed by|plus|&&|\+) ", phrase):
        if _IS_A_HOOK.search(item):
            continue
        named = _AFTER_IT.sub("", MEANS.sub("", _BEFORE_IT.sub("", item)))
        words = without_articles(re.sub(r"(?i) (?:command|script|checks)$", "", named).split())
        if found := _commands(words):
            steps += found
        elif check := look_up("operations", "checks", words):
            steps.append(check)
        elif re.search(rf"(?i)\b(?:{LIMITING})\b", named):
            return []
    return steps


def _commands(words: list[str]) -> list[str]:
    is_one_line = len(words) == 1 and is_quoted(words[0])
    lines = [[sealed(each)] for each in plain(words[0]).split("&&")] if is_one_line else [words]
    if look_up("operations", "checks", words):
        return []
    typed = [commands.typed(line, is_run=True) for line in lines]
    found = [commands.pattern(_essence(each)) for each in typed if each]
    # These last as long as the shell does, and a rule forgets what ran before the last edit.
    sets_up_the_shell = any(
        each.split()[0] in ("source", "export", "cd", "nvm", "conda") for each in found
    )
    return found if all(typed) and not sets_up_the_shell else []


def _essence(command: list[str]) -> list[str]:
    """`uv run ruff check . -q` has been done by any `ruff check`."""
    for runner in map(str.split, table("programs")["runners"].split(",")):
        if command[: len(runner)] == runner and commands.typed(command[len(runner) :], is_run=True):
            command = command[len(runner) :]
    plain_words = list(takewhile(lambda word: word[0] not in "-." or word == command[0], command))
    rest = command[len(plain_words) :]
    says_what_is_done = "--dry-run" in rest or (not plain_words[1:] and any(map(str.isalpha, rest)))
    return command if says_what_is_done else plain_words
