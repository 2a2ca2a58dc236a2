"""Words that name a command, as the patterns that find it."""

import re
from collections.abc import Sequence

from refl.claims.words import GRAMMAR, is_common
from refl.enforce.wording.knowledge import listed, look_up, parted, table
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Thing

_WORD = re.compile(r"[\w@%+=:,./*~^-]+")
_PLACEHOLDER = re.compile(r"<[^<>]*>|\[[^][]*\]|\{[^{}]*\}|(?<!\S)(?:\.\.\.|…)|\"[^\"]*\"|'[^']*'")
_SCRIPT = re.compile(r"(?:\./|bin/|scripts?/)[\w./-]*\w|[\w./-]+\.(?:sh|py)")
_OPTION = re.compile(r"--?[A-Za-z0-9][\w:.=/-]*")
_MOST_WORDS = 12


def operation(words: Sequence[str]) -> Thing | None:
    """The commands that do what English calls, for one, "force-pushing"."""
    if words[0].lower() == "git" and len(words) > 2:
        words = words[1:]
    is_past = words[0].lower().endswith("ed")  # "not committed" forbids nothing
    found = None if is_past else look_up("operations", "operations", words)
    return Thing("command", *parted(found)) if found else None


def forbidden(command: Sequence[str]) -> Thing:
    """Without the uses that only look, or that undo it."""
    harmless = table("programs")["harmless"].get(" ".join(command), ())
    return Thing("command", (pattern(command),), tuple(harmless))


def typed(words: Sequence[str], is_run: bool = False) -> list[str] | None:
    """The words of the command that these spell. With `is_run`, the lesson calls it one."""
    spelt = _PLACEHOLDER.sub(" ", plain(" ".join(words))).removeprefix("$ ").split()
    if not spelt or len(spelt) > _MOST_WORDS:
        return None
    if not all(word == "|" or _WORD.fullmatch(word) for word in spelt) or "=" in spelt[0]:
        return None
    if is_program(spelt[0].lower()):
        spelt[0] = spelt[0].lower()
    is_known = is_program(spelt[0]) or (
        bool(_SCRIPT.fullmatch(spelt[0])) and (is_run or spelt[0].startswith("./"))
    )
    if not re.fullmatch(r"[a-z./][\w./+-]*", spelt[0]):
        return None
    if len(words) == 1 and is_quoted(words[0]):
        has_its_shape = (
            len(spelt) > 1
            and re.fullmatch(r"[a-z][a-z0-9-]+", spelt[0])
            and any(map(_is_argument, spelt[1:]))
        )
        return spelt if is_known or is_run or has_its_shape else None
    if is_quoted(words[0]):
        return spelt if is_known and all(is_option(word) for word in words[1:]) else None
    if not is_known and not (
        is_run and len(spelt) > 1 and not is_common(spelt[0]) and _is_argument(spelt[1])
    ):
        return None
    return spelt if all(_follows(spelt, n, is_run) for n in range(1, len(spelt))) else None


def is_program(word: str) -> bool:
    return word in listed("programs", "names") or word in listed("programs", "words")


def is_option(word: str) -> bool:
    return bool(_OPTION.fullmatch(plain(word)))


def pattern(command: Sequence[str]) -> str:
    """With each word's other spellings. The words may be a pattern's already."""
    known = table("programs")["twins"]
    twins = [*known.get(command[0], ()), *known.get(" ".join(command[:2]), ())]
    return " ".join(_spellings(word, twins) for word in command)


def with_options(found: str, options: Sequence[str]) -> str:
    return pattern([*found.split(), *options])


def _is_argument(word: str) -> bool:
    return is_option(word) or word in listed("programs", "subcommands")


def _follows(spelt: list[str], place: int, is_run: bool) -> bool:
    """Whether an unquoted word is still part of the command, and not of the sentence."""
    word, before = spelt[place], spelt[place - 1]
    if (
        _is_argument(word)
        and word not in GRAMMAR
        or word in ("up", "|", "--")
        or is_program(word)
        and before in ("|", "-m", "run", "exec", "npx", "sudo")
    ):
        return True
    if not word.replace("-", "").isalpha():
        return not word[0].isdigit() or spelt[0] == "chmod" or is_option(before)
    if word in ("origin", "main", "master"):
        return spelt[0] == "git"
    names_a_task = (
        before in ("run", "make", "just", "task", "rake", "./gradlew", "gradle", "mvn")
        and word not in GRAMMAR
    )
    return (names_a_task and (is_run or before == "run")) or (
        is_run and word[0].islower() and not is_common(word) and word not in GRAMMAR
    )


def _spellings(word: str, groups: Sequence[str]) -> str:
    twins = next((group.split() for group in groups if word in group.split()), [])
    return "|".join(dict.fromkeys([word, *twins]))


def options_in(phrase: str) -> list[str]:
    """As in "passing the `--dry-run` flag". Empty if the phrase says more."""
    bare = re.sub(r"(?i)^(?:(?:passing|using|adding|the|an?) )+| (?:flag|option)s?$", "", phrase)
    words = [word for word in _PLACEHOLDER.sub(" ", plain(bare)).split() if word != "and"]
    words = [word.rstrip("=") for word in words]
    return (
        words
        if words and is_option(words[0]) and (is_quoted(bare) or all(map(is_option, words)))
        else []
    )
