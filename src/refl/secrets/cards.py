"""Payment card numbers: an issuer's prefix and length, and a right check digit."""

from collections.abc import Iterator

from refl.secrets.clues import Searched, compiled, pattern
from refl.secrets.found import Secret

_ZEROS = bytes.maketrans(b"123456789-", b"000000000 ")
_NUMBER = (
    r"(?<![\w./+-])(?:\d{14,19}|\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{3,4}))"
    r"(?![\w/]|[.-]\d)"
)
_ISSUED = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|6[245]\d\d|35\d\d)\d{12}|3[47]\d{13}|3[0689]\d{12}"
# One in ten of all numbers has a right check digit.
_OTHER_LABEL = (
    r"(?:(?i:(?<![a-z])(?:id|seed|size|bytes|hash|inode|order|trace)s?)|Id|ID)\W{1,5}\Z|\w\(\Z"
)


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    shape = searched.lower.translate(_ZEROS)
    if not compiled(rb"0000(?:0{10}| 0000(?:00| 0000) 000)").search(shape):
        return
    for match in pattern(_NUMBER).finditer(text):
        digits, start = match[0].replace(" ", "").replace("-", ""), match.start()
        if (
            pattern(_ISSUED).fullmatch(digits)
            and _passes_luhn(digits)
            and not pattern(_OTHER_LABEL).search(text, max(start - 12, 0), start)
        ):
            yield Secret(*match.span(), "card-number")


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
