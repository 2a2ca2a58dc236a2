"""Naming conventions. A kind of thing has one prefix, one suffix and one letter case."""

import re
from functools import lru_cache
from typing import NamedTuple

from refl.claims.spelling import plainly
from refl.claims.terms import claim_of
from refl.claims.words import ABOUT_RULES, CHANGE, stem

_PARTS = re.compile(r"""(?<=[.;!]) |(?<=['"`]),? and """)
_VALUE = re.compile(
    r"""(?i)(?<![\w./-])(?:(?P<prefix>[a-z]\w{0,15}(?:_|[/.-](?=['"`])))"""
    r"""|(?P<suffix>(?:_|(?<=['"`])[.-])[a-z][\w.]{0,15}(?<!\.))"""
    r"|(?P<case>(?:upper|lower|camel|pascal|snake|kebab)[ _-]?case))(?![\w/-])"
)
_IS_ABOUT_NAMES = re.compile(r"(?i)\b(?:nam(?:e|ing)|prefix|suffix|start|begin|end)")
_HOW_TO_NAME = """naming prefix suffix start end letter string character declaring defining creating
    choosing update edit switch"""
_NO_SUBJECT = ABOUT_RULES | {stem(word) for word in (*_HOW_TO_NAME.split(), *CHANGE)}


class Naming(NamedTuple):
    subject: tuple[str, ...]  # the stems of, say, "private methods"
    aspect: str  # prefix, suffix or case
    value: str  # as it was written

    @property
    def key(self) -> tuple[tuple[str, ...], str, str]:
        spelt = re.sub("[ _-]", "", self.value.lower()) if self.aspect == "case" else self.value
        return self.subject, self.aspect, spelt


def renamed(old: str, new: str) -> list[tuple[Naming, Naming]]:
    """The conventions of `old` to which `new` gives another value, each with that one."""
    pairs = ((was, now) for was in namings(old) for now in namings(new))
    return [(was, now) for was, now in pairs if was[:2] == now[:2] and was.key != now.key]


@lru_cache(maxsize=4096)
def namings(text: str) -> tuple[Naming, ...]:
    if not _IS_ABOUT_NAMES.search(text):
        return ()
    return tuple(filter(None, map(_naming, _PARTS.split(text))))


def _naming(part: str) -> Naming | None:
    claim = claim_of(part)
    unwanted = claim.denied() | claim.former
    values = [each for each in _VALUE.finditer(part) if not claim_of(each[0]).keys & unwanted]
    subject = _first_noun_phrase(_VALUE.sub(",", part))
    if len({each[0] for each in values}) != 1 or not subject or _has_a_condition(part):
        return None
    return Naming(subject, values[0].lastgroup or "", values[0][0])


def _first_noun_phrase(text: str) -> tuple[str, ...]:
    phrase: list[str] = []
    for word in re.findall(r"\w[\w'-]*|,", plainly(text).lower()):
        if keys := [key for key in claim_of(word).keys if key not in _NO_SUBJECT]:
            phrase += sorted(keys)
        elif phrase:
            break
    return tuple(phrase)


def _has_a_condition(part: str) -> bool:
    """A rule for one language, folder or case stands beside the wider one."""
    terms = claim_of(_VALUE.sub(",", part)).core().terms
    return any(t.exact or t.is_name for t in terms) or bool(
        re.search(r"(?i)\b(?:if|unless|except)\b", part)
    )
