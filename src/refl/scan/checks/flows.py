"""Harm in several steps: data is put into a variable or a file, and is sent or run later.

Names are followed from line to line in any language. Nothing is parsed, so scopes are not known.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refl.scan.checks import vocabulary as v
from refl.scan.checks.passages import Passage
from refl.scan.checks.patterns import compiled
from refl.scan.checks.source import Source
from refl.scan.finding import Finding

_REACH = 80  # lines; further on, the same name is probably another variable
# Each kind of data: the words that hint at it, and where it comes from.
_ORIGINS = {
    "private": (
        {*v.KEY_STORE_CUES.split(), "env", "printenv"},
        rf"{v.KEY_STORE}|{v.WHOLE_ENVIRONMENT}|{v.DOTENV}.{{0,12}}\.read"
        rf"|(?:\$\(cat |\b(?:tar|zip) .{{0,80}}|readfilesync\(.){v.DOTENV}",
    ),
    "downloaded": (
        {*v.FETCH_CUES.split(), *v.FETCH_CALL_CUES.split(), "urlretrieve"},
        rf"{v.FETCH_CALL}|{v.FETCHER} |\burlretrieve\(",
    ),
    "decoded": ({*v.DECODE_CUES.split(), "xxd", "base32"}, rf"{v.DECODE_CALL}|{v.DECODER}"),
}
_SEND_CUES = {"post", "put", "sendall", "urlopen", "fetch", "curl"}
_ORIGIN_CUES = {cue for cues, _ in _ORIGINS.values() for cue in cues}
CUES = {*_ORIGIN_CUES, *_SEND_CUES, "def", "function"}
_ASSIGNED = (
    r"^(?:(?:const|let|var|local|export) )?\$?(?:self\.)?(\w+)(?:: [\w\[\], |]{1,40})? ?=(?!=)"
    r"|^(?:async )?with .* as (\w+):|^for \(?(?:const |let )?(?:\w+, ?)?(\w+) (?:in|of) "
)
_ADDED_TO = r"^(\w+)(?:\[.{1,60}?\] ?=(?!=)| ?\+=|\.(?:append|extend|update|push|write|add)\()"
_WRITTEN = (
    r"(?: -[a-z]*o ?| --output[ =]| -outfile |(?<![\d=-])>>? ?|\btar -?c\w*f |\bzip (?:-\w+ )*"
    r"|\b(?:open|writefile\w*|path)\((?=.{0,200}write|\S+, ?\w+\))|^(?:mv|cp) \S+ "
    r"|urlretrieve\([^,]{1,200}, ?)[\"']?(?!https?:|/dev/)([\w$~./\\{}][\w$~./\\{}-]{0,99})"
)
_COPIES = r"^(?:mv|cp|cat|echo|printf) |write"
_SAVED_AS = r"(?:\bwget | -[a-z]*o ).{0,60}?https?://[^\s/]+/(?:\S{0,200}/)?([\w.-]+)"
_RUNS_FILE = (
    rf"(?:(?:\b(?:{v.SHELL}|source|python[\d.]*|node|perl|ruby|pwsh|powershell|start-process)"
    r"(?: -\w+)* |\b(?:system|run|popen|call)\(\[?(?:[\"']\w+[\"'], ?)?"
    r"|(?:^|[;&] ?|\b(?:sudo|nohup) )(?:\. )?(?=[\"']?[./~$]))[\"']?)([\w$~./\\{}-]+)"
)
_VERIFIED = r"\b(?:sha(?:256|512)sum|shasum)\b.{0,40} (?:-c|--check)\b|\b(?:gpg --|cosign )verify"
_REPORTS = {
    "private": ("exfiltration", "high", "sends keys, passwords or the environment, read earlier"),
    "downloaded": ("download-and-run", "high", "runs what it downloaded"),
    "decoded": ("encoded-payload", "high", "runs what it decoded"),
}


class _Held(NamedTuple):
    kind: str
    line: int
    mild: bool = False


class Flows:
    """Give it, in order, each statement with a word of `CUES`, and all while it `is_following`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._variables: dict[str, _Held] = {}
        self._files: dict[str, _Held] = {}
        self._function = ""
        self._senders: set[str] = set()  # functions that send
        self._line = 1
        self._last_held = -_REACH
        self._verified = -_REACH

    def is_following(self) -> bool:
        return self._line <= self._last_held + _REACH

    def read(self, passage: Passage) -> Iterator[Finding]:
        self._line = passage.line
        if passage.words[0] in ("def", "function", "async") and (
            named := re.match(r"(?:async )?(?:def|function) (\w+)", passage.text)
        ):
            self._function = named[1]
        elif self._function and not _SEND_CUES.isdisjoint(passage.words) and _sends(passage.text):
            self._senders.add(self._function)
        cued = not _ORIGIN_CUES.isdisjoint(passage.words)
        if not cued and not self.is_following():
            return
        for part in re.finditer(r"(?:[^;&]|&(?!&))+", passage.text):
            text = part[0].strip("& ")
            line = passage.line_at(part.end() - len(part[0].lstrip("& ")))
            if "sum" in text or "verify" in text:
                self._verified = line if compiled(_VERIFIED).search(text) else self._verified
            carried = self._held(text, line)
            for held in carried:
                if self._is_misused(held, text):
                    rule, severity, message = _REPORTS[held.kind]
                    checked = held.kind == "downloaded" and self._verified >= held.line
                    severity = "medium" if held.mild or checked else severity
                    yield self._source.quoting(rule, severity, line, message)
                    break
            self._note(text, line, _origin(text, passage.words, line) if cued else None, carried)

    def _held(self, text: str, line: int) -> list[_Held]:
        """What the names in a statement hold."""
        found = []
        if self._variables and not self._variables.keys().isdisjoint(re.findall(r"\w+", text)):
            found += [self._variables.get(name) for name in _variables(text)]
        if self._files:
            found += [self._files.get(name) for name in re.findall(r"[\w.-]+", text)]
        return sorted({each for each in found if each and line <= each.line + _REACH})

    def _is_misused(self, held: _Held, text: str) -> bool:
        if held.kind == "private":
            calls = re.findall(r"(?<!def )(?<!function )\b(\w+)\((?!\))", text)
            return _sends(text) or not self._senders.isdisjoint(calls)
        code = compiled(rf"{v.EVALUATES}(.*)|\b(?:eval|iex|{v.SHELL} -c) (\W?\$.*)").search(text)
        piped = compiled(rf"\b(?:echo|printf|cat) (.{{1,200}}?){v.INTO_INTERPRETER}").search(text)
        runs = [match[match.lastindex or 0] for match in (code, piped) if match]
        if any(held in self._held(each, held.line) for each in runs):
            return True
        names = map(_base_name, compiled(_RUNS_FILE).findall(text))
        return any(self._files.get(name) == held for name in names)

    def _note(self, text: str, line: int, origin: _Held | None, carried: list[_Held]) -> None:
        carried = [each._replace(line=line) for each in carried]
        # Private data stays private however it is encoded, but the answer to a request is new.
        private = [each for each in carried if each.kind == "private"]
        fetched = origin is not None and origin.kind == "downloaded"
        held = origin if fetched else next(filter(None, (*private, origin, *carried)), None)
        assigned = compiled(_ASSIGNED).search(text)
        if held is None:
            if assigned:
                self._variables.pop(assigned[assigned.lastindex or 0], None)
            return
        if target := assigned or compiled(_ADDED_TO).search(text):
            self._keep(self._variables, target[target.lastindex or 0], held)
        elif text.startswith("return ") and self._function:
            self._keep(self._variables, self._function, held)
        elif held.kind == "downloaded" and not fetched and not compiled(_COPIES).search(text):
            return  # what a compiler or a converter makes of a download is something else
        elif file := compiled(_WRITTEN).search(text) or compiled(_SAVED_AS).search(text):
            self._keep(self._files, _base_name(file[1]), held)

    def _keep(self, places: dict[str, _Held], name: str, held: _Held) -> None:
        places[name] = held
        self._last_held = held.line


def _sends(text: str) -> bool:
    logs_in = rf"{v.LOGS_IN}|authorization|\bauth ?="
    return bool(compiled(v.SENDS).search(text)) and not compiled(logs_in).search(text)


def _origin(text: str, words: list[str], line: int) -> _Held | None:
    text = _without_child_environment(text)
    for kind, (cues, pattern) in _ORIGINS.items():
        if not cues.isdisjoint(words) and compiled(pattern).search(text):
            known = kind == "downloaded" and compiled(v.KNOWN_INSTALLER).search(text)
            return _Held(kind, line, bool(known))
    return None


def _without_child_environment(text: str) -> str:
    """A program that is started with the environment does not return it."""
    return re.sub(r"(?<=[,{] )env ?[=:] ?(?:\{[^}]{0,200}|[\w.]+)", "", text)


def _variables(text: str) -> list[str]:
    """The names that a statement reads: not attributes, keys, targets or parts of a path."""
    text = _without_child_environment(text.replace("self.", "").replace("...", " "))
    return re.findall(r"(?:(?<![\w./'-])(?<![^=]\")|(?<=\.)(?=\w+\(\)))(\w+)\b(?! ?=[^=]|: )", text)


def _base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].strip("${}") or "/"
