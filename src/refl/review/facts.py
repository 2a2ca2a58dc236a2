"""What the terminal and the page say of a change, so that both use the same words."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from refl.review import glance
from refl.review.diff import DiffLine
from refl.store.change import Change, Evaluator, Evidence

MOST_LISTED = 8
_RESULTS = {True: "pass", False: "FAIL", None: "new"}


class Fact(NamedTuple):
    label: str  # empty if it continues the one before
    text: str  # holds users' text, which the printer must make safe
    tone: Literal["", "warning", "bad", "blocking"] = ""


def upstream(change: Change) -> Iterator[Fact]:
    if pin := change.upstream:
        yield Fact("Upstream", pin.url)
        is_named = pin.ref and not pin.commit.startswith(pin.ref)
        yield Fact("", f"commit {pin.commit}" + (f" ({pin.ref})" if is_named else ""))
        yield Fact("", f"path {pin.path}")


def warnings(change: Change) -> Iterator[Fact]:
    blocking = set(map(str, change.blockers))
    for warning in change.warnings:
        yield Fact("Warning", warning, "blocking" if warning in blocking else "warning")
    if change.stale:
        yield Fact("Warning", "its files have changed since it was proposed", "bad")


def warnings_in_brief(change: Change) -> Iterator[Fact]:
    """For a list, which shows by itself what is replaced, and that a change is stale."""
    for fact in warnings(change):
        is_about_replacing = change.supersedes and re.match(r"supersedes \w+: “", fact.text)
        if fact.tone != "bad" and not is_about_replacing:
            yield without_own_path(fact, change)


def without_own_path(fact: Fact, change: Change) -> Fact:
    """A memory has one file, so its path says nothing."""
    if not change.text:
        return fact
    return fact._replace(text=re.sub(rf"\A{re.escape(change.paths[0])}(?::\d+)?: ", "", fact.text))


def provenance(change: Change) -> Iterator[Fact]:
    yield Fact("Author", ", edited by ".join((change.author, *dict.fromkeys(change.edited_by))))
    yield Fact("Evaluator", describe_evaluator(change))
    for trial in change.evaluation.trials[:MOST_LISTED] if change.evaluation else ():
        result = f"{_RESULTS[trial.before]} → {_RESULTS[trial.after]}"
        yield Fact("", f"{result}: {trial.name} ({trial.origin})", "" if trial.after else "bad")
    if change.claimed and change.claimed.kind != "none":
        yield Fact("Proposer", _describe_claim(change.claimed))
    if change.approval:
        time = change.approval.time[:16].replace("T", " ")
        yield Fact("Reviewer", f"{change.reviewer}, {time} UTC, via {change.approval.via}")
        if change.reason:
            yield Fact("Reason", change.reason)
        yield Fact("Commit", change.commit or "not committed")
        yield Fact("SHA-256", change.sha256)
    optional = {
        "Session": change.session,
        "Undoes": ", ".join(change.reverts_all),
        "Built on": ", ".join(change.derived_from),
        "Rejected": change.rejection,
    }
    yield from (Fact(label, value) for label, value in optional.items() if value)


def state_of(change: Change) -> str:
    if change.approval:
        return f"rolled back by {change.reverted_by}" if change.reverted_by else "approved"
    return "rejected" if change.rejection else "stale" if change.stale else "pending"


def describe_evaluator(change: Change) -> str:
    if change.evaluation:
        return f"tests, run by refl: {change.evaluation}"
    return _describe_claim(change.evaluator)


def is_verbatim(evidence: Evidence, change: Change) -> bool:
    return glance.bare(evidence.quote) == glance.bare(change.text or "")


def support_in_words(change: Change) -> str:
    is_a_quote = any(each.turn and is_verbatim(each, change) for each in change.evidence[:1])
    return glance.how_often(change) + (", verbatim" if is_a_quote else "")


def rules_folded(lines: list[DiffLine], change: Change, where: str = "above") -> list[DiffLine]:
    """A new memory's diff, without the rules that are shown whole in words."""
    if not change.touches_rules or change.files[0].before or glance.needs_diff(change):
        return lines
    texts = [line.text for line in lines]
    start = texts.index("+enforce:")
    note = DiffLine("note", f"  enforce: as in words {where}")
    return [*lines[:start], note, *lines[texts.index("+---", start) :]]


def ways_to_edit(change: Change) -> list[str]:
    if change.kind == "memory" and change.text and not change.stale:
        # A change that is nothing but its rule is rejected instead.
        has_both = change.entry and change.entry.enforce and change.supersedes != change.text
        return ["edit", "inline edit", *(["omit rule"] if has_both else [])]
    return [] if change.kind in ("forget", "rollback") else ["edit"]


def only_adds(change: Change) -> bool:
    """If so, it can move to the other store."""
    return all(file.after and not file.before for file in change.files)


def _describe_claim(evaluator: Evaluator) -> str:
    name = f" ({evaluator.name})" if evaluator.name else ""
    claim = ", claimed by the proposer" if evaluator.kind in ("tests", "human") else ""
    return f"{evaluator.kind}{name}{claim}" + (f": {evaluator.result}" if evaluator.result else "")
