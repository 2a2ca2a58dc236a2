"""Whether the value that goes with a name is the secret, or only speaks of it.

Three things count: how surely the name means a secret, whether the syntax assigns the value or only
hints at it, and whether the value could be a word, a variable or a call.
"""

from refl.secrets import names
from refl.secrets.clues import pattern
from refl.secrets.links import MARGIN
from refl.secrets.literals import Value
from refl.secrets.names import Meaning, Name
from refl.secrets.values import (
    is_identifier,
    is_invented,
    is_made_up,
    is_random,
    is_stand_in,
    opens_with_a_stray_mark,
)

_TYPE_OR_STATE = (
    r"(?i)(?:str(?:ing)?|text|bytes|bool(?:ean)?|int(?:eger)?|number|any|unknown|object|varchar"
    r"|char|yes|off|same|empty|blank|hidden|optional|invalid|incorrect|wrong|missing|unset|value"
    r"|include|omit|same-origin|write|read|input|await|prompt|reset|strong|weak|bcrypt|scrypt|auto"
    r"|bearer|basic|error|test|example|flag|options?|arguments?|when|with|from|instead|[a-z]{3,8}ed"
    r"|\w+(?:Error|Exception|Field|Input|Type))[?!]?"
)
_SENTENCE = (
    r"(?i)\b(?:the|an?|is|are|be|to|of|for|in|not|no|your|you|must|enter|invalid|required|please"
    r"|and|or|with|this|that|it|if|at|on|by|use|never|always|should|wrong|too|password|token|key"
    r"|secret|passe)\b|[.:?]$|^\W|[(){}=+]"
)
_MESSAGE = (
    r"^(?:an?|the|at|to|for|from|same|see|set|ask|use|leave)\b|\b(?:is|are|be|not|no|your?|must"
    r"|enter|invalid|required|please|this|should|wrong|too|pass\w*|token|key|secret|char\w*|here"
    r"|least|match|user\w*|empty|cannot|will|if|or|mot|senha|contrase\w*)\b"
)
_CALLED = (
    r"([&*!@$]?[A-Za-z_][\w.:?>!-]{0,80}+)[(\[<{]"
    r"(?:$|[bfr]?[\"'`]|[$&*\w.:, -]{0,80}+(?:$|[)\]>}(\[=]))"
)
_FUNCTION = r"^\D*$|[a-z]{4}\d{0,3}$|_"
_CODE = r"[(\[{](?:[\"'({\[]|[\w.]+[:,]?$)|[/^].*[\\\[]|[\w.]+\[:|\\[xu]"
_MEMBER = r"[A-Za-z_]\w*(?:\.[A-Za-z_]{2,}\d?)+|[A-Z]+(?:_[A-Z]+\d?)+|#\d+|\d+/\d+|\w+=\w*"
_REFERENCE = r"^[!&*:@$]|\.|::|->|^[A-Z]+_[A-Z_]+$"
_SHORT_VARIABLE = r"(?=.{0,19}$)_*[a-z]+(?:(?:[A-Z][a-z]+)+|_[a-z_]+)"
_BASE32 = r"(?=.*\d)[A-Z2-7]{16,}"
_ENGLISH_ENDING = r"(?:ly|ion|[ai]ble|ed|ing|ive|al|ary|[ae]nt|ous|ic|ate|ward)$"
_WORDS = r"[a-z]{3,10}(?: [a-z]{3,10}){3,23}"
_WHOSE = r"(?i)\W*(?:(?!(?:an?|the|your|forgot|reset|change)\b)[a-z-]+ ){1,2}"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


def as_assigned(text: str, name: Name, link: str, value: Value) -> Value | None:
    """The secret, which may be longer than the value's first word."""
    if len(value.text) < 3 or _is_no_literal(text, value):
        return None
    if _looks_like_one(name, value):
        return value
    if name.meaning not in (Meaning.TOKEN, Meaning.PASSWORD) or len(value.text) < 4:
        return None
    if pattern(_TYPE_OR_STATE).fullmatch(value.text) or _repeats(name, value.text):
        return None
    if "==" in link and name.meaning == Meaning.TOKEN:
        return None
    if value.is_quoted or (link.endswith(">") and "=>" not in link):
        return value if _are_its_words(name, value.text) else None
    return _as_bare_setting(text, name, link, value)


def is_hinted(text: str, name: Name, link: str, value: Value) -> bool:
    word = value.text
    if name.meaning == Meaning.PIN:
        return len(link) < 9 and _looks_like_one(name, value)
    is_plain_word = len(word) < 13 and word.isalpha() and not value.is_quoted
    if len(word) < 6 or is_plain_word or _is_no_literal(text, value):
        return False
    if name.meaning == Meaning.MAYBE:
        return _looks_like_one(name, value)
    if name.meaning == Meaning.TOKEN:
        is_told = link in (" is ", " is: ") and len(word) >= 10 and is_invented(word)
        return (
            is_told or is_random(word) or _is_strong(word) or bool(pattern(_BASE32).fullmatch(word))
        )
    if name.text.lower() == "pass":  # mostly the verb
        return len(link) < 5 and is_invented(word) and (_follows_user(name) or _is_strong(word))
    if is_invented(word) and not pattern(_MEMBER).fullmatch(word):
        return True
    if value.is_quoted and link == " " and word.count(" ") > 1:
        return not _is_message(word) and word.islower()
    is_told = link.endswith((" is ", " is: ", " was ", " to "))
    ends_in_a_number = link in (" is ", " is: ") and pattern(r"[a-z]{3}[._-]\d+$").search(word)
    return is_told and bool(ends_in_a_number or is_random(word) or _is_passphrase(value))


