"""Whether a person's sentence says a lesson again, judged by its words.

A request that keeps to a lesson has its words too: "run pnpm install" does not repeat "Use pnpm".
So the more plainly a sentence lays down a rule, the less of the lesson it needs to have.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from refl.claims.language import is_english
from refl.claims.relation import is_mirrored, relate
from refl.claims.terms import Claim, Term, claim_of
from refl.claims.tools import CODE, COMMAND, TOOLS
from refl.claims.words import ABOUT_RULES, NO_TOPIC, RIVALS, is_common, stem
from refl.learn.tones import Saying, Tone

# In every day's requests, so they tell little about which lesson is meant.
_WORK = "agent branch commit create fix merge pull push request review test update"
_EVERYDAY = NO_TOPIC | ABOUT_RULES | {stem(word) for word in _WORK.split()}
_PLENTY = 3  # in common, so that a missing or an added name no longer makes it another rule


class _Need(NamedTuple):
    weight: float  # of the terms that the two have in common
    of_lesson: float  # their share of the lesson
    of_clauses: float  # and of the sentence's clauses that have them


_NEEDS: dict[Tone, tuple[_Need, ...]] = {
    "plain": (_Need(2, 0.75, 0.6), _Need(4, 0.6, 0.6)),
    "insists": (_Need(1.5, 0.2, 0.6),),
    "reproaches": (_Need(1.5, 0.15, 0.5),),
    "blames": (_Need(1, 0.15, 0.3),),
}


def likeness(lesson: str, sayings: list[Saying]) -> float:
    """0 if the sentence does not say the lesson. Otherwise up to 1, to choose among lessons."""
    if not sayings:
        return 0
    rule, whole = _claim_of_lesson(lesson), claim_of(sayings[0].text)
    if rule.keys.isdisjoint(whole.keys):
        return 0
    best = max(_likeness(lesson, each) for each in sayings)
    if not best or any(each.tone == "blames" for each in sayings):
        return best
    is_a_change = _names_a_rival(rule, whole) or relate(lesson, sayings[0].text) == "contradicts"
    return 0 if is_a_change else best


@lru_cache(maxsize=1024)
def _claim_of_lesson(lesson: str) -> Claim:
    """The words of a command are values, however ordinary they are elsewhere."""
    code = " ".join(each[0] for pattern in (CODE, COMMAND) for each in pattern.finditer(lesson))
    claim, values = claim_of(lesson).core(), claim_of(code).keys - _EVERYDAY
    terms = (term._replace(exact=True) if term.key in values else term for term in claim.terms)
    return replace(claim, terms=tuple(terms))


def _names_a_rival(rule: Claim, said: Claim) -> bool:
    """As "no npm, use yarn" does, beside "Use pnpm, not npm"."""
    kinds = {RIVALS[key] for key in rule.affirmed() - said.affirmed() if key in RIVALS}
    return any(RIVALS.get(key) in kinds for key in said.affirmed() - rule.keys)


def _likeness(lesson: str, saying: Saying) -> float:
    rule, said = _claim_of_lesson(lesson), claim_of(saying.text)
    if not (common := [term for term in rule.terms if term.key in said.keys]):
        return 0
    said = said.core()
    if saying.tone == "blames":
        return _share(rule, said, rule.denied() & said.affirmed(), saying.tone)
    is_telling = len({term.key for term in common}) > 1 or any(map(_is_a_value, common))
    share = _share(rule, said, _agreed(rule, said), saying.tone) if is_telling else 0
    differences = (rule.affirmed() - said.keys) | (said.affirmed() - rule.keys)
    if not share and len(differences) > 1:
        return 0  # as nearly all do, before the slow comparisons
    if relation := relate(lesson, saying.text):
        return float(relation == "same" and (is_telling or saying.tone != "plain"))
    return share if is_english(saying.text) and not is_mirrored(lesson, saying.text) else 0


def _share(rule: Claim, said: Claim, shared: set[str], tone: Tone) -> float:
    """How much of the lesson the `shared` terms are, if that is enough in this tone."""
    if not shared - _EVERYDAY:
        return 0
    clauses = {term.clause for term in said.terms if term.key in shared}
    around = [term for term in said.terms if term.clause in clauses]
    weight = _weight(term for term in rule.terms if term.key in shared)
    if weight < _PLENTY and _is_of_another_thing(rule, around):
        return 0
    of_lesson = weight / _weight(rule.terms)
    of_clauses = _weight(term for term in around if term.key in shared) / _weight(around)
    is_enough = (
        weight >= need.weight and of_lesson >= need.of_lesson and of_clauses >= need.of_clauses
        for need in _NEEDS[tone]
    )
    return of_lesson if any(is_enough) else 0


def _agreed(rule: Claim, said: Claim) -> set[str]:
    """The terms that both have, unless one denies what the other affirms."""
    common = set(rule.keys & said.keys)
    at_odds = common - {key for key, _ in _stances(rule) & _stances(said)}
    # How far a negation reaches is a guess, so two that deny one thing may differ in a little.
    allowed = _EVERYDAY if (rule.denied() & said.denied()) - _EVERYDAY else frozenset()
    return common if at_odds <= allowed else set()


def _stances(claim: Claim) -> set[tuple[str, bool]]:
    """What comes before a negation goes both ways: "plans are not committed", "commit no plans"."""
    negated = {term.clause for term in claim.terms if term.denied}
    before = {(term.key, True) for term in claim.terms if term.clause in negated}
    return before | {(term.key, term.denied) for term in claim.terms}


def _is_of_another_thing(rule: Claim, said: list[Term]) -> bool:
    """It has none of the lesson's values, or a name of its own in place of one."""
    keys = {term.key for term in said}
    values = {term.key for term in rule.terms if _is_a_value(term)}
    lacks = any(_is_a_name(t) and t.key not in keys and not t.denied for t in rule.terms)
    adds = any(_is_a_name(t) and t.key not in rule.keys and not t.denied for t in said)
    return bool(values and not values & keys) or (lacks and adds)


def _weight(terms: Iterable[Term]) -> float:
    weights = {t.key: 0.5 if t.key in _EVERYDAY else 1.5 if _is_a_name(t) else 1 for t in terms}
    if "request" in weights:
        weights.pop("pull", None)  # a pull request is one thing
    return sum(weights.values())


def _is_a_value(term: Term) -> bool:
    return term.exact or term.key in TOOLS or term.key in RIVALS


def _is_a_name(term: Term) -> bool:
    return _is_a_value(term) or not is_common(term.word)
