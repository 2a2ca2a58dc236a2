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
_VERB = r"(?:start|begin|end|prefix|suffix) "
_TWO_AT_ONCE = re.compile(
    rf"(?i)(?P<first>(?P<opening>(?:always )?{_VERB})(?P<subject>[\w ]+) with [\w ]*\S+?),? and "
    r"(?P<second>[\w ]+ with [\w ]*\S+)"
)
_CONDITION = re.compile(r"(?i)\b(?:if|unless|except)\b")
_HOW_TO_NAME = """naming prefix suffix start end letter string character create choose update edit
    switch come regarding"""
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


def apart(lesson: str) -> list[str]:
    """A sentence that gives two conventions as two, so that each can later change alone."""
    match = _TWO_AT_ONCE.fullmatch(lesson)
    if not match:
        return [lesson]
    second = re.sub(r"\bthem\b", lambda _: match["subject"], match["second"])
    if not re.match(rf"(?:always )?{_VERB}", second):
        second = match["opening"] + second
    both = [f"{match['first']}.", second[0].upper() + second[1:]]
    return both if all(len(namings(each)) == 1 for each in both) else [lesson]


@lru_cache(maxsize=4096)
def namings(text: str) -> tuple[Naming, ...]:
    if not _IS_ABOUT_NAMES.search(text) or not _VALUE.search(text):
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
    if any(term.exact for term in terms) or _CONDITION.search(part):
        return None
    language = [term.key for term in terms if term.is_name and values[0]["case"]]
    return Naming((*language, *subject), values[0].lastgroup or "", values[0][0])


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