def _is_no_literal(text: str, value: Value) -> bool:
    if is_stand_in(value.text):
        return True
    if value.is_quoted:
        return value.text != value.text.strip()  # the gap between two strings
    if pattern(r"(?:Public|Private|Secret)Key\b").search(value.text):
        return True  # a type, such as Ed25519PrivateKey
    call = pattern(_CALLED).match(text[value.start : value.start + 200].partition("\n")[0])
    if call and not is_random(call[1]) and pattern(_FUNCTION).search(call[1]):
        return True
    return bool(pattern(_CODE).match(value.text)) and not opens_with_a_stray_mark(value.text)


def _looks_like_one(name: Name, value: Value) -> bool:
    word = value.text
    if name.meaning == Meaning.PIN:
        return word.isdigit() and (3 if "cv" in name.text.lower() else 4) <= len(word) <= 12
    if name.meaning == Meaning.MAYBE:
        is_plain = name.text.lower() in ("key", "keys") and not name.before.endswith(("?", "&"))
        may_be_an_id = is_plain or "sess" in name.text.lower()
        if not value.is_quoted and pattern(r"[(\[{|]").search(word):
            return False
        return is_random(word, 16) and not (may_be_an_id and pattern(_UUID).search(word))
    if " " in word or (pattern(_MEMBER).fullmatch(word) and not is_random(word)):
        return False
    if name.meaning == Meaning.PASSWORD:
        return is_made_up(word) and (word[-1].isdigit() or not is_identifier(word))
    if not pattern(r"[A-Za-z]").search(word):
        return len(word) >= 16
    return len(word) >= 8 and is_invented(word)


def _is_strong(word: str) -> bool:
    has_every_class = pattern(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?!.*[(/=.]).{8}").match(word)
    return bool(has_every_class) and is_invented(word)


def _repeats(name: Name, word: str) -> bool:
    """As in `password = db_password`, and `API_KEY = "api_key"`."""
    is_boast = pattern(r"(?i)super|^my|^top|^very").search(word)
    return len(word) < 40 and is_identifier(word) and bool(names.meaning(word)) and not is_boast


def _are_its_words(name: Name, words: str) -> bool:
    """Whether a string is the secret itself, and not its label, its field or its variable."""
    if " " in words:
        takes_phrases = name.meaning == Meaning.PASSWORD or "secret" in name.text.lower()
        return takes_phrases and not _is_message(words)
    if pattern(_MEMBER).fullmatch(words):
        return False
    if name.meaning == Meaning.PASSWORD:
        return words.isascii() or not words.isalpha()  # otherwise a translation of the label
    is_no_name = name.text.lower() == "secret" and words.isalpha() and not words.istitle()
    return len(words) >= 8 and (is_no_name or not name.is_everyday_word)


def _is_message(words: str) -> bool:
    """A passphrase may have a small word in it, but it does not speak of passwords or to a user."""
    if pattern(r"[a-z\d]+(?: [a-z\d]+){2,}").fullmatch(words):
        return bool(pattern(_MESSAGE).search(words))
    return bool(pattern(_SENTENCE).search(words))


def _as_bare_setting(text: str, name: Name, link: str, value: Value) -> Value | None:
    """Words without quotes are a secret in a setting, but not in code or in a sentence."""
    word, rest = value.text, text[value.end : value.end + 300]
    after = pattern(r"[\n\"`]").split(rest, 1)[0].rstrip()  # a string may hold the setting
    before = pattern(rf".*[\"`]|{MARGIN}").sub("", name.before, 1)
    if pattern(_REFERENCE).search(word) or not word.isascii():
        return None
    if name.meaning == Meaning.TOKEN and (len(word) < 8 or name.is_everyday_word):
        return None
    if phrase := _phrase(name, before, value, after):
        return phrase
    is_variable = name.text.isupper() or name.text.startswith("-") or "." in name.text
    if link == "=" and name.before.endswith((";", "?", "&")):
        return value
    is_name_in_code = not is_variable and pattern(_SHORT_VARIABLE).fullmatch(word)
    if link in ("=", ":-") and not is_name_in_code and not after.startswith((",", ")")):
        return value
    if link.isspace():
        return None if word.isupper() or name.meaning == Meaning.TOKEN else value
    if is_name_in_code:
        return None
    starts_line = not pattern(r"[A-Za-z]{2}|[({]").search(before) or (
        len(word) >= 8 and pattern(_WHOSE).fullmatch(before)
    )
    if (starts_line or _follows_user(name)) and (not after or after.startswith((" #", "\\n"))):
        return value
    return value if name.meaning == Meaning.PASSWORD and _is_passphrase(value) else None


def _phrase(name: Name, before: str, value: Value, after: str) -> Value | None:
    """Four words or more to the end of the line, which make no sentence."""
    words = value.text + after
    if name.meaning != Meaning.PASSWORD or len(before.split()) > 2:
        return None
    if pattern(_WORDS).fullmatch(words) and not pattern(_SENTENCE).search(words):
        return value._replace(end=value.end + len(after))
    return None


def _follows_user(name: Name) -> bool:
    return bool(pattern(r"(?i)\b(?:user(?:name)?|login)\b[:= ]+\S+\W+$").search(name.before))


def _is_passphrase(value: Value) -> bool:
    word = value.text
    if pattern(_TYPE_OR_STATE).fullmatch(word) or names.meaning(word[:100]):
        return False
    if value.is_quoted:
        return not _is_message(word) and not pattern(r"[_.]|[a-z][A-Z]").search(word)
    is_long = pattern(r"[A-Z]?[a-z]{13,}|[A-Za-z]{3,}(?:-[A-Za-z]{3,}){3,}").fullmatch(word)
    return bool(is_long) and not pattern(_ENGLISH_ENDING).search(word)
