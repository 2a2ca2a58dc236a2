"""Credentials in addresses. Those in a query have names, and are found as any named value is."""

import re
from collections.abc import Iterator
from itertools import chain

from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.values import is_generated, is_random, is_stand_in

# A password equal to the user's name is a local default, and digits alone are a port.
_PASSWORD = (
    r"://([^\s:/@]{0,200}+(?:@[^\s:/@]{1,100}+)?):(?!\1@|\d+[/?,])"
    r"([^\s\"'`]{3,200}?)@(?=[\w\[$<{][^\s@/\"'`]{0,200}+(?!@))"
)
_TOKEN_AS_USER = r"://([\w.~%+=-]{16,300}+)(?::(?:x-oauth-basic|X)?)?@"
# Go's user:V@tcp(host), Oracle's user/V@host, and a line of .pgpass.
_WITHOUT_SCHEME = (
    r":([^\s:\"'`]{3,100})@(?:tcp|unix)\(",
    r"(?:thin:|(?:sqlplus|expdp|impdp)(?: -\w+)? )\w{1,40}/([^\s\"'`]{3,100})@",
    r":5432:[\w*-]{1,60}:[A-Za-z_*][\w.-]{0,60}:([^\s\"'`]{4,100})",
)
_WITHOUT_SCHEME_CLUES = Clues(r"tcp\( unix\( oracle:thin sqlplus expdp impdp :5432:")
_ADDRESS = r"://[^\s\"'`<>)\\?#/]*(?P<path>[^\s\"'`<>)\\?#]{0,600})[^\s\"'`<>)\\]{0,2000}"
_LONG_PART = r"([\w:=%+-]{16,})"
# Whoever has such an address can use it, so the random part of its path is the secret.
_OPENS_WITH_ITS_PATH = (
    r"(?i)hook|/(?:[a-z_-]*(?:token|secret|key)s?|auth|reset[\w-]*|[\w-]*reset|invit[a-z]+|verify"
    r"|confirm|magic[\w-]*|activate|trigger|ping|push|ingest|private[\w-]*)/|/bot(?=\d)"
    r"|(?:quiknode\.pro|hc-ping\.com)/"
    # An id would follow the name of its collection.
    r"|/(?:v\d+|api)/(?=[a-z\d]{20,}(?:/|$))"
)
_SOURCE_CODE = r"/(?:commits?|blob|tree|raw|pull)/|githubusercontent"
_QUERY_CODE = r"[?&](?:code|appid|hapikey|access|jwt|ticket)=([\w%.~+/=-]{20,})"
_QUERY_CLUES = Clues("code= appid= hapikey= access= jwt= ticket=")


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    if searched.has(_WITHOUT_SCHEME_CLUES):
        for shape in _WITHOUT_SCHEME:
            for match in pattern(shape).finditer(text):
                if not is_stand_in(match[1]):
                    yield Secret(*match.span(1), "url-password")
    if searched.has(_QUERY_CLUES):  # a log has the query without the host
        codes = pattern(_QUERY_CODE).finditer(text)
        yield from (Secret(*code.span(1)) for code in codes if is_random(code[1]))
    if "://" not in text:
        return
    yield from passwords(searched)
    for address in pattern(_ADDRESS).finditer(text):
        for part in chain(_beside_the_path(address), _in_the_path(address)):
            if is_random(part[1]):
                yield Secret(*part.span(1))


def passwords(searched: Searched) -> Iterator[Secret]:
    for match in pattern(_PASSWORD).finditer(searched.text) if "@" in searched.text else ():
        if not is_stand_in(match[2]):
            yield Secret(*match.span(2), "url-password")


def _beside_the_path(address: re.Match[str]) -> Iterator[re.Match[str]]:
    if user := pattern(_TOKEN_AS_USER).match(address.string, address.start()):
        yield user


def _in_the_path(address: re.Match[str]) -> Iterator[re.Match[str]]:
    text, (start, end) = address.string, address.span("path")
    if not pattern(_LONG_PART).search(text, start, end):
        return
    first = pattern(_LONG_PART).match(text, start + 1, end)
    if first and is_generated(first[1], 24):
        yield first
    elif text.endswith(("rtmp", "rtmps"), 0, address.start()):
        yield from pattern(_LONG_PART).finditer(text, start, end)
    sign = pattern(_OPENS_WITH_ITS_PATH).search(text, address.start(), end)
    if sign and not pattern(_SOURCE_CODE).search(address[0]):
        yield from pattern(_LONG_PART).finditer(text, max(start, sign.start()), end)
