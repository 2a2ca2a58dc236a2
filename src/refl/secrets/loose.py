"""The words in a stretch of text that could hardly be anything but a key or a password.

No syntax says that they are values, so their own look has to.
"""

from collections.abc import Iterator
from functools import lru_cache

from refl.secrets.clues import pattern
from refl.secrets.found import Secret
from refl.secrets.runs import long_runs
from refl.secrets.values import is_generated, is_random, is_stand_in

_WORD = (
    r"(?<![^\s\"'`=:>(,\[“«\u3000-\u9fff\uff00-\uffef])"
    r"(?=[^\s\"'`=:<>(),\d]{0,60}+\d)[^\s\"'`=:<>(),\[\]”»\\\u3000-\u9fff\uff00-\uffef]{7,200}+"
)
_HEX_KEY = r"(?i:0x)?(?:[\da-f]{32,128}|[\dA-F]{32,128})"
_TERM = (
    r"(?i:sha|md|base|utf|aes|rsa|pbkdf|argon|latin|iso|oauth|u?int|float|pkcs|wpa|ipv|rfc|cve|tls"
    r"|ssl|http|python|node|win|arm|amd|bip|erc|secp|curve|chacha|poly|fido|sqlite|route|jdk|java"
    r"|log|neo|auth|boto|psycopg|ubuntu|gpt|fips|issue|step|phase|line|test|user|item"
    r"|windows|iphone|android|ios|office|postgres|mysql|release|sprint|version|chrome)[_-]?\d+"
    r"|(?i:ed25519|i18n|l10n|a11y|k8s|e2e|b2[bc]|p2p|[2m]fa|ec2|x509|1password|mb4)"
    r"|(?<![A-Za-z])(?i:[hre]s\d{3}|[a-z]\d+(?![a-z\d]))|[Vv]\d+(?:\.\d+)*"
)
_MARKED = r"(?=.*[a-z])(?!.*(?:[{}|;]|/.*#|-[a-z]+#\d+$|@\d+\.\d|@[\w-]+\.[a-z]{2})).*\w[!@#$%^&*]"
_NUMBERED = (
    r"(?![Tt]est[A-Z_])(?:[^\W\d]{5,}\d{3,4}[a-z]?"
    r"|(?=.*[A-Z][a-z]{2})[A-Za-z]{3,}(?:[-/._+][A-Za-z]{2,})*[-/._+]?\d{2,4}"
    r"|[A-Z][a-z]{3,}\d[A-Z][a-z]+)"
)
_DIGIT_FOR_A_LETTER = (
    r"(?=.{8})(?=.*[A-Za-z][01345][a-z]{2})(?=.*[g-z])[A-Za-z\d]+(?:[._-][A-Z\d]\w*)*"
)
_JOINED_WORDS = r"(?![a-z]+\d$)[A-Za-z]{4,}(?:[-._][A-Za-z]{2,})*[-._]?[1-9]\d{0,3}(?:[a-z]{3,})?"
# What tells of a value: a verb in one of several languages, a sign, a quote, or a line of its own.
_TELLS = r"(?:\b(?:is|was|it's|now|use|try|tried|ist|lautet|es|est|é|är|là) |[:=] ?|[\"'`\n])\Z"
_GIVEN = r"(?i)(?:\bis |[:=] ?|[\"'`]|--[a-z-]+ |(?:secret|token|key)\n|(?:secret|token|key) )\Z"
_LABELLED_OTHERWISE = (
    r"(?:(?i:(?<![a-z])(?:id|sid|hash|sha\d*|md5|challenge|commit|digest|checksum|nonce|public|pub|etag|tx"
    r"|user(?:name)?|login|host|server|name|branch|state|address|database|ssid|-u|-h"
    r"))|Id|ID)\b[^\w\n]{1,6}(?:is )?\Z|\b(?:in|into|in to|on|from|of|at) \Z"
)


def keys(text: str, start: int, end: int, *, is_sure: bool) -> Iterator[Secret]:
    """Hashes look like keys in hexadecimal, so those count only where a secret is sure to be."""
    if not any(long_runs(text[start:end], "_+/-", 20)):
        return
    for found, word in _words(text, start, end):
        if _is_key(word, is_sure) and _is_free(text, found):
            yield found


def passwords(text: str, start: int, end: int) -> Iterator[Secret]:
    """Keys too, since one can serve as a password."""
    for found, word in _words(text, start, end):
        is_told = pattern(_TELLS).search(text, max(found.start - 8, 0), found.start)
        is_one = _is_key(word, True) or is_password(word, bool(is_told))
        if is_one and _is_free(text, found):
            yield found


@lru_cache(1024)
def is_password(word: str, is_sure: bool = False) -> bool:
    """Where one is sure to be, a shape that branches and hosts also have is enough."""
    if not 7 <= len(word) <= 64 or " " in word:
        return False
    if not pattern(r"\d").search(pattern(_TERM).sub("", word)) and not is_generated(word, 10):
        return is_sure and bool(pattern(r"[A-Za-z]\w+[!@#$^&*]\w*").fullmatch(word))
    return bool(
        pattern(_MARKED).match(word)
        or (pattern(r"[\w!@#$%^&*+~-]+").fullmatch(word) and is_generated(word, 9))
        or pattern(_NUMBERED).fullmatch(word)
        or pattern(_DIGIT_FOR_A_LETTER).fullmatch(word)
        or (is_sure and pattern(_JOINED_WORDS).fullmatch(word))
    )


def _is_key(word: str, is_sure: bool) -> bool:
    if len(word) < 20 or not pattern(r"[\w+/-]+").fullmatch(word):
        return False
    if "/" in word and (not is_sure or pattern(r"[_-]|^/|[a-z]{4}/|/[a-z]{4}").search(word)):
        return False
    is_plain_key = pattern(_HEX_KEY).fullmatch(word) or (word.isalnum() and is_random(word))
    return (is_sure and bool(is_plain_key)) or is_generated(word)


def _words(text: str, start: int, end: int) -> Iterator[tuple[Secret, str]]:
    if not pattern(r"[0-9]").search(text, start, end):
        return
    for match in pattern(_WORD).finditer(text, start, end):
        after = text[match.end() : match.end() + 1]
        is_cut = match.end() == end and after.strip(" \r\n\"'`)")
        if not is_cut and after != "(":
            word = match[0].rstrip(".;?").removesuffix("**")
            yield Secret(match.start(), match.start() + len(word)), word


def _is_free(text: str, found: Secret) -> bool:
    """Not said to be something else, and not itself a name."""
    start, end, _ = found
    is_labelled = pattern(_LABELLED_OTHERWISE).search(text, max(start - 20, 0), start)
    is_name = text.endswith("Key", start, end) or pattern(r"[\"']?(?: ?= ?\S\S|:\S)").match(
        text, end
    )
    if is_labelled or is_name or is_stand_in(text[start:end]):
        return False
    may_be_a_commit = pattern(r"[\da-f]{40}").fullmatch(text, start, end)
    return not may_be_a_commit or bool(pattern(_GIVEN).search(text, max(start - 16, 0), start))
