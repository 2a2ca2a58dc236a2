"""Whether a command that worked is the one that failed, asked for in a better way."""

import re
import shlex
from difflib import get_close_matches

from refl.learn.detector.vocabulary import any_of
from refl.learn.signals import shell

# Words that only say how a job is started. One may stand in for another.
_RUNNER = re.compile(
    any_of(
        r"""npm npx pnpm yarn bunx? node python[\d.]* py pip[\d.x]* uvx? poetry pipenv pdm hatch
        conda bundle mise make just (?:\./)?(?:gradle|mvn)w? (?:ba|z)?sh sudo env time run exec
        \S*venv/bin/(?:python|pip)[\d.]*"""
    )
)
_OPERATOR = re.compile(r"[|&;]+")
_ASSIGNMENT = re.compile(r"\w+=.*")
# These change what is shown, or leave out the part that failed.
_DODGES = re.compile(
    r"-[hqv]+|--(?:help|version|verbose|quiet|silent|debug|dry-run|list)"
    r"|--(?:skip|ignore|exclude|deselect)[\w-]*(?:=.*)?"
)
_NO_SUCH_RUNNER = re.compile(r"(?i)missing script|no rule to make|command not found|no task")


def is_retry(failed: str, worked: str, error: str) -> bool:
    before, after = _words(failed), _words(worked)
    gone, new = [w for w in before if w not in after], [w for w in after if w not in before]
    if not (before and after) or not (gone or new) or any(map(_DODGES.fullmatch, new)):
        return False
    if sum(map(_is_operator, after)) > sum(map(_is_operator, before)) + _feeds_input(after):
        return False  # its status may be that of another command
    if shell.is_install(worked) != shell.is_install(failed):
        return False
    if gone == ["-".join(new)]:  # a program that became a subcommand, as docker-compose did
        return True
    if any(map(_names_the_job, gone)):
        return bool(_NO_SUCH_RUNNER.search(error)) and all(map(shell.runs_tests, (failed, worked)))
    options = [word for word in gone if word.startswith("-")]
    if any(word.lstrip("-").partition("=")[0] not in error for word in options if word != "-m"):
        return False
    is_a_typo = any(get_close_matches(word, new, cutoff=0.85) for word in options)
    return not is_a_typo and not _has_another_target(after, new)


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars="|&;")
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # a quotation is left open
        return []


def _is_operator(word: str) -> bool:
    return bool(_OPERATOR.fullmatch(word))


def _feeds_input(words: list[str]) -> bool:
    return words[0] in ("echo", "printf", "yes") and "|" in words


def _names_the_job(word: str) -> bool:
    return not (word.startswith("-") or _RUNNER.fullmatch(word) or _ASSIGNMENT.fullmatch(word))


def _has_another_target(words: list[str], new: list[str]) -> bool:
    """Whether a program or an operand was added. What follows a new option is its value."""
    for word in words[words.index("|") + 1 if _feeds_input(words) else 0 :]:
        if word in new and word.startswith("-") and word != "-m":
            return False
        if word in new and _names_the_job(word):
            return True
    return False
