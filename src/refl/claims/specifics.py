"""The numbers, names and commands in a lesson, in any language, and whether a text has them."""

import re
from collections.abc import Iterator

from refl.claims.language import is_english
from refl.claims.occurrence import absent_from
from refl.claims.spelling import plainly
from refl.claims.tools import CODE, COMMAND, TOOLS
from refl.claims.words import NUMBERS, UNITS, stem

# Latin letters alone, since Japanese or Chinese text runs on into a name with no space.
_LETTER = r"[\w\u00c0-\u024f]"
_TOKEN = re.compile(rf"(?<![\w-])--?[A-Za-z][\w-]*|{_LETTER}+(?:[./:@+-]+{_LETTER}+)*", re.ASCII)
_IDENTIFIER = re.compile(r"_|\w[./:@]\w|[a-z][A-Z]")
_PROSE = {"e.g", "i.e", "and/or", "api", "ci", "cli", "pr", "prs", "ui", "url"}  # no names
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
_QUANTITY = re.compile(r"\d[ -]?([a-z]+)")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:。]\s*|\n)[\s\"'“(¿¡]*$")
# There, every noun has a capital.
_GERMAN = re.compile(r"(?i)\b(?:der|das|dem|und|nicht|eine[nmr]?|für|immer|niemals|keine?)\b")


def missing_from(source: str, lesson: str) -> list[str]:
    """The lesson's specifics that the source does not have, in any spelling."""
    plain = plainly(source)
    numbers = _numbers(plainly(lesson), is_english(lesson))
    missing = [
        *(code for code in CODE.findall(lesson) if _squeezed(code) not in _squeezed(source)),
        *_other_commands(source, lesson),
        *(token for token in _tokens(CODE.sub("x", lesson)) if not _has_token(source, token)),
        *(number for number in numbers if not _has_number(plain, number)),
        *_other_units(plain, plainly(lesson)),
    ]
    return list(dict.fromkeys(missing))


def _tokens(lesson: str) -> Iterator[str]:
    """Flags, identifiers, tools and names."""
    capitals_mark_names = not _GERMAN.search(lesson)
    for match in _TOKEN.finditer(lesson):
        token, before = match[0], lesson[: match.start()]
        has_capital = token[0].isupper() and len(token) > 1 and not _OPENS_A_SENTENCE.search(before)
        is_name = (has_capital and capitals_mark_names) or stem(token.lower()) in TOOLS
        is_prose = token.lower() in _PROSE or _NUMBER.fullmatch(token)
        if (token[0] == "-" or is_name or _IDENTIFIER.search(token)) and not is_prose:
            yield token


def _other_commands(source: str, lesson: str) -> Iterator[str]:
    """ "Push" may be spelt out as `git push`, but `npm ci` is not `npm install`."""
    for program, subcommand in COMMAND.findall(lesson):
        if not re.search(rf"(?i)\b{subcommand}", source):
            yield f"{program} {subcommand}"


def _has_token(source: str, token: str) -> bool:
    if token[0] == "-":
        return bool(re.search(rf"(?<![\w-]){re.escape(token)}(?![\w-])", source, re.ASCII))
    if re.search(rf"(?<![a-z]){re.escape(token)}", source, re.IGNORECASE):
        return True
    if re.fullmatch(r"[A-Za-z]+(?:[/-][A-Za-z]+)+", token):  # "CI/CD", "Docker-based"
        names = [part for part in re.split("[/-]", token) if "/" in token or not part.islower()]
        return all(_has_token(source, name) for name in names)
    return not absent_from(source, token)


def _numbers(plain: str, in_words: bool = True) -> list[str]:
    """ "One" is left out, since "one class a file" rewords "each class in its own file"."""
    words = re.findall("[a-z]+", plain.lower()) if in_words else []  # Spanish has a "ten" too
    spelt = [NUMBERS[word] for word in words if word in NUMBERS]
    digits = _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})|:00\b", "", plain))
    return [number for number in digits + spelt if number not in ("0", "1")]


def _has_number(plain: str, number: str) -> bool:
    return number in _numbers(plain) or not absent_from(plain, number)


def _other_units(plain: str, lesson: str) -> list[str]:
    """ "15 hours" for "15 minutes" is another number."""
    units = [word for word in _QUANTITY.findall(lesson) if stem(word) in UNITS]
    had_a_unit = any(stem(word) in UNITS for word in _QUANTITY.findall(plain))
    return [unit for unit in units if had_a_unit and absent_from(plain, unit)]


def _squeezed(text: str) -> str:
    return "".join(text.replace("`", "").split())
