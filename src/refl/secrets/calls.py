"""The strings given to a call that logs in, signs or decrypts, in any language."""

from collections.abc import Iterator

from refl.secrets import loose
from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.values import is_random, is_stand_in

_VERBS = """
    auth login logon log_in sign cred crypt cipher hmac jwt keystore pkcs unlock bind connect
    passw hashpw checkpw secret pbkdf wallet apikey api_key _pw certificate cookie
    send_keys client
"""
_OPENED = r"[\w.:]{0,40}+\("
_CLUES = Clues(" ".join(verb + _OPENED for verb in _VERBS.split()))
_PART = r"\"([^\"\n]{0,200})\"|'([^'\n]{0,200})'|[()]"
_REACH = 300  # characters
_APP_PASSWORD = r"[a-z]{4}(?: [a-z]{4}){3}"
_LABELLED_OTHERWISE = (
    r"(?i)(?:id|user|name|host|database|db|alg\w{0,6}|issuer|aud\w{0,5}|sub|hash)"
    r"\W?\s?[:=]\W{1,4}\Z"
)
_IS_FOR_A_USER = r"(?i)login|logon|cred|connect|bind|auth"


def find(searched: Searched) -> Iterator[Secret]:
    text, done = searched.text, 0
    for at in searched.places(_CLUES):
        is_other = text[max(at - 2, 0) : at + 4].lower() in ("design", "assign")
        if at < done or is_other or text.startswith(("author", "Author", "signal", "Signal"), at):
            continue
        opened = text.index("(", at)
        depth, may_name_a_user = 0, pattern(_IS_FOR_A_USER).search(text, at, opened)
        for part in pattern(_PART).finditer(text, opened, opened + _REACH):
            done = part.end()
            if part.lastindex:
                start, end = part.span(part.lastindex)
                is_first = part.start() == opened + 1  # often a user, a host or a resource
                is_user = may_name_a_user and is_first and text.startswith(",", done)
                is_sure = not is_first and text.endswith((", ", ","), 0, part.start())
                if not is_user and _is_secret(text, start, end, is_sure):
                    yield Secret(start, end)
            elif not (depth := depth + (1 if part[0] == "(" else -1)):
                break


def _is_secret(text: str, start: int, end: int, is_sure: bool) -> bool:
    word = text[start:end]
    if len(word) < 7:
        return False
    is_key = pattern(r"[\w+/]{16,}=*").fullmatch(word) and is_random(word)
    if not (is_key or loose.is_password(word, is_sure) or pattern(_APP_PASSWORD).fullmatch(word)):
        return False
    is_labelled = pattern(_LABELLED_OTHERWISE).search(text, max(start - 16, 0), start)
    return not is_labelled and not is_stand_in(word)
