"""HTTP's credentials: a scheme and its token, and cookies. `X-Api-Key` is a name like any other."""

from collections.abc import Iterator

from refl.secrets import names
from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.values import is_invented, is_made_up, is_random, is_stand_in

_CLUES = Clues(r"bearer~ basic~(?=\S{8}) authorization cookie")
_BETWEEN = r"[\\\"'\]]{0,8}[ \t]{0,9}(?:=>|[:=,])?[ \t]{0,9}[\\\"'`]{0,8}"
_TOKEN = r"([\w.~+/=:|%!-]{7,}[\w=])"
_AUTHORIZATION = rf"(?i)authorization{_BETWEEN}[a-z][\w-]{{1,20}} (?:[a-z]{{1,12}}=\"?)?{_TOKEN}"
_SCHEME = rf"(?i)(?:bearer|basic) [\"'`]?{_TOKEN}"
_COOKIES = rf"(?i)cookies?{_BETWEEN}(?=[\w.%-]{{1,80}}=)"
_COOKIE = r"([\w.%-]{1,80})=\"?([^\s;\"'`\\]*)\"?(?:; ?)?"
_SETTINGS = ("path", "domain", "expires", "max-age", "samesite")


def find(searched: Searched) -> Iterator[Secret]:
    text, done = searched.text, 0
    for at in searched.places(_CLUES):
        if at < done:
            continue
        if header := pattern(_COOKIES).match(text, at):
            done = header.end()
            while cookie := pattern(_COOKIE).match(text, done):
                done = cookie.end()
                if _opens_a_session(cookie[1], cookie[2]):
                    yield Secret(*cookie.span(2))
        elif match := pattern(_AUTHORIZATION).match(text, at) or pattern(_SCHEME).match(text, at):
            token, done = match[1], match.end()
            is_header = ":" in text[at : match.start(1)] or match[0].startswith("Bearer")
            is_odd = is_header and (is_invented(token) or (len(token) > 15 and is_made_up(token)))
            if (is_odd or is_random(token)) and not is_stand_in(token):
                yield Secret(*match.span(1))


def _opens_a_session(name: str, value: str) -> bool:
    if name.lower() in _SETTINGS or len(value) < 6 or is_stand_in(value):
        return False
    return is_random(value) or (
        is_made_up(value) and (len(value) > 15 or bool(names.meaning(name)))
    )
