"""Secrets in a skill's files. Changing code can break it, so only the surest shapes count."""

from collections.abc import Iterator
from itertools import chain

from refl.secrets import key_blocks, tokens, urls
from refl.secrets.clues import Searched, pattern
from refl.secrets.found import Secret

ALLOWLIST = "pragma: allowlist secret"  # detect-secrets' own mark for a line that is harmless

_ASSIGNED = (
    r"(?:(?<=PASS)W(?:OR)?D)?(?:=|\s?[:=]\s?[\"'])"
    r"((?=\S{0,99}\d)(?=\S{0,99}[a-z])[\w+/=-]{12,2000}+)(?![^\s\"';,])"
)
_EXAMPLE = (
    r"^(?:\$[A-Z_{(]|[<{%*\[])"
    r"|(?i:xxxx|your[_ -]|\.\.\.|process\.env|os\.environ)"
)


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    for secret in chain(
        key_blocks.begun(searched),
        tokens.find(searched),
        urls.passwords(searched),
        _variables(searched),
    ):
        rest_of_line = text[secret.end : secret.end + 500].partition("\n")[0]
        is_example = pattern(_EXAMPLE).search(text[secret.start : secret.end])
        if not is_example and ALLOWLIST not in rest_of_line:
            yield secret


def _variables(searched: Searched) -> Iterator[Secret]:
    for name in filter(searched.text.__contains__, ("PASS", "SECRET", "TOKEN", "KEY")):
        for match in pattern(name + _ASSIGNED).finditer(searched.text):
            yield Secret(*match.span(1))
