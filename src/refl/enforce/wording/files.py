"""Words that name files, as globs."""

import re
from collections.abc import Sequence
from functools import cache

from refl.claims.words import stem
from refl.enforce.wildcards import spelled_out
from refl.enforce.wording.english import items_in, without_articles
from refl.enforce.wording.knowledge import listed, look_up, parted, table
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope

_PATH = re.compile(r"(?!-|\.\.)(?:~/)?(?:[\w.*@/+-]|\{[\w,]+\})+")
_AROUND_A_NAME = re.compile(
    r"(?i)^(?:\w+ )?files? (?:(?:ending (?:in|with)|named|called) "
    r"|with (?:an?|the) (\S+) extension$)"
    r"| (?:located|stored|kept|living)(?= (?:in|under|inside) )"
)
_INSIDE = {"in", "inside", "under", "within", "below", "beneath", "of", "matching"}


def files_named(words: Sequence[str]) -> Scope | None:
    """As in "the Python files under `src/`", or "`dist/` or `build/`"."""
    words = _AROUND_A_NAME.sub(r"\1", " ".join(words)).split()
    lowered = [word.lower() for word in words]
    for place, word in enumerate(lowered[1:-1], 1):
        if word == "at" and _is(words[place - 1], "whole") and _is_whole(words[:place]):
            return files_named(words[place + 1 :])  # "the schema at `api/spec.yaml`"
        if word in _INSIDE:
            return _within(words[:place], words[place + 1 + (lowered[place + 1] == "of") :])
    found = Scope()
    for item in items_in(words):
        if not (named := _one(without_articles(item))):
            return None
        found = found.joined(named)
    # "Tests and Python files" are not the Python files among the tests.
    return None if found.places and found.endings and " or " in " ".join(lowered) else found


def globs(scope: Scope, endings: Sequence[str] = ()) -> tuple[str, ...]:
    """The files in a scope. In a few folders, only those with `endings`, unless it has its own."""
    endings = list(dict.fromkeys(scope.endings or endings))
    name = f"*.{{{','.join(endings)}}}" if endings[1:] else f"*.{''.join(endings)}"
    if not scope.places:
        return (name,) if endings else ()
    found: list[str] = []
    for place in scope.places:
        folder = re.sub(r"/\*\*(?:/\*)?$", "", place).rstrip("/")
        if endings and may_be_a_folder(place) and (scope.endings or len(scope.places) <= 3):
            anywhere = "**/" if "/" not in place.rstrip("/") else ""
            found.append(f"{anywhere}{folder}/**/{name}")
        else:
            found.append(place)
    return tuple(dict.fromkeys(found))


def endings_in(globs: Sequence[str]) -> tuple[str, ...]:
    """Those of the files that the globs cover, if each glob names its own."""
    names = [name for glob in globs for name in spelled_out(glob)]
    return (
        tuple(name.rpartition(".")[2] for name in names) if all(map(is_a_file_name, names)) else ()
    )


def may_be_a_folder(glob: str) -> bool:
    return bool(re.search(r"/(?:\*\*(?:/\*)?|[a-z_][\w-]*)?$", glob))


def is_anything(words: Sequence[str]) -> bool:
    return all(_is(word, "anything") or _is(word, "nouns") for word in words)


def is_a_file_name(word: str) -> bool:
    _, dot, ending = word.rpartition(".")
    return bool(dot) and ending in _endings()


def is_a_dotfile(word: str) -> bool:
    return bool(re.fullmatch(r"\.[a-z]{3,}(?:rc|ignore|config)|\.env\.?\*", word))


def _within(what: Sequence[str], where: Sequence[str]) -> Scope | None:
    is_a_name = len(where) == 1 and is_quoted(where[0]) and plain(where[0]).isidentifier()
    place = files_named(where) or (files_named([*where, "folder"]) if is_a_name else None)
    what = without_articles(what)
    if not place or is_anything(what) or _is(what[0], "describing"):
        return place
    kind = _one(what)
    if not kind and _is_all_of(what, place):
        return place
    if not kind or kind.endings or kind.exempt_files:
        return kind and kind.joined(place)
    if all(re.fullmatch(r"\*\.\w+", glob) for glob in kind.places):
        return place._replace(endings=endings_in(kind.places))
    # "The migrations in db/" says where they are. "Tests in src/" picks some of its files.
    is_a_kind = look_up("files", "kinds", what) or look_up("files", "kinds", what[:-1])
    is_where = is_a_kind and "tests/" not in kind.places
    return place if is_where else None


