"""What "it" means in a ban."""

import re

from refl.enforce.wording import code, files
from refl.enforce.wording.english import PRONOUNS, verb_of, without_idle_words
from refl.enforce.wording.knowledge import listed
from refl.enforce.wording.sentences import is_quoted, plain

_SUBJECT = re.compile(r"(?i)(.+?) (?:is|are|gets?|comes?|holds?|contains?|has|have|belongs?) ")
_REJECTED = re.compile(
    r"(?i)(?:(?:i|we) (?:really )?(?:hate|dislike|don'?t like|dropped|removed|banned)|replace"
    r"|regenerate|i (?:maintain|manage|own)"
    r"|we(?:'re| are|'ve| have)? (?:mov|migrat|switch)\w+ (?:away from|off(?: of)?)"
    r"|(?:why )+did you \w+|you (?:just )?\w+ed) (?:the )?(\S+)(?: again| myself| with .+| by .+"
    r"| last \w+)?"
)
_ACTS = re.compile(r"(\S+) (?:[a-z]+s|will|would|can|doesn't|isn't) ")
_HOOKS = re.compile(r"(?i)\b(?:git|pre-commit|pre-push|commit) hooks?$")
_IT = re.compile(
    r"(?i)(?<= )(?:it|them|(?:that|those|these|this|the) (?:files?|folder|directory)"
    r"|(?<=in )there|(?<=anything )there|(?<=files )there)(?= |$)(?! (?:in|under|inside) (?!new ))"
)


def subject_of(clause: str) -> str | None:
    """What a clause tells of, complains of, or only names. Never a tool that it recommends."""
    if (found := _REJECTED.fullmatch(clause) or _ACTS.match(clause)) and _is_a_name(found[1]):
        return found[1]
    if found := _HOOKS.search(clause):
        return found[0]
    if found := _SUBJECT.match(clause):
        return None if re.fullmatch(PRONOUNS, found[1], re.I) else found[1]
    is_a_path = " " not in clause and not plain(clause).isalpha() and files.files_named([clause])
    return clause if is_a_path else None


def _is_a_name(word: str) -> bool:
    is_known = code.dialects_of(word) or word in listed("programs", "names")
    return is_quoted(word) or bool(is_known) or files.is_a_file_name(word) or "/" in word


def resolved(ban: str, subject: str | None) -> str:
    """A bare "do not edit" is about the subject too."""
    if not subject:
        return ban
    verb, rest = verb_of(without_idle_words(ban).split())
    if "edit" in verb and not rest:
        return f"edit {subject}"
    return _IT.sub(lambda _: subject, ban)
