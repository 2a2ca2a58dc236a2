"""Finding a decision of refl's in a command. This is a courtesy: a shell can always hide one."""

import re

from refl.enforce.shell.signs import unquoted

# Kept as text, since few commands name refl and compiling takes longer than the rest of the check.
_PROGRAM = r"(?<![\w-])refl(?:\.exe)?\Z"
_COMMAND = (
    r"(approve|reject|rollback|review|reopen|share|purge|connect|setup|verify\b"
    r"|keys(?= (?:add|revoke))|capture(?= (?:include|resume))|config(?= (?:set )?\w+ [^>]))"
)
_METHOD = r"\.(approve|approve_each|reject|rollback|purge)\("


def decision_in(command: str) -> str | None:
    """Its name. Each word is looked at once, so that a long command cannot stall the hook."""
    if "refl" not in (text := unquoted(command)):
        return None
    for part in re.split(r"[;&|\n]", text):
        if "refl" in part and (name := _command_in(part.split())):
            return name
    named = re.search(r"\brefl\b", text)
    method = named and re.search(_METHOD, text[named.end() :])
    return method[1] if method else None


def _command_in(words: list[str]) -> str | None:
    last = {word[:6]: at for at, word in enumerate(words) if word.startswith("--")}
    follows_refl = follows_store = False  # a store's path can be any number of words
    for at, word in enumerate(words):
        if (follows_refl or follows_store) and (
            match := re.match(_COMMAND, " ".join(words[at : at + 4]))
        ):
            only_lists = match[1] == "rollback" and last.get("--list", 0) > at
            only_checks = match[1] == "verify" and last.get("--sign", 0) < at
            if not only_lists and not only_checks:
                return match[1]
        follows_store = follows_store or (follows_refl and word.startswith("--store"))
        follows_refl = "refl" in word and bool(re.search(_PROGRAM, word))
    return None
