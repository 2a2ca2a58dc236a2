"""The words that follow a forbidden thing. If any of them is not understood, there is no rule."""

import re
from collections.abc import Callable, Sequence

from refl.claims.words import GRAMMAR, stem
from refl.enforce.wording import code, commands, places
from refl.enforce.wording.consent import UNLESS_ASKED, WITHOUT_ASKING
from refl.enforce.wording.english import items_in, kind_of, without_articles, without_idle_words
from refl.enforce.wording.knowledge import listed, look_up
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope

_AROUND_A_BRANCH = ("the", "or", "and", "branch", "branches", "origin")
_AFTER_EXCEPT = ("for", "in", "inside", "under", "from", "than", "with")
_DODGING = re.compile(
    r"(?i)(?:silence|suppress|bypass|skip|dodge|hide|quiet|shut up|paper over|work around|satisfy"
    r"|appease|discard|disable|ignore|fix|resolve|avoid|get (?:around|past|rid of))"
    r"(?: [a-z-]+){1,4}|(?:litter|clutter|pollut|swallow|silenc|suppress)\w*(?: [a-z-]+){1,4}"
    r"|(?:make|get)(?: [a-z-]+){1,4} (?:go away|pass|compile|happy|green|through)"
)
_NEW_LIMIT = "in|inside|under|outside|except|unless|without|this|that|these|now|other|some|such"
_MOST_WORDS = 30


def scope_of(text: str) -> Scope | None:
    text = without_idle_words(text)
    if asking := WITHOUT_ASKING.search(text) or UNLESS_ASKED.search(text):
        before = scope_of(text[: asking.start()])
        return before and before._replace(asks=asking.re is WITHOUT_ASKING)
    words = text.split()
    if len(words) > _MOST_WORDS:
        return None
    scope = Scope()
    while words:
        for length in range(len(words), 0, -1):
            if found := _limit(words[:length]):
                if scope.places and found.places:
                    if not (inner := places.inner(scope.places, found.places)):
                        return None
                    scope, found = scope._replace(places=()), found._replace(places=inner)
                scope, words = scope.joined(found), words[length:]
                break
        else:
            return None
    return scope


def _limit(words: list[str]) -> Scope | None:
    if all(map(commands.is_option, words)):
        return Scope(options=tuple(map(plain, words)))
    for reader in _READERS.get(words[0].lower(), ()) if len(words) > 1 else ():
        if found := reader(words[1:]):
            return found
    return None


def _except(words: list[str]) -> Scope | None:
    while words[1:] and words[0].lower() in _AFTER_EXCEPT:
        words = words[1:]
    names = list(map(_command_or_code, items_in(words)))
    if all(names):
        return Scope(exempt=tuple(names))
    if words[0].lower() in ("reading", "viewing") and len(words) <= 2:
        return Scope()
    return places.outside(words)


def _command_or_code(words: list[str]) -> str:
    text = plain(" ".join(words))
    if len(words) == 1 and (commands.is_option(text) or code.is_code(text)) and "/" not in text:
        return text
    return " ".join(commands.typed(words) or ())


def _branches(words: list[str]) -> Scope | None:
    named = [word for word in words if word.lower() not in _AROUND_A_BRANCH]
    if [word.lower() for word in named] == ["default"]:
        return Scope(branches=("main", "master"))
    names = [name for word in named for name in plain(word).removeprefix("origin/").split("/")]
    if names and listed("programs", "branches").issuperset(map(str.lower, names)):
        return Scope(branches=tuple(map(str.lower, names)))
    is_called_one = named and words[-1].lower().startswith("branch") and all(map(is_quoted, named))
    return Scope(branches=tuple(map(plain, named))) if is_called_one else None


def _options(words: list[str]) -> Scope | None:
    named, _ = kind_of(without_articles(words))
    return Scope(options=tuple(map(plain, named))) if all(map(commands.is_option, named)) else None


def _during(words: list[str]) -> Scope | None:
    items = list(map(commands.named, items_in(words)))
    if not all(items):
        return None
    return Scope(during=tuple(pattern for item in items for pattern in item), purpose=_stems(words))


def _purpose(words: list[str]) -> Scope | None:
    """Whether it narrows the rule depends on the thing, which is not known here."""
    stems = _stems(words)
    is_plain = all(re.fullmatch(rf"(?i)(?!(?:{_NEW_LIMIT})$)[a-z-]+", word) for word in words)
    return Scope(purpose=stems) if stems and is_plain and len(words) <= 6 else None


def _motive(words: list[str]) -> Scope | None:
    """A phrase like "to silence the checker" says why someone would, and narrows nothing."""
    return Scope(is_a_dodge=True) if _DODGING.fullmatch(" ".join(words)) else None


def _package(words: list[str]) -> Scope | None:
    """As in "`shell=True` with subprocess", where the code belongs to that package anyway."""
    name, _ = kind_of(without_articles(words))
    is_one = len(name) == 1 and code.dialects_of(name[0].partition(".")[0])
    return Scope(purpose=("use",)) if is_one else None


def _needs(words: list[str]) -> Scope | None:
    """To commit "without tests" is to have written none, and not to have run none."""
    is_a_noun = look_up("operations", "checks", words) and not words[0].endswith("ing")
    return None if is_a_noun else Scope(needs=(" ".join(words),))


def _has_run(words: list[str]) -> Scope | None:
    is_a_check = re.search(
        r"(?i)\b(?:run|running|ran|pass(?:es|ed)?|succeed(?:s|ed)?|green|clean)\b", " ".join(words)
    )
    return _needs(words) if is_a_check else None


def _stems(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(stem(word) for word in map(str.lower, words) if word not in GRAMMAR)


_READERS: dict[str, tuple[Callable[[list[str]], Scope | None], ...]] = {
    **dict.fromkeys(
        ("in", "inside", "within", "under", "throughout", "across"),
        (places.inside, _during, _package),
    ),
    "regarding": (places.inside, _during, _purpose),
    "from": (places.inside,),
    **dict.fromkeys(
        ("to", "into", "onto"), (_branches, places.named, _during, _package, _motive, _purpose)
    ),
    "on": (_branches, _during),
    "for": (places.language, _during, _purpose, places.named),
    **dict.fromkeys(("when", "whenever", "while"), (_during, places.named, _purpose)),
    **dict.fromkeys(("with", "using"), (_options, _during, _package)),
    "outside": (places.outside,),
    **dict.fromkeys(("except", "excluding", "other", "apart", "besides"), (_except,)),
    **dict.fromkeys(("without", "before"), (_needs,)),
    **dict.fromkeys(("until", "unless"), (_has_run,)),
}
