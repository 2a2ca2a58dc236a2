"""The rules that a lesson's wording states, found with no model.

A lesson is cut into sentences and clauses, and those make statements. A statement gives a rule only
if every word that could limit it is understood.
"""

from collections.abc import Iterator

from refl.enforce.rule import Rule
from refl.enforce.wording.advice import instead_of, setting_of, sparing
from refl.enforce.wording.bans import items_of
from refl.enforce.wording.building import rule_for
from refl.enforce.wording.commands import is_program
from refl.enforce.wording.demands import rivals_ruled_out, rule_demanded
from refl.enforce.wording.finishing import finished
from refl.enforce.wording.objects import Setting
from refl.enforce.wording.scopes import scope_of
from refl.enforce.wording.sentences import plain
from refl.enforce.wording.statements import Statement, statements_of
from refl.enforce.wording.things import Scope


def rules_for(text: str) -> list[Rule]:
    """Each has examples that hold. In doubt there is none."""
    statements = statements_of(text)
    rules: list[Rule] = []
    for each in statements:
        if each.forbids:
            rules += _forbidden(each, setting_of(each, statements))
        elif rule := rule_demanded(each):
            rules.append(rule._replace(action=each.action))
    # A ban that names a program says better than we can which rivals are meant.
    banned = (plain(word) for each in statements if each.forbids for word in each.phrase.split())
    if not any(map(is_program, " ".join(banned).lower().split())):
        for each in statements:
            if rule := rivals_ruled_out(each):
                rules.append(rule._replace(action=each.action, instead=instead_of(each.phrase)))
    return finished(rules)


def _forbidden(ban: Statement, setting: Setting) -> Iterator[Rule]:
    outer = Scope()
    for limit in ban.limits:
        if (scope := scope_of(limit)) is None:
            return
        outer = outer.joined(scope)
    for item in items_of(ban.phrase, ban.verb, outer, setting):
        for thing in item.things:
            if rule := rule_for(thing, item.scope, setting):
                action = "ask" if item.scope.asks or rule.action == "ask" else ban.action
                instead = "" if rule.first else setting.instead
                yield from sparing(rule._replace(action=action, instead=instead), setting)
