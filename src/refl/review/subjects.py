"""Grouping changes by the telling words that they share. It needs no model."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import NamedTuple

from refl.claims.spelling import unaccented
from refl.claims.terms import claim_of
from refl.claims.words import stem
from refl.review.filler import FILLER
from refl.store.change import Change

REPEATED, OTHER = "Said more than once", "Everything else"
_CHARACTERS_READ = 400  # the subject of a long text is in its start
_WORD, _NAME = 1.0, 1.2  # a name is the likelier subject
_FILLER_STEMS = frozenset(map(stem, FILLER))
# Chinese and Japanese have no spaces. Runs of katakana, and pairs of kanji, stand in for words.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff]+")
_UNSPACED_WORD = re.compile("[\u30a1-\u30fa\u30fc]{2,}|(?=([\u3400-\u9fff]{2}))")


class Group(NamedTuple):
    heading: str
    changes: list[Change]


class _Word(NamedTuple):
    written: str
    weight: float


def by_subject(changes: list[Change]) -> list[Group]:
    """Each change is in one group: the first has what was said again, the last has the rest."""
    repeated = [change for change in changes if change.support[1] > 1]
    repeated.sort(key=lambda change: change.support, reverse=True)
    others = _by_shared_words([change for change in changes if change.support[1] <= 1])
    return [Group(REPEATED, repeated), *others] if repeated else others


def _by_shared_words(changes: list[Change]) -> list[Group]:
    words = [_telling_words((each.text or each.summary)[:_CHARACTERS_READ]) for each in changes]
    holders: dict[str, dict[int, float]] = defaultdict(dict)
    for place, found in enumerate(words):
        for key, word in found.items():
            holders[key][place] = word.weight
    # A word that most changes have, such as the product's name, tells none of them apart.
    most = max(len(changes) // 2, 6)
    holders = {key: places for key, places in holders.items() if len(places) <= most}
    words = [{key: found[key] for key in found if key in holders} for found in words]
    groups, rest = [], dict(enumerate(changes))
    while holders := {key: places for key, places in holders.items() if len(places) > 1}:
        key = max(holders, key=lambda key: sum(holders[key].values()))
        places = list(holders[key])
        members = [rest.pop(place) for place in places]
        shared = _shared_words(key, [words[place] for place in places])
        is_phrase = any(" ".join(shared).lower() in each.summary.lower() for each in members)
        groups.append(Group((" " if is_phrase else ", ").join(shared), members))
        for place in places:
            for each in words[place].keys() & holders.keys():
                del holders[each][place]
    groups.sort(key=lambda group: len(group.changes), reverse=True)
    return groups + ([Group(OTHER, list(rest.values()))] if rest else [])


def _telling_words(text: str) -> dict[str, _Word]:
    """By a key that a word's forms share, in the order of the text."""
    text = unicodedata.normalize("NFKC", text)
    terms = claim_of(_UNSPACED.sub(" ", text)).core().terms
    # Terms have lost their accents, which a heading needs.
    spellings = {unaccented(word): word for word in re.findall(r"\w+", text.lower())}
    found: dict[str, _Word] = {}
    for term in terms:
        word = term.word.lower()
        written = term.word if word in text.lower() else spellings.get(word, term.word)
        key = stem(written.lower())  # a term's own key is also that of its synonyms
        if key not in _FILLER_STEMS and re.search(r"[^\W\d]{2}", written):
            found.setdefault(key, _Word(written, _NAME if term.is_name or term.exact else _WORD))
    for match in _UNSPACED_WORD.finditer(text):
        if (word := match[1] or match[0]) not in FILLER:
            found.setdefault(word, _Word(word, _WORD if match[1] else _NAME))
    return found


def _shared_words(key: str, members: list[dict[str, _Word]]) -> list[str]:
    """The word that made the group, and up to two more that most of it has, in a text's order."""
    shared = Counter(each for words in members for each in words)
    common = [each for each, times in shared.most_common() if times > max(len(members) * 0.6, 1)]
    chosen = [key, *(each for each in common if each != key)][:3]
    order = list(max(members, key=lambda words: len(words.keys() & chosen)))
    chosen = [each for each in order if each in chosen]
    spellings = (Counter(w[each].written for w in members if each in w) for each in chosen)
    return [counts.most_common(1)[0][0] for counts in spellings]
