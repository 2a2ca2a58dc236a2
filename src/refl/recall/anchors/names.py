"""The words of a text that may name a path, a script or a target. The project says which do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PATH = "path"
# program: (whose scripts it runs, the words of which one comes first; "" if none need)
RUNNERS = {
    **dict.fromkeys(("make", "gmake"), ("make", ("",))),
    **dict.fromkeys(("pnpm", "yarn", "bun"), ("npm", ("run", ""))),
    **dict.fromkeys(("uv", "poetry", "pdm"), ("python", ("run",))),
    "npm": ("npm", ("run", "run-script")),
    "poe": ("python", ("",)),
    "just": ("just", ("",)),
    "deno": ("deno", ("task",)),
    "composer": ("composer", ("run", "run-script", "")),
}
NPM_SHORTHANDS = ("test", "start", "stop", "restart")
_FILES = {"Makefile", "Dockerfile", "Justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile"}
_NOUNS = {"script": "npm", "target": "make", "folder": PATH, "directory": PATH, "dir": PATH}
_TAKE_A_VALUE = {"-C", "-f", "-F", "-w", "--filter", "--prefix", "--dir", "--cwd", "--workspace"}
_OWN_COMMANDS = {"install", "i", "add", "remove", "update", "require", "exec", "dlx", "workspace"}
# `make` and `just` are English too. These words tell the command from the verb.
_BEFORE_A_COMMAND = " run runs running rerun use uses using call try execute with via by $ && "
_AFTER_A_COMMAND = " before after first instead when whenever until must then "
_BEFORE_A_PLACE = " in into inside under edit touch modify "
_ORDINARY = (
    " a an the this that it its them any all no not never only each every same new own other sure"
    " for to in on as at of and or is with instead rather before after when here e.g i.e and/or "
)
_WORD = re.compile(r"(?:[^\s`'\",;()\[\]<>{}|“”\u2018\u2019]|\[[\w.]+\](?=[./])|\(\w+\)(?=/))+")


class Name(NamedTuple):
    kind: str  # PATH, or whose script it is: one of the first values in `RUNNERS`
    word: str


class Mention(NamedTuple):
    name: Name
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.name.word)


class _Word(NamedTuple):
    text: str
    start: int
    is_code: bool
    is_last: bool  # of its command or its clause


def mentions(text: str) -> list[Mention]:
    """In the order of the text. Where two readings overlap, both are given."""
    words, found = list(_words(text)), list(_paths_with_spaces(text))
    for at, word in enumerate(words):
        before = words[at - 1].text.lower() if at else ""
        after = "" if word.is_last and not word.is_code else _text_at(words, at + 1).lower()
        if word.text.lower() in RUNNERS:
            found += _scripts(words, at, before)
        if path := _path(word, text):
            found.append(path)
        elif kind := _kind_of_plain(word, before, after, text):
            found.append(Mention(Name(kind, word.text), word.start))
    return sorted(set(found), key=lambda each: (each.start, each.name))


def _words(text: str) -> Iterator[_Word]:
    is_code, last = False, 0
    for match in _WORD.finditer(text if text.isascii() else _spaced(text)):
        is_code ^= text.count("`", last, match.start()) % 2 == 1
        word, last = match[0], match.end()
        if word.startswith("**") and not word.startswith("**/"):  # bold
            word = word[2:]
        start = last - len(word)
        word = word.rstrip(".:!?")
        word = word.removesuffix("**").rstrip(".:!?") if not word.endswith("/**") else word
        is_last = text[start + len(word) : start + len(word) + 1] != " "
        yield _Word(word, start, is_code, is_last)


def _spaced(text: str) -> str:
    """Chinese and Japanese put no space around a name. Blanking them keeps every offset."""
    return re.sub(r"(?<![/\u2e80-\uffef])[\u2e80-\uffef]+|[\u2014\u3001\u3002\uff0c]", _blank, text)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _text_at(words: list[_Word], at: int) -> str:
    return words[at].text if at < len(words) else ""


def _path(word: _Word, text: str) -> Mention | None:
    if not ("/" in word.text or "." in word.text or word.text in _FILES):
        return None
    if text[word.start - 1 : word.start] in (">", "}") or "://" in word.text:
        return None  # the rest of a pattern, or an address
    path = word.text.rpartition("=")[2].removeprefix("@").removeprefix("./")
    start = word.start + len(word.text) - len(path)
    path = path.partition(":")[0].partition("#")[0]  # a line, a test or a heading in it
    if "*" in path or text.startswith(("<", "{"), word.start + len(word.text)):
        path = path.partition("*")[0].rpartition("/")[0]  # the folder that a pattern lies in
    parts = path.rstrip("/").split("/")
    if {"", ".", "..", "~"} & {*parts} or "$" in path or path.startswith("-"):
        return None
    is_prefix = len(parts) == 1 and "/" in word.text and "." not in path
    if is_prefix and "branch" in text[max(start - 60, 0) : start + 60].lower():
        return None  # as in "call the branch docs/<topic>"
    if not any(map(str.isalpha, path)) or f" {path.lower()} " in _ORDINARY:
        return None
    return Mention(Name(PATH, "/".join(parts)), start)


def _paths_with_spaces(text: str) -> Iterator[Mention]:
    for quote in '`"':
        start = 0
        for number, part in enumerate(text.split(quote)):
            first, space, rest = part.partition(" ")
            is_path = "/" in first or first[:1].isupper()
            ends_as_one = rest.endswith("/") or 0 < len(rest.rpartition(".")[2]) < min(5, len(rest))
            if number % 2 and space and is_path and ends_as_one and part.isprintable():
                path = _path(_Word(part, start, True, True), text)
                yield from [path] if path and " -" not in part else []
            start += len(part) + 1


def _kind_of_plain(word: _Word, before: str, after: str, text: str) -> str | None:
    """A word with no slash and no dot is a name only if the words around it say so."""
    is_alone = word.is_code and word.is_last and text[word.start - 1] == "`"
    if not (is_alone or (before == "the" and after in _NOUNS)) or not _may_be_script(word.text):
        return None
    if after in _NOUNS or before in _NOUNS:
        return _NOUNS.get(after) or _NOUNS[before]
    if ":" in word.text:
        return "npm"
    return PATH if f" {before} " in _BEFORE_A_PLACE or "file" in (before, after) else None


def _scripts(words: list[_Word], at: int, before: str) -> Iterator[Mention]:
    program = words[at]
    kind, verbs = RUNNERS[program.text.lower()]
    arguments = list(_arguments(words, at))
    if arguments and words[arguments[0]].text in verbs:
        del arguments[0]
    elif arguments and (first := words[arguments[0]].text):
        is_short = "" in verbs or (program.text == "npm" and first in NPM_SHORTHANDS)
        if program.text == "bun" and first in ("test", "build"):  # its own, whatever the scripts
            return
        if not is_short or (kind not in ("make", "just") and first in _OWN_COMMANDS):
            return
    for place in arguments if kind == "make" and program.is_code else arguments[:1]:
        word = words[place]
        if not _may_be_script(word.text) and not (program.is_code and word.text == "all"):
            return
        if kind in ("make", "just") and not program.is_code:
            is_sure = f" {before} " in _BEFORE_A_COMMAND
            is_likely = word.is_last or f" {_text_at(words, place + 1)} " in _AFTER_A_COMMAND
            if not is_sure and not (kind == "make" and (is_likely or not word.text.isalpha())):
                return
        yield Mention(Name(kind, word.text), word.start)


def _arguments(words: list[_Word], at: int) -> Iterator[int]:
    """The places of the first few words after a program, without options and variables."""
    for place in range(at + 1, min(at + 8, len(words))):
        previous, word = words[place - 1], words[place]
        if previous.is_last or word.is_code != previous.is_code:
            return
        is_option = word.text.startswith("-") or "=" in word.text or word.text.isdigit()
        if not is_option and previous.text not in _TAKE_A_VALUE:
            yield place


def _may_be_script(word: str) -> bool:
    is_a_name = word[:1].isalnum() and all(char.isalnum() or char in "_-:./" for char in word)
    return is_a_name and f" {word.lower()} " not in _ORDINARY
