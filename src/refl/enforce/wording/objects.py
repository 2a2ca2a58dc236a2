"""What a verb's object is: a command, an option, some files, or code."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from refl.claims.words import is_common
from refl.enforce.wildcards import spelled_out
from refl.enforce.wording import code, commands, files
from refl.enforce.wording.english import kind_of, without_articles
from refl.enforce.wording.knowledge import is_job_of, listed
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope, Thing

# A path rule stops every change, so what else is done to a file is looked for in commands.
_BY_COMMAND = {"commit": "git add", "delete": "rm", "read": "cat|less|more|head|tail|bat"}


class Setting(NamedTuple):
    """What the rest of the lesson says, which helps to read one phrase of it."""

    recommended: tuple[str, ...] = ()  # commands, paths and code, as typed
    endings: tuple[str, ...] = ()  # of the languages that it names
    instead: str = ""


def things_named(
    verb: frozenset[str], words: Sequence[str], scope: Scope, setting: Setting
) -> list[Thing]:
    if not words:
        return []
    if found := _files(verb, words):
        return found
    if "edit" in verb and scope.exempt_files and files.is_anything(words):
        return [Thing("path", ("*",))]
    endings = scope.endings or files.endings_in(scope.places) or setting.endings
    name, kind = without_articles(words), None
    if not commands.typed(name):
        name, kind = kind_of(name)
    if kind and verb & {"use", "write"}:
        verb |= {kind}
    is_in_doubt = not (kind or scope.is_of_files or endings) and _is_mere_english(name)
    is_expected = verb & {"run", "call", "import", "pipe"} or setting.recommended
    # "Never use black" names a program. "No poetry" and "don't use a watch" do not.
    if is_in_doubt and not is_expected and (verb != {"use"} or name != list(words)):
        return []
    if verb & {"use", "write", "call", "import"}:
        for each in (words, without_articles(words), name, _without_its_sample(words)):
            if each and (construct := code.construct(each, endings)):
                return [construct]
    if not (scope.places or scope.exempt_files) and kind not in ("call", "import"):
        command = _command(verb, name, setting)
        if command and is_job_of(command, scope.endings):  # "for Python, never pip"
            return [command]
    return _code(verb, name[0], scope, endings, setting) if len(name) == 1 else []


def _without_its_sample(words: Sequence[str]) -> list[str]:
    """The name alone, from "`import *` style wildcard imports" or "inline `style={{`"."""
    if len(words) > 2 and is_quoted(words[0]) and words[1].lower() == "style":
        return list(words[2:])
    attribute = re.fullmatch(r"(\w+)=\W*", plain(words[-1]))
    return [*words[:-1], attribute[1]] if attribute and words[1:] else []


def _command(verb: frozenset[str], name: list[str], setting: Setting) -> Thing | None:
    options = plain(" ".join(name)).split()
    if verb & {"use", "pass", "run"} and options and all(map(commands.is_option, options)):
        return Thing("option", tuple(options))
    if verb & {"use", "pass"} and re.fullmatch(r"[A-Z][A-Z_]+=\w+", " ".join(options)):
        return Thing("command", tuple(options))
    if "pipe" in verb and (typed := commands.typed(name)):
        shows_more = ("cat -A|-v|-e|-t|-n",) if typed == ["cat"] else ()
        return Thing("command", (f"* | {commands.pattern(typed)}",), shows_more)
    if not verb & {"use", "run", "create"}:
        return None
    # What is set against a command is one too.
    is_run = "run" in verb and "call" not in verb
    is_run |= is_quoted(name[0]) and " " in plain(name[0]) and _advises_a_command(setting)
    if _is_a_technology(name) and not is_run and not _advises_a_command(setting):
        return None
    if verb & {"use", "run"} and (typed := commands.typed(name, is_run)):
        return commands.forbidden(typed)
    return None if is_quoted(name[0]) else commands.operation(name)


def _advises_a_command(setting: Setting) -> bool:
    advised = (each.split() for each in setting.recommended)
    return any(
        commands.is_program(each[0]) and not _is_a_technology(each) for each in advised if each
    )


def _is_mere_english(name: list[str]) -> bool:
    ordinary = listed("programs", "words") | listed("code", "words")
    return len(name) == 1 and not {name[0].lower(), name[0].lower().removesuffix("s")}.isdisjoint(
        ordinary
    )


def _is_a_technology(name: list[str]) -> bool:
    """In "don't use Java", a language is meant, and not the program `java`."""
    is_listed = name[0].lower() in listed("programs", "technologies")
    return len(name) == 1 and is_listed


def _code(
    verb: frozenset[str], word: str, scope: Scope, endings: Sequence[str], setting: Setting
) -> list[Thing]:
    if verb & {"use", "write"} and scope.is_of_files and (found := code.address(word)):
        return found
    if verb & {"use", "import", "install"}:
        rivals = [dialect for each in setting.recommended for dialect in code.dialects_of(each)]
        is_a_name = is_quoted(word) or not is_common(word)
        is_one = is_a_name and ("import" in verb or (bool(rivals) and code.is_plain_name(word)))
        found = code.package(word, endings, rivals) if is_one or code.dialects_of(word) else []
        if scope.is_of_files or not verb & {"use", "install"}:
            found = [each for each in found if each.kind == "content"]
        elif verb == {"install"}:
            found = [each for each in found if each.kind == "command"]
        if found:
            return found
    if verb & {"use", "write", "call", "read"} or ("pass" in verb and "=" in plain(word)):
        is_code = "call" in verb or scope.is_of_files or any(map(code.is_code, setting.recommended))
        piece = code.literal(word, is_code, scope.is_of_files or "spell" in verb)
        if piece and (verb != {"read"} or piece.endings):
            return [piece]
    return []


def _files(verb: frozenset[str], words: Sequence[str]) -> list[Thing]:
    if not verb & {"edit", "create", *_BY_COMMAND} or not (named := files.files_named(words)):
        return []
    globs = files.globs(named)
    is_code = code.is_code(last := plain(words[-1])) and last not in listed("files", "bare")
    if not globs or (verb & {"write", "read"} and is_code):
        return []
    if ("edit" in verb and "write" not in verb) or (
        verb & {"edit", "create"} and _are_all_new(named, verb)
    ):
        return [Thing("path", globs, named.exempt_files)]
    for doing, command in _BY_COMMAND.items():
        if doing in verb:
            exempt = (f"{command} {_argument(named.exempt_files)}",) if named.exempt_files else ()
            return [Thing("command", (f"{command} {_argument(globs)}",), exempt)]
    return []


def _are_all_new(named: Scope, verb: frozenset[str]) -> bool:
    """A path rule cannot tell a new file from an old one, so there should be no old ones."""
    if named.endings:
        return "edit" not in verb and bool(named.places) and "md" not in named.endings
    is_each_named = all("*" not in glob and not glob.endswith("/") for glob in named.places)
    return is_each_named or ("edit" in verb and len(named.places) == 1)


def _argument(globs: Sequence[str]) -> str:
    """The ways in which such files stand in a command."""
    spellings = []
    for glob in (one for each in globs for one in spelled_out(each)):
        path = glob.replace("**/", "").replace("**", "*").rstrip("/")
        named = [path, f"{path}/*"] if files.may_be_a_folder(glob) else [path]
        spellings += named + [f"*/{each}" for each in named if each[0] not in "*/~"]
    return "|".join(dict.fromkeys(spellings))
