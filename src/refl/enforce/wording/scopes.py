"""The words that follow a forbidden thing. If any of them is not understood, there is no rule."""

import re
from collections.abc import Callable, Sequence

from refl.claims.words import GRAMMAR, stem
from refl.enforce.wording import code, commands, files
from refl.enforce.wording.english import kind_of, without_articles, without_idle_words
from refl.enforce.wording.knowledge import look_up
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope

_PERSON = r"(?:i|we|the user|user|a human|the maintainer)(?:'ve| have| has)?"
_SAYS = (
    r"(?:ask|tell|told|say|said|request|approve|confirm|instruct|permit|allow|authori[sz]e|give)\w*"
)
_CLEARLY = r"(?:(?:explicitly|specifically|expressly|clearly|first) )?"
_REST = r"(?: (?:you|to|for|it|so|one|that|do|otherwise|explicitly|first|by|me|the|user|an?|ok|go-ahead|permission|commit|push))*"
_CONSENT = r"(?:approval|permission|confirmation|consent|ok|okay|go-ahead|sign-?off|say-so|instruction|request)s?"
# The hook hands a call to the person whose prompt asks for it, so this needs no trace in a rule.
_UNLESS_ASKED = re.compile(
    rf"(?i)(?:(?:unless|until|before|except (?:when|if)) (?:{_PERSON} (?:\w+ed (?:\w+ ){{0,2}}and )?|you(?:'re| are|'ve been| have been) |it(?:'s| is) )?|without (?:being|me) )"
    rf"{_CLEARLY}{_SAYS}{_REST}$"
)
_WITHOUT_ASKING = re.compile(
    rf"(?i)without (?:first )?(?:(?:asking|checking|confirming|telling)(?: with)?(?: me| us| the user)?(?: for {_CONSENT})?"
    rf"|(?:getting )?(?:my |our |an? |the user's |user )?(?:explicit |prior )?{_CONSENT}(?: from (?:me|the user))?)(?: first)?$"
)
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
_DODGING = re.compile(
    r"(?i)(?:silence|suppress|bypass|skip|dodge|hide|quiet|shut up|paper over|get (?:around|past|rid of)"
    r"|work around|satisfy|appease|fix|resolve|avoid)(?: [a-z-]+){1,4}|(?:make|get)(?: [a-z-]+){1,4} (?:go away|pass|compile|happy|green|through)"
)
_MOST_WORDS = 30


def scope_of(text: str) -> Scope | None:
    text = without_idle_words(text)
    if asking := _WITHOUT_ASKING.search(text) or _UNLESS_ASKED.search(text):
        before = scope_of(text[: asking.start()])
        return before and before._replace(asks=asking.re is _WITHOUT_ASKING)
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


def command_named(words: Sequence[str]) -> tuple[str, ...]:
    """As in "you push", "each commit" or "running `terraform apply`"."""
    text = re.sub(
        r"(?i)^(?:(?:you|we|i|running|run|doing|do|using|calling|making|any|every|each|an?|the) )+",
        "",
        " ".join(words),
    )
    if not text:
        return ()
    if found := commands.operation(text.split()) if not is_quoted(text) else None:
        return found.patterns
    command = commands.typed(text.split(), is_run=words[0].lower().startswith("run"))
    return (commands.pattern(command),) if command else ()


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


def _place(words: list[str]) -> Scope | None:
    """After "in", a quoted word is a folder, and some nouns have a usual one."""
    if len(words) == 1 and is_quoted(words[0]) and plain(words[0]).isidentifier():
        return _files(words) or Scope(places=(f"{plain(words[0])}/",))
    if found := _files(words):
        return found
    homes = [
        look_up("files", "homes", each.split()) or getattr(_files(each.split()), "places", ())
        for each in re.split(r"(?i) (?:and|or) ", " ".join(words))
    ]
    return Scope(places=tuple(glob for each in homes for glob in each)) if all(homes) else None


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
    items = [each.split() for each in re.split(r"(?i) (?:and|or) ", " ".join(words))]
    typed = [
        [plain(i[0])] if len(i) == 1 and commands.is_option(i[0]) else commands.typed(i)
        for i in items
    ]
    if all(typed):
        return Scope(exempt=tuple(" ".join(each) for each in typed if each))
    if words[0].lower() in ("reading", "viewing") and len(words) <= 2:
        return Scope()
    return _outside(words)


def _branches(words: list[str]) -> Scope | None:
    named = [
        w for w in words if w.lower() not in ("the", "or", "and", "branch", "branches", "origin")
    ]
    is_called_one = words[-1].lower().startswith("branch")
    names = [name.removeprefix("origin/") for word in named for name in [plain(word)]]
    names = [
        part
        for name in names
        for part in (name.split("/") if name in ("main/master", "master/main") else [name])
    ]
    if names and all(name.lower() in _BRANCHES for name in names):
        return Scope(branches=tuple(name.lower() for name in names))
    return (
        Scope(branches=tuple(names))
        if names and is_called_one and all(map(is_quoted, named))
        else None
    )


def _options(words: list[str]) -> Scope | None:
    named = without_articles(words[:-1] if words[-1].lower() in ("flag", "option") else words)
    return (
        Scope(options=tuple(map(plain, named)))
        if named and all(map(commands.is_option, named))
        else None
    )


def _during(words: list[str]) -> Scope | None:
    items = [command_named(each.split()) for each in re.split(r"(?i) (?:and|or) ", " ".join(words))]
    if not all(items):
        return None
    return Scope(during=tuple(pattern for item in items for pattern in item), purpose=_stems(words))


def _purpose(words: list[str]) -> Scope | None:
    """Whether it narrows the rule depends on the thing, which is not known here."""
    stems = _stems(words)
    is_plain = all(re.fullmatch(r"[A-Za-z-]+", word) for word in words)
    return Scope(purpose=stems) if stems and is_plain and len(words) <= 6 else None


def _motive(words: list[str]) -> Scope | None:
    """ "To silence the checker" says why someone would, and does not narrow what is forbidden."""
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
    "from": (_place,),
    **dict.fromkeys(("to", "into", "onto"), (_branches, _files, _during, _motive, _purpose)),
    "on": (_branches, _during),
    "for": (_during, _purpose, _files),
    **dict.fromkeys(("when", "whenever", "while"), (_during, _files, _purpose)),
    **dict.fromkeys(("with", "using"), (_options, _during, _package)),
    "outside": (_outside,),
    **dict.fromkeys(("except", "excluding", "other", "apart", "besides"), (_except,)),
    **dict.fromkeys(("without", "before"), (_needs,)),
    **dict.fromkeys(("until", "unless"), (_has_run,)),
}
