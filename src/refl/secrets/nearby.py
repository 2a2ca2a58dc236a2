"""A value that could hardly be anything but a secret, close to a name that means one.

This covers the syntaxes and sentences that `links` does not know, so it asks more of the value.
"""

from collections.abc import Iterator

from refl.secrets.clues import pattern
from refl.secrets.found import Secret
from refl.secrets.names import Meaning, Name
from refl.secrets.values import is_generated, is_invented, is_stand_in

_REACH = 200  # characters
_ALONE = r"(?<![^\s\"'`=:>(,])"
_ENDED = r"(?![^\s\"'`<),;.\\])"
_TOKEN = rf"{_ALONE}(?=[A-Za-z_-]{{0,40}}+\d)[\w+-]{{20,200}}+={{0,2}}{_ENDED}(?!\.\w)"
_HEX_KEY = r"(?:0x)?[\da-f]{32}(?:[\da-f]{32})?"
_PASSWORD = rf"{_ALONE}(?=[A-Za-z!@#$%^&*_-]{{0,40}}+\d)[\w!@#$%^&*-]{{8,40}}+{_ENDED}(?!\.\w)"
_LIKE_A_PASSWORD = r"(?=.*[a-z])(?:.*\w[!@#$%^&*]|[A-Za-z_]{5,}\d{3,4}$|[A-Z][a-z]+-.*-\d\d$)"
_LABELLED_OTHERWISE = (
    r"(?:(?i:(?<![a-z])(?:id|sid|hash|sha\d*|md5|commit|digest|checksum|nonce|public|pub|etag"
    r"|user(?:name)?|login|host|name|branch|state|-u))|Id|ID)\b[^\w\n]{1,6}(?:is )?\Z"
)


def find(text: str, name: Name) -> Iterator[Secret]:
    start = name.end - len(name.text) - len(name.before)
    end = _reach(text, name)
    is_sure = name.meaning >= Meaning.TOKEN and not name.is_everyday_word
    for word in pattern(_TOKEN).finditer(text, start, end):
        is_key = is_generated(word[0]) or (is_sure and pattern(_HEX_KEY).fullmatch(word[0]))
        if is_key and _is_free(text, *word.span(), end):
            yield Secret(*word.span())
    if name.meaning == Meaning.PASSWORD and name.text.lower() != "pass":
        for word in pattern(_PASSWORD).finditer(text, start, end):
            is_one = pattern(_LIKE_A_PASSWORD).match(word[0]) and is_invented(word[0])
            if (is_one or is_generated(word[0], 12)) and _is_free(text, *word.span(), end):
                yield Secret(*word.span())


def _reach(text: str, name: Name) -> int:
    """The end of the name's line, or of the next if nothing more is on that."""
    after = text[name.end : name.end + _REACH]
    rest, _, below = after.partition("\n")
    below = below.partition("\n")[0]
    if len(rest) < 40 and pattern(r"[\s-]*(?:<\w+>)?[^\s:=]+\s*").fullmatch(below):
        return name.end + len(rest) + 1 + len(below)
    return name.end + len(rest)


def _is_free(text: str, start: int, end: int, reach: int) -> bool:
    """Whole, and not said to be something else."""
    is_cut = end == reach and text[end : end + 1].strip()
    is_labelled = pattern(_LABELLED_OTHERWISE).search(text, max(start - 20, 0), start)
    return not is_cut and not is_labelled and not is_stand_in(text[start:end])
