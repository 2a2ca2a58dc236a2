"""The words that follow a forbidden thing. If any of them is not understood, there is no rule."""

import re
from collections.abc import Callable, Sequence

from refl.claims.words import GRAMMAR, stem
from refl.enforce.wording import code, commands, files
from refl.enforce.wording.consent import UNLESS_ASKED, WITHOUT_ASKING
from refl.enforce.wording.english import items_in, kind_of, without_articles, without_idle_words
from refl.enforce.wording.knowledge import look_up
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope

_BRANCHES = {
    "main",
    "master",
    "develop",
    "dev",
    "trunk",
    "production",
    "prod",
    "staging",
    "release",
}
_AROUND_A_BRANCH = ("the", "or", "and", "branch", "branches", "origin")
_DODGING = re.compile(
    r"(?i)(?:silence|suppress|bypass|skip|dodge|hide|quiet|shut up|paper over|work around|satisfy"
    r"|appease|fix|resolve|avoid|get (?:around|past|rid of))(?: [a-z-]+){1,4}"
    r"|(?:make|get)(?: [a-z-]+){1,4} (?:go away|pass|compile|happy|green|through)"
)
_NEW_LIMIT = "in|inside|under|outside|except|unless|without|this|that|these|now"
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


def _files(words: list[str]) -> Scope | None:
    if words[0].lower() in ("writing", "editing", "working", "of") and len(words) > 1:
        words = words[2:] if words[1] in ("in", "on") else words[1:]
    return files.files_named(words) if words else None


def _language(words: list[str]) -> Scope | None:
    found = _files(words)
    return found if found and found.endings else None


def _place(words: list[str]) -> Scope | None:
    """After "in", a quoted word is a folder, and some nouns have a usual one."""
    if found := _files(words):
        return found
    places: list[str] = []
    for item in items_in(words):
        if len(item) == 1 and is_quoted(item[0]) and plain(item[0]).isidentifier():
            places.append(f"{plain(item[0])}/")
        elif homes := look_up("files", "homes", item) or (_files(item) or Scope()).places:
            places += homes
        else:
            return None
    return Scope(places=tuple(places))


def _outside(words: list[str]) -> Scope | None:
    found = _place(words[1:] if words[0].lower() == "of" and words[1:] else words)
    if not found or found.exempt_files:
        return None
    return Scope(exempt_files=files.globs(found))


def _except(words: list[str]) -> Scope | None:
    while words[1:] and words[0].lower() in (
        "for",
        "in",
        "inside",
        "under",
        "from",
        "than",
        "with",
    ):
        words = words[1:]
    names = list(map(_command_or_code, items_in(words)))
    if all(names):
        return Scope(exempt=tuple(names))
    if words[0].lower() in ("reading", "viewing") and len(words) <= 2:
        return Scope()
    return _outside(words)


def _command_or_code(words: list[str]) -> str:
    text = plain(" ".join(words))
    if len(words) == 1 and (commands.is_option(text) or code.is_code(text)) and "/" not in text:
        return "" if files.files_named(words) else text
    return " ".join(commands.typed(words) or ())


def _branches(words: list[str]) -> Scope | None:
    named = [word for word in words if word.lower() not in _AROUND_A_BRANCH]
    names = [name for word in named for name in plain(word).removeprefix("origin/").split("/")]
    if names and _BRANCHES.issuperset(map(str.lower, names)):
        return Scope(branches=tuple(map(str.lower, names)))
    is_called_one = named and words[-1].lower().startswith("branch") and all(map(is_quoted, named))
    return Scope(branches=tuple(map(plain, named))) if is_called_one else None


def _options(words: list[str]) -> Scope | None:
    named = without_articles(words[:-1] if words[-1].lower() in ("flag", "option") else words)
    return (
        Scope(options=tuple(map(plain, named)))
        if named and all(map(commands.is_option, named))
        else None
    )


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
    return (
        Scope(purpose=("use",))
        if len(name) == 1 and code.dialects_of(name[0].partition(".")[0])
        else None
    )


def _needs(words: list[str]) -> Scope:
    return Scope(needs=(" ".join(words),))


def _has_run(words: list[str]) -> Scope | None:
    text = " ".join(words)
    return (
        _needs(words)
        if re.search(r"(?i)\b(?:run|ran|pass(?:es|ed)?|green|clean)\b", text)
        else None
    )


def _stems(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(stem(word) for word in map(str.lower, words) if word not in GRAMMAR)


_READERS: dict[str, tuple[Callable[[list[str]], Scope | None], ...]] = {
    **dict.fromkeys(
        ("in", "inside", "within", "under", "throughout", "across"), (_place, _during, _package)
    ),
    "regarding": (_place, _during, _purpose),
    "from": (_place,),
    **dict.fromkeys(("to", "into", "onto"), (_branches, _files, _during, _motive, _purpose)),
    "on": (_branches, _during),
    "for": (_language, _during, _purpose, _files),
    **dict.fromkeys(("when", "whenever", "while"), (_during, _files, _purpose)),
    **dict.fromkeys(("with", "using"), (_options, _during, _package)),
    "outside": (_outside,),
    **dict.fromkeys(("except", "excluding", "other", "apart", "besides"), (_except,)),
    **dict.fromkeys(("without", "before"), (_needs,)),
    **dict.fromkeys(("until", "unless"), (_has_run,)),
}