def _is_all_of(what: Sequence[str], place: Scope) -> bool:
    """As "the UI components" are of `components/ui/`, or "the client" is of `src/generated/`."""
    if not all(map(may_be_a_folder, place.places)) or not _is_whole(what):
        return False
    names = re.findall(r"[a-z]+", " ".join(place.places).lower())
    noun = what[-2] if what[1:] and what[-1].lower() == "files" else what[-1]
    return stem(noun.lower()) in map(stem, names) or any(_is(name, "describing") for name in names)


def _is_whole(what: Sequence[str]) -> bool:
    """No word picks out some of them."""
    return not any(_is(word, "picking") or word.lower() in _INSIDE for word in what)


def _one(words: list[str]) -> Scope | None:
    if not words:
        return None
    is_literal = len(words) == 1 and is_quoted(words[0])
    if not is_literal and (kind := look_up("files", "kinds", words)):
        places, exempt = parted(kind)
        return Scope(places=places, exempt_files=exempt)
    if endings := look_up("files", "languages", words):
        return Scope(endings=tuple(endings))
    if len(words) == 1:
        return _path(words[0], is_a_folder=False)
    *name, noun = words if not is_quoted(words[-1]) else [*words[1:], words[0]]  # "the file `a`"
    if noun.lower() == "code" and len(name) == 1 and (exempt := _not_in(name[0].lower())):
        return Scope(exempt_files=exempt)
    if noun.lower() == "code" and len(name) == 2 and (exempt := _not_in(name[0].lower())):
        language = look_up("files", "languages", name[1:])
        return Scope(endings=tuple(language), exempt_files=exempt) if language else None
    if len(name) == 2 and _is_a_role(name[0], name[1], noun):
        return _one([name[0], noun])
    if is_a_file_name(plain(name[-1])) and not _is(noun, "whole"):
        return None  # "the `package.json` scripts" are a part of it
    is_a_noun = _is(noun, "nouns") or _is(noun, "folders") or _is(noun, "whole")
    if is_a_noun and len(name) == 1 and (path := _path(name[0], _is(noun, "folders"))):
        return path
    if _is(noun, "nouns"):
        return _one(name)
    return _one(words[1:]) if _is(words[0], "describing") else None


def _is_a_role(name: str, word: str, noun: str) -> bool:
    """In "the `en.json` translation file", the word between only says what the file is for."""
    is_a_path = is_quoted(name) or "." in name or "/" in name
    return is_a_path and word.isalpha() and (noun.lower() == "file" or _is(noun, "folders"))


def _not_in(kind_of_code: str) -> tuple[str, ...]:
    """Production code is all but the tests. Library code is all but those and the programs."""
    tests = tuple(look_up("files", "kinds", ["tests"]))
    if kind_of_code in ("library", "lib"):
        return (*tests, *table("files")["programs"])
    return tests if _is(kind_of_code, "not_tests") else ()


def _path(word: str, is_a_folder: bool) -> Scope | None:
    path = plain(word)
    if not _PATH.fullmatch(path) or not re.search(r"[A-Za-z]", path):
        return None
    if path in (".env*", ".env.*"):  # but not the templates, which hold no secret
        exempt = parted(look_up("files", "kinds", ["env", "file"]))[1]
        return Scope(places=(path,), exempt_files=exempt)
    path = path[1:] if path.startswith("./") else path
    if (
        re.fullmatch(r"(?:\.(?:pb|g|d|gen|min|generated))?\.\w+", path)
        and is_a_file_name(path)
        and path != ".env"
    ):
        path = f"*{path}"
    is_bare = path in listed("files", "bare")
    has_its_shape = re.search(r"/(?!\d+$)|\*|^\.\w", path) or is_a_file_name(path)
    is_named = is_quoted(word) and re.fullmatch(r"[\w-]+\.[a-z]+", path)
    is_a_folder = is_a_folder and (is_quoted(word) or path.islower())
    if not (is_bare or has_its_shape or is_named or is_a_folder):
        return None
    if is_a_folder or (is_bare and path.islower()):
        path = f"{path.rstrip('/')}/"
    return Scope(places=(path,))


def _is(word: str, kind: str) -> bool:
    return word.lower() in listed("files", kind)


@cache
def _endings() -> frozenset[str]:
    languages = table("files")["languages"].values()
    return listed("files", "endings") | {ending for endings in languages for ending in endings}
