"""Whether a text has a term: as it is, in another form, misspelt or abbreviated."""

import re
from difflib import get_close_matches
from itertools import pairwise

from refl.claims.terms import Claim, Term, claim_of
from refl.claims.tools import TOOLS
from refl.claims.words import GRAMMAR, LIGHT_NOUNS, NUMBERS, ORDINALS, RIVALS, UNITS, is_common


def absent_from(source: str, text: str) -> list[Term]:
    """The terms of `text` that `source` lacks. Exact values must match exactly."""
    known, claim = claim_of(source), claim_of(text)
    spelt_out = _spelt_out(known, text)
    return [
        term
        for term in claim.terms
        if not _occurs(term, known, claim) and term.word.lower() not in spelt_out
    ]


def _occurs(term: Term, known: Claim, own: Claim) -> bool:
    word = term.word.lower()
    if word in LIGHT_NOUNS:
        return True
    if term.key in known.keys or (word.isalpha() and word in known.words):
        return True
    if term.exact:
        return _is_spelt_otherwise(term.key, known)
    if any(term.key in re.split(r"[\W_]+", each.key) for each in known.terms if each.exact):
        return True
    # A misspelling is never itself a known word, and one name never stands for another.
    others = [
        each
        for each in known.terms
        if not each.exact
        and not any(term.key in kind and each.key in kind for kind in (RIVALS, UNITS, TOOLS))
        and not (term.is_name and each.is_name and not each.word.isupper())
    ]
    if any(_same_root(term.key, each.key) for each in others):
        return True
    unused = [each.word.lower() for each in others if each.key not in own.keys]
    if any(_abbreviates(short, word) or _abbreviates(word, short) for short in unused):
        return True
    alike = [each.word.lower() for each in others if each.word[0].lower() == word[0]]
    return bool(get_close_matches(word, alike, 1, 0.8))


def _is_spelt_otherwise(value: str, known: Claim) -> bool:
    """As `4th-grade` is "fourth grade", `2pm` may be "two", and `Node.js` is "node"."""
    numbers = {NUMBERS.get(w.removesuffix("s")) or ORDINALS.get(w) or w for w in known.words}
    digits = {word for word in known.words if word.isdecimal()}  # may be parts of another value
    said = known.keys | (numbers - digits)
    if "one" in known.words:
        said |= {"1"}
    hour = re.sub(r"(?<=\d)(?:[ap]m|st|nd|rd|th|s)$|\.js$", "", value)
    if hour in said or (hour.isdecimal() and hour == value and said & {f"{hour}am", f"{hour}pm"}):
        return True
    parts = re.split(r"(?<=\w)[-/](?=\w)", value)
    return len(parts) > 1 and all(_is_spelt_otherwise(each, known) for each in parts)


def _same_root(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= 4 and (one.startswith(other) or other.startswith(one))


def _abbreviates(short: str, word: str) -> bool:
    """As `wknd`, `tf` and `tues` do."""
    letters = iter(word)
    fits = 2 <= len(short) <= 4 and len(short) < len(word) and short[0] == word[0]
    return fits and (len(short) == 2 or not is_common(short)) and all(c in letters for c in short)


def _spelt_out(known: Claim, text: str) -> set[str]:
    """The words of a text whose initials the source has as one word, as in `EU`."""
    words = re.findall(r"[a-z]+", text.lower())
    initials = "".join(word[0] for word in words)
    # And those that it has run together, as in `wifi`.
    found = {word for pair in pairwise(words) if "".join(pair) in known.words for word in pair}
    for short in known.words - GRAMMAR - set(words):
        for form in {short, short[:2]} if 2 <= len(short) <= 3 else {short}:
            if 2 <= len(form) <= 4 and (start := initials.find(form)) >= 0:
                found.update(words[start : start + len(form)])
    return found
