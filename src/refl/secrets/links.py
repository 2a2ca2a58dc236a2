"""What can stand between a name and its value, in settings, code, markup and prose."""

from collections.abc import Iterator
from typing import NamedTuple

from refl.secrets.clues import pattern

_QUOTE = r"(?:\\{0,7}[\"'`]|&quot;)"
_CLOSED = rf"{_QUOTE}?\]?\*{{0,2}}"  # what ends a name: "password", ['password'], **Password**
_GAP = r"[ \t]{0,40}+"
# A tool may put a number, a file's name or a diff's sign before each line.
MARGIN = r"(?:[ \t]{0,9}\d{1,6}[\t→:]|[\w./-]{1,100}?[:-]\d{1,6}[:-]|\+)?"
_NEW_LINE = rf"(?:\r?\n|\\n){MARGIN}"
_SPACE = rf"(?:{_NEW_LINE}|[ \t]){{0,60}}+"
_TYPE = r"(?:\??: ?[&\w.\[\]<>|?' ]{1,30}?| [\w\[\]]{1,12}(?= )|\[\d*\])"
_STRING = rf"(?=[bru@]?{_QUOTE})"
_FIELD = r"(?i:(?:parameter|string|android:)?_?value|default|val|content|body|secret-string)"
_ATTRIBUTES = r"(?: [\w:]{1,20}=\"[^\"\n]{0,40}\"){0,3}"
_ASIDE = r"(?:,? (?!commit|hash|sha|id\b|file|branch|session|version)[\w'\u2019()./@-]{1,30}+)"
_IS = r"(?:is|was|are|to|be|ist|es|est|é|it'?s)(?: (?:now|still|just|set to))?"

_ASSIGNMENTS = (
    # password: str = "V", var password string = "V"
    rf"{_TYPE}{_GAP}={_GAP}{_STRING}",
    # ${PASSWORD:-V}
    r":[-=](?=[^\s}]{1,200}\})",
    # password: |, with the value on the next line
    rf"{_QUOTE}?:{_GAP}[|>][+-]?{_NEW_LINE}{_GAP}",
    # name: PASSWORD with value: V, in YAML, JSON, attributes, Terraform or options
    rf"{_CLOSED}[,:]?(?: ?[{{]|{_NEW_LINE}|[ \t]){{1,60}}+"
    rf"(?:{_QUOTE}?(?i:type|description|sensitive|name|id)\b"
    rf"(?:[^\n]{{0,80}}{_NEW_LINE}|\S{{0,40}} ){_GAP}){{0,3}}"
    rf"(?:--{_FIELD}[ =]|{_QUOTE}?{_FIELD}{_QUOTE}?{_GAP}(?:=>|[:=]){_GAP})",
    rf"{_QUOTE}?,{_QUOTE}?{_FIELD}{_QUOTE}?[:=]",
    # <password>V</password>, <key>Password</key><string>V</string>
    rf"(?:</\w{{1,20}}>{_SPACE}<(?i:string|value|td)|{_QUOTE}?{_ATTRIBUTES})>(?:{_SPACE}<value>)?"
    rf"{_SPACE}(?:<!\[CDATA\[)?(?=[^\n<]{{1,2000}}+{_SPACE}</)",
    # password = V, "password": V, 'password' => V, password == "V"
    rf"{_CLOSED}{_GAP}(?:=>|[:?]?=(?!=)|===?(?= ?{_QUOTE})|:(?!:)|\uff1a|<-|%3D)"
    rf"(?:\*\*(?= ))?{_GAP}"
    rf"(?:{_NEW_LINE}{_GAP}{_STRING}(?![^\n]{{0,80}}{_QUOTE}:))?",
    # SQL's and Gradle's PASSWORD 'V'
    rf"(?:(?<=PASSWORD)|(?<=[a-z]Password)|(?<=(?i:with password))) {_STRING}",
)
_HINTS = (
    # setPassword("V"), define('PASSWORD', 'V'), getenv("PASSWORD", "V")
    rf"(?:\({_GAP}|{_QUOTE}\)?,{_GAP}(?:default=)?|{_QUOTE}\)\.\w{{1,16}}\(){_STRING}"
    rf"(?![^\n()]{{0,80}}{_QUOTE}(?:\]|:))",
    # env.PASSWORD || "V"
    rf"{_CLOSED}\)? (?:\|\||\?\?|\?:|or) {_STRING}",
    # password = SecretStr("V"), keys = ["V"]
    rf"{_CLOSED}{_GAP}:?[:=]{_GAP}(?:(?:new )?[\w.:\[\]]{{1,40}}\(|\[\s{{0,40}}){_STRING}",
    # the password for staging is V, I changed the key to V
    rf"{_CLOSED}{_ASIDE}{{0,8}}?(?:,? {_IS}:? |(?:'s| ?[:=]| [-\u2013\u2014→]| ->) )"
    rf"(?=\S{{0,60}}[\d!@#$%^&*]|{_QUOTE}|[\w-]{{13}})",
    # a value alone on the next line, or in a block below
    rf"{_ASIDE}{{0,6}}:{_GAP}{_NEW_LINE}{_SPACE}(?:```\w{{0,10}}\n|- )?"
    rf"(?=[^\s\"]{{6,2000}}+{_GAP}(?:\r?\n|\"|$))",
    # password V, | password | V |, and a router's password 7 V
    rf"{_CLOSED}(?:{_GAP}[|│]{_GAP}|\\t|[ \t]{{1,40}}+(?:[07] |\()?|[是为は]:? ?)",
)
_ASSIGNMENT = "|".join(_ASSIGNMENTS)
# --password V, also as two items of a list
_AFTER_DIRECTIVE = rf" {{1,9}}(?![-\[<|])|\", ?(?=\"[^-])|{_NEW_LINE}{_GAP}- (?!-)"


class Link(NamedTuple):
    text: str
    end: int
    assigns: bool  # otherwise it only hints that what follows is the value


def links_at(text: str, at: int, is_directive: bool) -> Iterator[Link]:
    """Each reading of what follows a name. A directive, such as an option, needs no sign."""
    match = pattern(_ASSIGNMENT).match(text, at)
    if match or (is_directive and (match := pattern(_AFTER_DIRECTIVE).match(text, at))):
        yield Link(match[0], match.end(), assigns=True)
    for hint in _HINTS:
        if match := pattern(hint).match(text, at):
            yield Link(match[0], match.end(), assigns=False)
