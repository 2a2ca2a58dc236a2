"""Words that name a piece of code, or a package, as the text that shows it."""

import re
from collections.abc import Collection, Sequence

from refl.enforce.wording.files import is_a_dotfile, is_a_file_name
from refl.enforce.wording.knowledge import listed, look_up, table
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Thing

_NAME = r"[A-Za-z_$][\w$]*"
_CODE = re.compile(
    rf"[.@]?{_NAME}(?:(?:\.|::|->){_NAME})*(?:!|!?\(.*\)|\()"  # a call
    rf"|[.@]?{_NAME}(?:(?:\.|::|->){_NAME})+|@[\w-]+|[a-z]{{2,}}(?:[A-Z][a-z]+)+\w*"
    r"|[a-z]+(?:_[a-z]+)+|\w+=\w+"
)
_SNAKE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_QUOTED_CODE = re.compile(
    r"(?:[A-Z][a-z]+){2,}|\.\w+|<[abip]>|(?=.*[A-Za-z]{2}).*(?:[(){}<>=;*#[]|::).*"
    r"|(?:import|from|as|new|using|use|except|export|async) [\w. :]+"
)
_NOT_CODE = re.compile(
    r"(?i).*(?:case|\.(?:com|org|net|io|dev|ai))|.*://.*|e\.g|i\.e|.*\b(?:foo|bar)\b.*|.*\w\*"
)
_ADDRESS = re.compile(r"(?:https?://[\w./:-]+|localhost|\d+(?:\.\d+){3})(?::\d+)?")
_PACKAGE = re.compile(r"(?:@/?|(?:\.\.?/)+)?[A-Za-z][\w./-]*")
_DIALECT_BY_START = {
    "js": r"(?:console|document|window|React|JSON)\.|process\.e|@ts-|localStorage|use[A-Z]",
    "python": r"(?:typing|sys|datetime|subprocess|pdb|logging|pickle)\.|os\.[a-z]|time\.sleep"
    r"|Optional\[|Union\[",
    "go": r"fmt\.|os\.[A-Z]|log\.[A-Z]|context\.[A-Z]|ioutil\.|time\.[A-Z]|interface\{",
    "rust": r"#!?\[(?:allow|derive|cfg)\(",
    "java": r"System\.(?:out|err)",
}


def construct(words: Sequence[str], endings: Collection[str]) -> Thing | None:
    """One that has a name, as it is written in files with these endings."""
    named = [re.sub(r"^\.(?=\w+\()|^// ?", "", plain(word)) for word in words]
    # Of two names with a slash between them, the first will do.
    forms = look_up("code", "constructs", [re.sub(r"(?<=[a-z])/[a-z]+$", "", w) for w in named])
    if not forms:
        return None
    dialect = _dialect(forms, endings)
    call = re.fullmatch(r"(\w+)(?:!|!?\(\))", " ".join(named))
    if dialect and call and call[1] not in " ".join(forms[dialect]):  # `todo!()` is no TODO
        return None
    return (
        Thing("content", tuple(forms[dialect]), endings=_endings_of(dialect)) if dialect else None
    )


def literal(word: str, is_called_code: bool, is_in_files: bool) -> Thing | None:
    """Code as it stands. Where the lesson calls it that, a mere name will do."""
    text = plain(word)
    lowered = text[:1].lower() + text[1:]
    if not is_quoted(word) and _dialect_by_start(lowered) != "all":
        text = lowered  # it starts the sentence
    has_its_shape = (
        is_code(text) if is_quoted(word) else _CODE.fullmatch(text) and not _SNAKE.fullmatch(text)
    )
    is_a_name = is_called_code and (
        _SNAKE.fullmatch(text) or (is_quoted(word) and text.isidentifier())
    )
    is_a_text = is_in_files and is_quoted(word) and re.search(r"[A-Za-z]{2}", text)
    if not (has_its_shape or is_a_name or is_a_text) or _NOT_CODE.fullmatch(text):
        return None
    text = re.sub(r"\((?:\.\.\.|…)?\)$", "(", text)  # whatever its arguments
    text = re.sub(r"(?<=\w[(\[<])(?:[A-Zxy]|\.\.\.)(?:, ?[A-Zxy])*[)\]>]$", "", text)
    text = re.sub(r"^(<\w[\w ]*?) ?/?>$", r"\1", text)  # and whatever its attributes
    return Thing("content", (text,), endings=_endings_of(_dialect_by_start(text)))


def address(word: str) -> list[Thing]:
    return [Thing("content", (plain(word),))] if _ADDRESS.fullmatch(plain(word)) else []


def is_code(text: str) -> bool:
    is_a_file = is_a_dotfile(text) or (is_a_file_name(text) and _dialect_by_start(text) == "all")
    return bool(_CODE.fullmatch(text) or _QUOTED_CODE.fullmatch(text)) and not is_a_file


def is_plain_name(word: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9-]+", plain(word)))


def dialects_of(word: str) -> list[str]:
    """Those in which a well-known package has this name."""
    name = plain(word).lower().removesuffix(".js")
    return [each for each, names in table("code")["packages"].items() if name in names.split()]


def package(word: str, endings: Collection[str], likely: Sequence[str]) -> list[Thing]:
    """Its imports and uses, and then its installation. `likely` are the dialects of its rivals."""
    tables, name = table("code"), plain(word)
    if dialects := dialects_of(word):
        name = name.lower().removesuffix(".js")
    elif _PACKAGE.fullmatch(name):
        dialects = list(dict.fromkeys(likely)) or _guessed_dialects(name, endings)
    things = []
    for dialect in dialects:
        forms = [form.replace("NAME", name) for form in tables["imports"][dialect]]
        if dialect == "python" and "." in name:
            forms.append("from {} import {}".format(*name.rsplit(".", 1)))
        forms += tables["uses"].get(name, ())
        things.append(Thing("content", tuple(forms), endings=_endings_of(dialect)))
    installers = [tables["installers"].get(each, "").replace("NAME", name) for each in dialects]
    if any(installers) and name not in listed("code", "built_in"):
        things.append(Thing("command", tuple(filter(None, installers))))
    return things


def _guessed_dialects(name: str, endings: Collection[str]) -> list[str]:
    if endings:
        return list(filter(None, [_dialect(table("code")["imports"], endings)]))
    if re.match(r"\w+\.\w+/", name):
        return ["go"]
    if re.match(r"(?:javax?|org|com)\.", name):
        return ["java"]
    return ["js"] if re.search(r"[@/-]", name) else ["js", "python"]


def _dialect_by_start(text: str) -> str:
    return next((each for each, start in _DIALECT_BY_START.items() if re.match(start, text)), "all")


def _dialect(choices: Collection[str], endings: Collection[str]) -> str | None:
    """The first that such files are written in."""
    fitting = (
        d for d in choices if d == "all" or not endings or set(endings) & set(_endings_of(d))
    )
    return next(fitting, None)


def _endings_of(dialect: str) -> tuple[str, ...]:
    return tuple(table("code")["dialects"].get(dialect, ()))
