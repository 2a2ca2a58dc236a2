"""A ban on piping what certain commands print, as in "pipe test output to tail"."""

import re
from collections.abc import Sequence

from refl.enforce.wording import commands
from refl.enforce.wording.english import items_in, without_articles
from refl.enforce.wording.things import Thing

_PIPES = re.compile(
    r"(?i)pip(?:e|ing) (?:(?:the )?output (?:of|from) )?(.+?)(?:'s)?(?: output| results| runs)?"
    r" (?:to|into|through) (.+)"
)


def piped(words: Sequence[str]) -> Thing | None:
    found = _PIPES.fullmatch(" ".join(words))
    if not found:
        return None
    sources = [_sources(without_articles(each)) for each in items_in(found[1].split())]
    readers = [commands.typed(each) or [] for each in items_in(found[2].split())]
    if not all(sources) or not all(len(each) == 1 for each in readers):
        return None
    reader = "|".join(each[0] for each in readers)
    return Thing("command", tuple(f"{one} | {reader}" for each in sources for one in each))


def _sources(name: list[str]) -> tuple[str, ...]:
    kind = commands.operation(["run", *name])
    typed = commands.typed(name)
    return kind.patterns if kind else (commands.pattern(typed),) if typed else ()
