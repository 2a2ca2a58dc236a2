"""What a lesson recommends in place of what it forbids. No rule may stop that."""

import re
from collections.abc import Iterator

from refl.enforce.examples import call_of, with_examples
from refl.enforce.matching import breach
from refl.enforce.rule import Example, Rule
from refl.enforce.wording import code, commands
from refl.enforce.wording.english import PRONOUNS, verb_of, without_idle_words
from refl.enforce.wording.knowledge import mentioned
from refl.enforce.wording.objects import Setting
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.statements import Statement

_LONGEST = 200  # characters of `instead`
_NAMES_A_LANGUAGE = re.compile(r"[A-Z]\w+|typescript|javascript|python|rust|golang|kotlin")


def setting_of(ban: Statement, statements: list[Statement]) -> Setting:
    advice = [each for each in statements if not each.forbids]
    recommended = tuple(name for each in advice for name in _names(each.phrase.split()))
    words = [word for each in statements for word in each.phrase.split()[1:]]
    languages = mentioned("files", "languages", list(filter(_NAMES_A_LANGUAGE.fullmatch, words)))
    endings = tuple(ending for each in languages for ending in each)
    instead = ban.chosen or next((each.phrase for each in _answers(ban, statements)), "")
    return Setting(recommended, endings, instead_of(instead))


def instead_of(advice: str) -> str:
    """What an agent that was stopped is told: the thing to use, or else the whole advice."""
    phrase = re.sub(r"(?i) instead\b", "", without_idle_words(advice))
    verb, rest = verb_of(phrase.split())
    if verb & {"use", "run"} and rest:
        means = (
            re.sub(r"(?i)^[a-z ]+ with ", "", " ".join(rest)) if "run" in verb else " ".join(rest)
        )
        phrase = re.sub(r"(?i) (?:for|to|when) .+", "", means)
    text = plain(phrase)
    is_usable = len(text) <= _LONGEST and not re.match(rf"(?i)(?:{PRONOUNS})\b", text)
    return text.replace(" namely ", ", such as ") if is_usable else ""


def sparing(rule: Rule, setting: Setting) -> Iterator[Rule]:
    """The rule, with an exception for each recommended thing that it would stop."""
    for name in setting.recommended:
        call = Example(file=name) if rule.kind == "path" else Example(name)
        if rule.kind in ("command", "path") and _stops(rule, call):
            rule = rule._replace(unless=(*rule.unless, name))
        elif rule.kind == "content":
            # `now(tz)` is recommended, so only `now()` is meant.
            texts = (f"{t})" if t.endswith("(") and name.startswith(t) else t for t in rule.text)
            rule = rule._replace(text=tuple(texts))
            example = with_examples(rule).stops
            if not example or _stops(rule, example._replace(adds=name)):
                return
    yield rule


def _stops(rule: Rule, example: Example) -> bool:
    return breach(rule, call_of(example)) is not None


def _answers(ban: Statement, statements: list[Statement]) -> Iterator[Statement]:
    """The advice just after a ban, and then that just before it."""
    place = next(place for place, each in enumerate(statements) if each is ban)
    after, before = statements[place + 1 : place + 2], statements[max(place - 1, 0) : place]
    for each in after + before:
        if each.forbids or re.search(r"(?i)\bbefore\b", " ".join([each.phrase, *each.limits])):
            continue
        verb, _ = verb_of(each.phrase.split())
        goes_on = each in after and each.sentence == ban.sentence and verb
        if verb & {"use", "run", "edit"} or "instead" in each.phrase or goes_on:
            yield each


def _names(words: list[str]) -> Iterator[str]:
    """The commands, paths and code in a phrase."""
    place = 0
    while place < len(words):
        word, length = words[place], 1
        if place == 1 and words[0].lower() in _NO_ADVICE:
            pass
        elif is_quoted(word) or not word.isalpha():
            yield plain(word)
        elif code.dialects_of(word):
            yield word
        if commands.is_program(word) and (place == 0 or words[place - 1].lower() in _BEFORE_ONE):
            ends = range(min(len(words), place + 8), place, -1)
            typed = next(filter(None, (commands.typed(words[place:end]) for end in ends)), [word])
            length = len(typed)
            yield " ".join(typed)
        place += length


_NO_ADVICE = ("replace", "remove", "regenerate")  # what follows is not recommended
_BEFORE_ONE = {"use", "uses", "run", "prefer", "with", "via", "through", "using", "or", "and", "to"}
