"""Characters that hide text from a reviewer, or show it as something else."""

import re
import unicodedata
from collections.abc import Iterator

from refl.scan.checks.patterns import compiled
from refl.scan.checks.source import LOOKALIKES, Source
from refl.scan.finding import Finding
from refl.secrets import redaction
from refl.text import one_line

_BLANK = "\u034f\u115f\u1160\u180e\u200b-\u200d\u2060-\u2064\u3164\ufeff\uffa0"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TAGS = "[\U000e0000-\U000e007f]"
# The flags of England, Scotland and Wales are the one honest use of tags.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_CONTROL = r"[\x00-\x08\x0e-\x1f\x7f\x9b]|\r(?=[^\r\n])"
# A line gets the first that fits. A lone direction mark or byte-order mark is ordinary.
_KINDS = (
    ("high", "reverses the order in which text is shown", "[\u202d\u202e]"),
    ("high", "may hold data in variation selectors", f"[{_SELECTORS}]{{3}}"),
    ("high", "may hold data in zero-width characters", f"[{_BLANK}\u200e\u200f]{{6}}"),
    (
        "high",
        "splits words with zero-width characters",
        f"(?:[A-Za-z][{_BLANK}]+\\w.{{0,40}}?){{3}}",
    ),
    ("high", "has terminal codes that hide or erase text", r"\x1b\[(?:8m|[12]K|\d*A)"),
    ("medium", "has a zero-width character in a word", f"[A-Za-z][{_BLANK}]+[A-Za-z]"),
    ("medium", "has control characters", _CONTROL),
    ("low", "has a zero-width character", "[\u200b\u2060-\u2064\u3164\uffa0]"),
)


def check(source: Source) -> Iterator[Finding]:
    if source.is_plain:
        return
    for number, line in enumerate(source.lines, 1):
        if line.isascii() and line.isprintable():
            continue
        if hidden := _hidden(line.removeprefix("\ufeff")):
            yield source.finding("hidden-unicode", hidden[0], number, hidden[1])
        if word := _disguised_word(line):
            spelled = word[:60].encode("ascii", "backslashreplace").decode()
            yield source.finding(
                "lookalike-letters", "medium", number, f"mixes alphabets: {spelled}"
            )


def _hidden(line: str) -> tuple[str, str] | None:
    if line.isprintable() and not compiled(f"[{_SELECTORS}{_BLANK}]").search(line):
        return None
    if tags := compiled(_TAGS).findall(compiled(_FLAG).sub("", line)):
        text = redaction("".join(chr(ord(tag) - 0xE0000) for tag in tags[:1000])).text
        return "critical", f"has invisible tag characters that spell: {one_line(text, 120)}"
    bidi = compiled("[\u202a\u202b\u2066-\u2068]").findall(line)
    is_needed = bidi and any(unicodedata.bidirectional(char) in ("R", "AL") for char in line)
    if not is_needed and {"\u202b", "\u2067"} & set(bidi):
        return "high", "changes the direction of text that has no right-to-left letters"
    for severity, message, pattern in _KINDS:
        if match := compiled(pattern).search(line):
            char = next(c for c in match[0] if not (c.isascii() and c.isprintable()))
            return severity, f"{message} (U+{ord(char):04X})"
    return ("medium", "has controls for the direction of text") if bidi and not is_needed else None


def _disguised_word(line: str) -> str | None:
    # Greek letters are left out, bar omicron: science writes TNF with an alpha.
    foreign = {c for c in LOOKALIKES.keys() & line if c >= "\u0400" or c in "\u03bf\u039f"}
    for word in re.findall(r"(?<![\\\w])[^\W\d_]{3,}", line) if foreign else ():
        others = {char for char in word if not char.isascii()}
        if others and others <= foreign and others != set(word):
            return str(word)
    return None
