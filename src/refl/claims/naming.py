"""Naming conventions. A kind of thing has one prefix, one suffix and one letter case."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from refl.claims.spelling import plainly
from refl.claims.terms import claim_of
from refl.claims.words import ABOUT_RULES, CHANGE, stem

_PARTS = re.compile(r"""(?<=[.;!]) |(?<=['"`]),? and | and (?=start|begin|end|prefix|suffix)""")
_VALUE = re.compile(
    r"""(?i)(?<![\w./-])(?:(?P<prefix>[a-z]\w{0,15}(?:_|[/.-](?=['"`])))"""
    r"""|(?P<suffix>(?:_|(?<=['"`])[.-])[a-z][\w.]{0,15}(?<!\.))"""
    r"|(?P<case>(?:upper|lower|camel|pascal|snake|kebab)[ _-]?case))(?![\w/-])"
)
_IS_ABOUT_NAMES = re.compile(r"(?i)\b(?:nam(?:e|ing)|prefix|suffix|start|begin|end)")
_CONDITION = re.compile(r"(?i)\b(?:if|unless|except)\b")
_HOW_TO_NAME = """naming prefix suffix start end letter string character create choose update edit
    switch come"""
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
    claim, rest = claim_of(part), _VALUE.sub(",", part)
    unwanted = claim.denied() | claim.former
    values = [each for each in _VALUE.finditer(part) if not claim_of(each[0]).keys & unwanted]
    values = [each for each in values if not each["case"]] or values  # "a lowercase `x_`"
    if len({each[0] for each in values}) != 1 or not (subject := _subject(rest)):
        return None
    # A rule for one folder stands beside the wider one, and each language has its letter case.
    terms = claim_of(rest).core().terms
    is_narrow = any(term.exact or (term.is_name and values[0]["case"]) for term in terms)
    if is_narrow or _CONDITION.search(part):
        return None
    return Naming(subject, values[0].lastgroup or "", values[0][0])


def _subject(text: str) -> tuple[str, ...]:
    """The first noun phrase that "names" follows or a verb of naming leads to, else the first."""
    words = re.findall(r"\w[\w'-]*|,", plainly(text).lower())
    found: list[tuple[bool, tuple[str, ...]]] = []
    for has_keys, run in groupby(range(len(words)), lambda n: bool(_keys(words[n]))):
        places = list(run)
        beside = " ".join(words[places[0] - 1 : places[0]] + words[places[-1] + 1 :][:1])
        if has_keys:
            keys = tuple(key for n in places for key in _keys(words[n]))
            found.append((bool(_IS_ABOUT_NAMES.search(beside)), keys))
    return max(found, key=lambda each: each[0], default=(False, ()))[1]


def _keys(word: str) -> list[str]:
    return sorted(claim_of(word).keys - _NO_SUBJECT)
