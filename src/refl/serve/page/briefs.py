"""A change in the few words of a list, which for a plain memory are all that it does."""

from dataclasses import replace
from typing import Any

from refl.api.store_pair import StorePair
from refl.propose.rule_changes import rule_changes
from refl.recall.user_scope import UserScope
from refl.review import facts, glance
from refl.review.replay import Replayer
from refl.review.rule_lines import RuleLine, rule_lines
from refl.serve.discretion import change_json
from refl.serve.reviewers import Review
from refl.store.change import Change
from refl.text import one_line

_LONGEST_TEXT, _LONGEST_QUOTE = 1500, 400
_EVERYONE = "shared with everyone"  # not "for everyone", since a user can have that name

Json = dict[str, Any]


def brief(review: Review, change: Change, replayer: Replayer | None = None) -> Json:
    change = discreet(review, change)
    words = (change.text if change.kind == "memory" else None) or change.summary
    replaces = change.supersedes if change.supersedes != change.text else None
    is_cut = max(len(words), len(replaces or "")) > _LONGEST_TEXT
    is_whole = bool(change.files and change.blobs)  # a purge leaves a receipt without its files
    reason = glance.needs_diff(change) if is_whole else "erased"
    quotes = [each.quote for each in change.evidence[:1] if not facts.is_verbatim(each, change)]
    return {
        "id": change.id,
        "sha256": change.sha256,
        "kind": change.kind,
        "state": facts.state_of(change),
        "words": one_line(words, _LONGEST_TEXT // 5) if len(words) > _LONGEST_TEXT else words,
        "replaces": replaces and replaces[:_LONGEST_TEXT],
        **scope_of(review, change),
        "support": facts.support_in_words(change),
        "is_repeated": change.support[1] > 1,
        "quote": one_line(quotes[0], _LONGEST_QUOTE) if quotes else None,
        "rules": rules_of(change, replayer),
        "warnings": [each._asdict() for each in facts.warnings_in_brief(change)]
        if is_whole
        else [],
        "needs_diff": reason or ("too long for the list" if is_cut else None),
    }


def discreet(review: Review, change: Change) -> Change:
    """Without the warnings' words that are not this caller's to read."""
    if review.caller.sees_everything or not change.warnings:
        return change
    return replace(change, warnings=tuple(change_json(change, review.caller)["warnings"]))


def scope_of(review: Review, change: Change) -> Json:
    """`owner` is the one of its terms that sets it apart in a list: a user, or another project."""
    pair = review.store if isinstance(review.store, StorePair) else None
    terms = glance.terms_of(change)
    if not pair and change.files and all(map(UserScope(None).has_path, change.paths)):
        terms.insert(0, _EVERYONE)  # where most are one user's, silence would not say it
    here = [f"in {name}" for name in pair.together.projects] if pair else []
    owners = (
        each for each in terms if each.startswith(("for ", "in ", _EVERYONE)) and each not in here
    )
    return {
        "audience": change.audience if pair and change.store else None,
        "terms": terms,
        "owner": None if review.caller.user else next(owners, None),
    }


def rules_of(change: Change, replayer: Replayer | None = None) -> list[Json]:
    """The terminal's lines for each rule, without the calls that it would have stopped."""
    if not change.touches_rules:
        return []
    return [
        {"is_readable": bool(each.rule), "lines": [e._asdict() for e in lines if e.tone != "stop"]}
        for each, lines in zip(rule_changes(change), lines_by_rule(change, replayer), strict=True)
    ]


def lines_by_rule(change: Change, replayer: Replayer | None) -> list[list[RuleLine]]:
    rules: list[list[RuleLine]] = []
    for line in rule_lines(change, replayer):
        if line.tone in ("rule", "loss") and line.label != "was":
            rules.append([])
        rules[-1].append(line)
    return rules
