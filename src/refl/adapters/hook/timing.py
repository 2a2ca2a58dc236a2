"""When a lesson is best given: at an agent's start, or when something is sure to bring it."""

import os
import re
from datetime import date
from pathlib import Path

from refl.adapters.hook.triggers import paths_in
from refl.claims.language import is_english
from refl.learn.detector.kinds import entry_for
from refl.recall.table import Indexed

# All that may stand before a path that says where a lesson holds. "Put notes in NEWS.md" sends
# the agent to a file that it would not touch by itself, and so cannot wait.
_SCOPE = re.compile(
    r"(?i)(?:(?:when(?:ever)?|if|before|after|while):? (?:you )?"
    r"(?:edit|chang|touch|modif|work|read)\w* "
    r"|(?:never|don'?t|do not) (?:ever |hand-)?(?:edit|change|touch|modify) )?"
    r"(?:(?:all|any|the) )?(?:(?:files?|code|anything|everything) )?"
    r"(?:(?:in|inside|under|on|for) )?(?:the )?[`*]*"
)
_OF_A_GLOB = re.compile(r"(?i)[^.]*\b(?:in|inside|under|for) `?")


def is_about_certain_files(text: str, top: Path) -> bool:
    """Then it comes when they are read. A name that is no file in the project may be anything."""
    for path, start in paths_in(text):
        before, is_glob = text[:start].removesuffix("./").removesuffix("@"), "*" in path
        if _SCOPE.fullmatch(before) or (is_glob and _OF_A_GLOB.fullmatch(before)):
            return is_glob or os.path.exists(top / path)
    return False


def is_an_order(entry: Indexed, text: str) -> bool:
    """As opposed to a fact, which a prompt on its subject will find. In doubt it is an order."""
    if entry.section == "rules" or entry.importance > 3 or not is_english(text):
        return True
    return entry_for(text, date.today(), corrects=False).type != "fact"
