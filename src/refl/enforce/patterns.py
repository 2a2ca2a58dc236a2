"""A command pattern: a program, with the words and options that a call must have."""

import re
from functools import lru_cache
from typing import NamedTuple

from refl.enforce.shell import programs

Word = tuple[str, ...]  # its alternatives

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")

# A command can have these without saying so: `npm i -g` has `install` and `--global`.
_RESPELLED = {
    "run",
    *(
        word
        for aliases in programs.SUBCOMMANDS.values()
        for pair in aliases.items()
        for word in pair
    ),
    *(
        spelling
        for option in " ".join(programs.OPTIONS.values()).split()
        if "/" in option
        for spelling in option.rstrip("=").split("/")
    ),
}


class Stage(NamedTuple):
    settings: tuple[str, ...]  # `HUSKY=0`, before the program
    programs: Word
    words: tuple[Word, ...]


@lru_cache(maxsize=4096)
def stages_of(pattern: str) -> tuple[Stage, ...]:
    """One stage, or several for a pipe."""
    groups: list[list[str]] = [[]]
    quoted = '"' in pattern or "'" in pattern
    for word in _WORD.findall(pattern) if quoted else pattern.split():
        if word == "|":
            groups.append([])
        else:
            groups[-1].append(word)
    return tuple(map(_stage, groups))


def choices_in(step: str) -> list[str]:
    """The patterns in an item of `first`, of which any one will do."""
    return step.split(" or ")


def _stage(words: list[str]) -> Stage:
    start = next((i for i, word in enumerate(words) if "=" not in word), len(words))
    program, *rest = [_alternatives(word) for word in words[start:]] or [("*",)]
    return Stage(tuple(words[:start]), program, tuple(rest))


def _alternatives(word: str) -> Word:
    if '"' in word or "'" in word:
        return (re.sub(r""""([^"]*)"|'([^']*)'""", r"\1\2", word),)
    return tuple(word.split("|"))


def may_match(pattern: str, text: str) -> bool:
    """From plain text, so that `git status` is not parsed for a rule about `git push`."""
    for word in pattern.split() if "'" not in pattern and '"' not in pattern else ():
        plain = word.removeprefix("--")
        is_literal = plain.replace("-", "").isalnum() and not plain.startswith("-")
        if is_literal and word not in _RESPELLED and plain not in text:
            return False
    return any(clue in text for clue in pattern_clues(pattern))


def pattern_clues(pattern: str) -> tuple[str, ...]:
    """Plain strings, one of which is in every command line that matches."""
    best: tuple[str, ...] = ("",)
    for stage in stages_of(pattern):
        names = tuple(name.rpartition("/")[2].removesuffix(".exe") for name in stage.programs)
        for word in (names, *((setting,) for setting in stage.settings)):
            found = tuple(max(one.split("*"), key=len) for one in word)
            if min(map(len, found)) > min(map(len, best)):
                best = found
    if best != ("",):
        return best
    if len(stages_of(pattern)) > 1:
        return ("|",)
    # With any program, its last plain word has to do.
    plain = [word for word in stages_of(pattern)[0].words if "-" not in (one[:1] for one in word)]
    return tuple(max(one.split("*"), key=len) for one in plain[-1]) if plain else best
