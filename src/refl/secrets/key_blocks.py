"""Private keys: whole or cut off, and whatever a tool has put before or around each line."""

from collections.abc import Iterator

from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret

_CLUES = Clues(r"private~key private-lines secret~key openvpn crudjti")
_LABEL = r"(?:[A-Z0-9 ]{0,30}(?:PRIVATE|SECRET) KEY(?: BLOCK)?|OpenVPN Static key V1)"
_BEGIN = rf"----[- ]BEGIN {_LABEL}[- ]----|Private-Lines: \d{{1,3}}"
_END = rf"----[- ]END {_LABEL}[- ]----"
_BASE64 = r"[A-Za-z0-9+/=]"
_BREAK = r"(?:\\{1,4}[nr]|[^A-Za-z]){1,40}?"  # with line numbers, quotes or comment marks
# After words, such as a header, a file's name or a log's prefix, only a full line is the key's.
_NEXT_LINE = (
    rf"{_BREAK}{_BASE64}{{16,}}"
    rf"|(?:(?!----)[\s\S]){{0,160}}?(?<!{_BASE64}){_BASE64}{{48,}}"
)
_CLOSING = rf"[\s\S]{{0,160}}?{_END}"
_SHORT_LAST_LINE = rf"{_BREAK}(?=.?[a-z]{{0,14}}[A-Z\d+/=]){_BASE64}{{4,15}}(?=[\"'\\]|\r?\n|$)"
# A whole key file in base64, as Kubernetes and CI settings hold it. These are "PRIVATE KEY" at
# each of its three alignments.
_ENCODED = r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,20}(?:UFJJVkFURSBL|BSSVZBVEUgS0|QUklWQVRFIEtF)[\w+/=]+"


def find(searched: Searched) -> Iterator[Secret]:
    if not searched.has(_CLUES):
        return
    yield from begun(searched)
    yield from _tails(searched.text)
    for match in pattern(_ENCODED).finditer(searched.text):
        yield Secret(*match.span(), "private-key")


def begun(searched: Searched) -> Iterator[Secret]:
    """The keys whose first line is there."""
    text, end = searched.text, 0
    if "BEGIN " not in text and "Private-Lines" not in text:
        return
    while begin := pattern(_BEGIN).search(text, end):
        end = begin.end()
        while line := pattern(_NEXT_LINE).match(text, end):
            end = line.end()
        if end > begin.end():
            last = pattern(_CLOSING).match(text, end) or pattern(_SHORT_LAST_LINE).match(text, end)
            end = last.end() if last else end
            yield Secret(begin.start(), end, "private-key")


def _tails(text: str) -> Iterator[Secret]:
    """What `tail` shows of a key: the lines before its last."""
    done = 0
    for closing in pattern(_END).finditer(text):
        start = closing.start()
        lines = pattern(rf"{_BASE64}{{40,}}").finditer(text, max(done, start - 20_000), start)
        for line in reversed(list(lines)):
            if start - line.end() > 80 or "----" in text[line.end() : start]:
                break
            start = line.start()
        done = closing.end()
        if start < closing.start():
            yield Secret(start, done, "private-key")
