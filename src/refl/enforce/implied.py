"""What a prompt asks for without naming it."""

import re

from refl.enforce.patterns import Stage
from refl.enforce.requests import Clause

_OPENS_A_PR = r"(?:open|create|raise|submit|make|send|put up) (?:\S+ ){0,3}(?:prs?|pull requests?)"
_BRANCH = r"(?:origin/)?(?:main|master|develop|dev|branch|pr|pull request)"
_WORK = r"it|this|that|them|everything|changes?|updates?|fix(?:es)?|code|origin|remote|github"
_PUSHES = rf"(?:git )?push(?:$| (?!back )(?:\S+ ){{0,2}}(?:{_WORK}|{_BRANCH}))"
_MERGES = rf"(?:git )?merge(?:(?: it| this| that)?$| (?:\S+ ){{0,3}}{_BRANCH})"
# By git's subcommand: the requests that cannot be met without it.
_NEEDED_BY = {"commit": f"{_OPENS_A_PR}|{_PUSHES}|{_MERGES}", "push": _OPENS_A_PR}

_ASSENT = (
    r"y|yes|yeah|yep|yup|sure|ok|okay|go(?: ahead| on| for it)?|do (?:it|that|so)|proceed"
    r"|(?:continue|carry on)(?: (?:from )?where you (?:were|left off))?"
    r"|lgtm|(?:looks|sounds) good|approved"
)
_POLITE = r"please|pls|thanks|great|good|perfect|now|and|let's"
_LEAVES_IT_TO_THE_PERSON = (
    r"(?i)\b(?:unless|until|except|only (?:when|if|after|once))\b[^.;]{0,80}"
    r"\b(?:ask|tell|told|say|said|request|approv|confirm|instruct)"
    r"|\bwithout being (?:\w+ )?(?:asked|told)"
)


def is_needed_for(stage: Stage, clause: Clause) -> bool:
    """A push needs a commit, but no particular option of one."""
    if clause.forbids or stage.programs != ("git",) or stage.settings or len(stage.words) != 1:
        return False
    requests = (_NEEDED_BY[each] for each in stage.words[0] if each in _NEEDED_BY)
    return any(re.match(rf"(?:{each})(?!\S)", " ".join(clause.words)) for each in requests)


def may_be_consent(prompt: str, lesson: str) -> bool:
    """A bare "yes" may answer the agent's "shall I commit?", which the prompt does not show."""
    return is_bare_assent(prompt) and waits_to_be_asked(lesson)


def is_bare_assent(prompt: str) -> bool:
    if len(prompt) > 60:
        return False
    said = " ".join(re.findall(r"[\w'?]+", prompt.lower()))
    rest, assents = re.subn(rf"(?<!\S)(?:{_ASSENT})(?!\S)", "", said)
    return bool(assents) and not re.sub(rf"\b(?:{_POLITE})\b", "", rest).strip()


def waits_to_be_asked(lesson: str) -> bool:
    return bool(re.search(_LEAVES_IT_TO_THE_PERSON, lesson))


def implying_words(patterns: tuple[str, ...]) -> str:
    """A prompt that implies one of these commands has one of the words."""
    is_implied = any(re.fullmatch(r"git (?:\S+\|)?(?:commit|push)\S*", one) for one in patterns)
    return "pr prs pull push merge" if is_implied else ""
