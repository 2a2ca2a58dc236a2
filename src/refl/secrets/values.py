"""What a value looks like: random, made up by a person, or standing in for something else."""

from refl.secrets.clues import pattern

_JUDGED = 200  # characters
_PLACEHOLDER = r"""(?x)
    ^(?: \$\{ | \$\( | \{\{ | \{% | \#\{ | <% | %\{ | \$env: )
  | ^(?: \$(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*\d?|\d)(?:(?:->|[./:\[]).*)?
       | %[a-z](?:\W.*)? | %[A-Za-z_]+\d?% | %\(\w+\)s
       | <[\w\ .|/:-]+>? | \{[\w.\[\]'"()]*(?:![rs])?\}? | \[[A-Za-z\ _-]*\]?
       | @[A-Za-z_.]+@? | __\w+__ | \W+ | (?:op|vault|file|env|ssm|arn|ref\+\w+):.* | ENC[\[(].*
       | (?i: pass(?:word|wd)?|pwd|secret|token|true|false|none|null|nil|undefined|todo|tbd|n/a
            | change[_-]?(?:me|it) ) )$
  | \$\{\w | \{\{.*\}\} | \.\.\. | … | \*\*\* | •••
  | (?i: (?<![a-z])your[_\ -] | [_-]here$ | (?<![a-z\d])x{4} | x{6} | redacted | placeholder
       | ^replace[_-] | process\.env | os\.environ )
"""
_REGEX = r"\[[^\]]*(?:a-[zf]|A-[ZF]|0-9|\\[wWdsx])|\(\?[:P=!]|\\[wds][+*{]"
_HASH = r"\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$|sha\d+[:-]|pbkdf2[_:]"
_PLACE = (
    r"(?:[a-z][a-z+.-]*://|~/|\.\.?/|[A-Z]:\\).*|(?:/[a-z._][a-z\d._-]*)+/?|/[A-Z][a-z]+/[\w./-]+"
    r"|[\w./-]+\.(?:pem|key|json|ya?ml|txt|env|crt|p12|toml|md|py|[jt]sx?|go|rs|rb|sh)(?::\d+)*"
    r"|[\w.+-]+@[a-z\d-]+\.[a-z.]{2,}"
)
_IDENTIFIER = (
    r"[&*@:$!]?[A-Za-z_]++"
    r"(?:(?:\??\.|::|->|[/:-]|(?<=_))(?:[a-z]\d+[a-z]|[A-Za-z_]++\d{0,2}+|\d{1,3}+))*+"
)
_UNBROKEN = r"[A-Za-z0-9]{8}|[^\w./:-]|^(?:[A-Za-z\d]{4,6}-){3}"
_DATE = r"(?<![\dA-Za-z])20\d\d-?[01]\d-?[0-3]\d"
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])"
_UNSPEAKABLE = r"(?i)[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]|^[a-f]+$|[jvwxz][^aeiouyslnrhpt]"
_TECHNICAL = (
    r"(?i)(?:sha|md|base|utf|aes|rsa|[hre]s|pbkdf|argon|latin|iso|oauth|u?int|float|[uifvx]"
    r"|ed|pkcs|wpa|ipv)-?\d+(?:[a-z]{0,2}|[-/].*)"
    r"|\d+(?:[.,-]\d+)*[+%]?-?(?:[a-z]{1,2}|chars?|bits?|bytes?)"
    r"|\d+\+?-[a-z-]+|[12](?:password|fa)|\d{4}-\d\d-\d\d.*|v?\d+(?:\.\d+)+|[\d.]+-[\d.]{1,3}"
)


def is_stand_in(value: str) -> bool:
    """A variable, a blank, a mask, a pattern, a hash, or the place where the secret is."""
    value = value[:_JUDGED]
    if opens_with_a_stray_mark(value):
        return False
    return bool(
        pattern(_PLACEHOLDER).search(value)
        or pattern(_REGEX).search(value)
        or pattern(_HASH).match(value)
        or pattern(_PLACE).fullmatch(value)
    )


def opens_with_a_stray_mark(value: str) -> bool:
    """A generated password may open as a variable or a blank does."""
    return bool(pattern(r"[$@<{(\[][A-Za-z\d]+").fullmatch(value)) and is_generated(value[1:], 8)


def is_random(value: str, least: int = 12) -> bool:
    """Made by a machine: mostly not words, and not a plain number."""
    value = value[:_JUDGED]
    if len(value) < least or " " in value or not value.isascii():
        return False
    for run in pattern(r"[A-Za-z0-9]{12,}").findall(value):
        if len(pattern(r"\d[A-Za-z](?![a-z]{3})|[a-z][A-Z](?![a-z]{2})").findall(run)) >= 3:
            return True
    if not pattern(_UNBROKEN).search(value) or pattern(_DATE).search(value):
        return False
    words = [w for w in pattern(_WORD).findall(value) if not pattern(_UNSPEAKABLE).search(w)]
    has_letters = any(map(str.isalpha, value))
    return has_letters and sum(map(len, words)) < 0.45 * sum(map(str.isalnum, value))


def is_generated(value: str, least: int = 20) -> bool:
    """Random in both cases, unlike a hash, and without the prefix of an id, such as `msg_`."""
    if value.islower() or value.isupper() or pattern(r"[a-z]{2,12}[_-]|sha\d").match(value):
        return False
    return is_random(value, least) and not pattern(r"(?:[A-Z][a-z]{3,}\w{0,4}?){3}").search(value)


def is_made_up(value: str) -> bool:
    """Like a password and unlike a word: it has digits, or marks where writing has none."""
    value = value[:_JUDGED]
    if len(value) < 5 or pattern(_TECHNICAL).fullmatch(value):
        return False
    is_odd = pattern(r"\d|\w[!@#$%^&*+=~?]+\w|[@#$%^&]|\w!$").search(value)
    return bool(is_odd and pattern(r"[A-Za-z\d]").search(value)) or is_random(value)


def is_invented(value: str) -> bool:
    """Made up, and with no other reading: not a name, a count or a sentence."""
    if " " in value or not is_made_up(value) or (value.isdigit() and len(value) < 6):
        return False
    return not is_identifier(value) or bool(
        pattern(r"[A-Z][a-z]+(?:-[A-Za-z]+)*-\d\d+").fullmatch(value)
    )


def is_identifier(value: str) -> bool:
    """A name in code, or of a resource, which may have a number for a part: `prod-db-v2`."""
    return len(value) < 100 and bool(pattern(_IDENTIFIER).fullmatch(value)) and not is_random(value)
