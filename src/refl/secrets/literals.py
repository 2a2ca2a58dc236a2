"""Where a value ends, quoted or bare."""

from typing import NamedTuple

from refl.secrets.clues import pattern

# The quotes may be escaped, as in JSON inside JSON, and the string may have a prefix: b"...".
_QUOTED = (
    r"(?:[bru]|[@$LN])?(?:(?P<escapes>\\{1,7})(?P<mark>[\"'])(?P<escaped>[^\n]{0,2000}?)"
    r"(?P=escapes)(?P=mark)"
    r"|(?P<quote>\"\"\"|'''|[\"'`]|&quot;)(?P<plain>(?:\\.|[^\n\\]){0,2000}?)(?P=quote)"
    r"|[“\u2018«「](?P<curly>[^\n”\u2019»」]{0,200})[”\u2019»」])"
)
# A mark such as `&` or `;` may be part of a password, so it ends one only where another
# setting, a tag or a new line follows.
_ENDS = (
    r"[\s\uff0c。、]|[&;,](?:amp;)?[A-Za-z_][\w.-]{0,30}(?: [A-Za-z]{1,12})?="
    r"|;[A-Z][a-z]+ [A-Z]|\\[nr]|</|\\*[\"'`](?![\w!@#$%^&*])|\]\]>"
)
_BARE = rf"(?:\\*[\"'`])?((?:(?!{_ENDS}).){{1,200}})"
_REST = r"[\w+/=.%-]*"


class Value(NamedTuple):
    start: int
    end: int
    text: str
    is_quoted: bool


def value_at(text: str, at: int) -> Value | None:
    """Of a very long bare value this is the start; `whole_end` finds the rest."""
    if match := pattern(_QUOTED).match(text, at):
        group = next(name for name in ("plain", "escaped", "curly") if match[name] is not None)
        return Value(*match.span(group), match[group], True) if match[group] else None
    if match := pattern(_BARE).match(text, at):
        bare = match[1].rstrip(".,;:)]}\\").removesuffix("**")
        return Value(match.start(1), match.start(1) + len(bare), bare, False) if bare else None
    return None


def whole_end(text: str, value: Value) -> int:
    rest = len(value.text) > 190 and not value.is_quoted and pattern(_REST).match(text, value.end)
    return rest.end() if rest else value.end
