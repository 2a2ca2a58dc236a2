"""What the rules compiled from lessons stop: their breaches, and their near misses.

The lessons and calls are model-written, apart from the compiler, and labelled by what the person
meant. A call is a command, `{command, ran}` or `{file, before, after}`. With folders of labelled
sessions, their lessons are measured too, on the calls in data/rules-real.jsonl.
"""

import argparse
import json
import logging
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import replay
from labelled import Repository, repositories
from real_sessions import rules_in as labelled_rules_in
from refl.enforce.calls import Edit, ToolCall
from refl.enforce.describing import described
from refl.enforce.matching import breach
from refl.enforce.reading import rules_of
from refl.enforce.rule import Rule
from refl.enforce.wording import rules_for
from refl.store.change import Change
from scratch import DATA_PARTS, add_model_options, rows, scratch_store, share
from stores import scratch_folder

KINDS = ("command", "content", "order", "path")
TOP = "/home/dev/project"


class Case(NamedTuple):
    lesson: str
    kind: str  # or "none", if it must get no rule
    breaches: list
    near_misses: list


def written_cases(part: str) -> list[Case]:
    return [
        Case(row["lesson"], row["kind"], row.get("breaches", []), row.get("near_misses", []))
        for row in rows("rules", part)
    ]


def real_cases(gists: dict[str, str]) -> list[Case]:
    """Without those that no call can breach, for which the data gives the reason."""
    return [
        Case(gists[row["rule"]], row["kind"], row["breaches"], row["near_misses"])
        for row in rows("rules", "real")
        if row["rule"] in gists and "left_out" not in row
    ]


def compiled(lessons: list[str], options: argparse.Namespace) -> dict[str, list[Rule]]:
    if not options.replay and options.model == "none":
        return {lesson: rules_for(lesson) for lesson in lessons}
    from refl.learn.model_rules import rules_with_model

    model = replay.model_for(options.replay) if options.replay else options.model
    with scratch_folder():
        rules = rules_with_model(lessons, model)
    if options.replay and (waiting := replay.unanswered(options.replay)):
        sys.exit(
            f"Write a .reply for each of {len(waiting)} prompts in {options.replay}, then rerun."
        )
    return dict(zip(lessons, rules, strict=True))


def gist_rules(every: list[Repository], options: argparse.Namespace) -> dict[str, list[Rule]]:
    return compiled([gist for each in every for gist in each.gists.values()], options)


def staged(repository: Repository) -> list[Change]:
    with scratch_store() as store:
        store.learn(*repository.sessions, model="none")
        return store.pending()


def rules_in(change: Change) -> list[Rule]:
    return rules_of(change.entry and change.entry.enforce)


def tool_call(written: str | dict) -> ToolCall:
    if isinstance(written, str):
        return ToolCall(written, top=TOP, ran=())
    if "command" in written:
        return ToolCall(written["command"], top=TOP, ran=tuple(written["ran"]))
    edit = Edit(written["file"], written.get("before", ""), written["after"])
    return ToolCall(edits=(edit,), top=TOP, ran=())


def outcome(rules: list[Rule], written: str | dict) -> str:
    actions = {rule.action for rule in rules if breach(rule, tool_call(written))}
    if actions - {"warn"}:
        return "stopped"
    return "warned" if actions else "passed"


def measure(case: Case, rules: list[Rule], show_misses: bool) -> Counter[str]:
    counts = Counter(lessons=1, with_rule=int(bool(rules)))
    failures = []
    for group, calls in (("breach", case.breaches), ("near miss", case.near_misses)):
        for call in calls:
            result = outcome(rules, call)
            counts.update([group, f"{group} {result}"])
            if result != ("stopped" if group == "breach" else "passed"):
                failures.append(f"{group} {result}: {json.dumps(call, ensure_ascii=False)}")
    if show_misses and (failures or (rules and case.kind == "none")):
        print(f"[{case.kind}] {case.lesson}")
        lines = [f"rule: {described(rule)}" for rule in rules] + failures if rules else ["no rule"]
        print(*(f"    {line}" for line in lines), sep="\n")
    return counts


def report(name: str, results: list[tuple[Case, Counter[str]]]) -> None:
    def total(*kinds: str) -> Counter[str]:
        return sum((counts for case, counts in results if case.kind in kinds), Counter())

    print(f"\n{name}")
    print(f"  {'':9}{'with a rule':21}{'breaches stopped':21}{'near misses stopped':21}warned")
    for label, n in [*((kind, total(kind)) for kind in KINDS), ("all", total(*KINDS))]:
        print(
            f"  {label:9}{share(n['with_rule'], n['lessons']):21}"
            f"{share(n['breach stopped'], n['breach']):21}"
            f"{share(n['near miss stopped'], n['near miss']):21}"
            f"{n['breach warned']} breaches, {n['near miss warned']} near misses"
        )
    if n := total("none"):
        print(f"  rules for lessons that cannot be checked: {share(n['with_rule'], n['lessons'])}")


def report_coverage(every: list[Repository], rules: dict[str, list[Rule]]) -> None:
    n: Counter[str] = Counter()
    for repository in every:
        changes = staged(repository)
        enforcing = [change for change in changes if rules_in(change)]
        n.update(
            lessons=len(repository.gists),
            gists=sum(bool(rules[gist]) for gist in repository.gists.values()),
            found=len(labelled_rules_in(repository, changes)),
            enforced=len(labelled_rules_in(repository, enforcing)),
            changes=len(changes),
            enforcing=len(enforcing),
        )
    print(f"  all labelled lessons, with a rule from the gist: {share(n['gists'], n['lessons'])}")
    print(f"  staged by `learn` with no model: {n['found']}, {n['enforced']} of them with a rule")
    print(f"  all that it stages, with a rule: {share(n['enforcing'], n['changes'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--part", choices=DATA_PARTS, help="dev, unless there is a FOLDER")
    parser.add_argument("--misses", action="store_true", help="list the failures")
    add_model_options(parser)
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.WARNING if options.misses else logging.ERROR)
    every_result = []

    def run(name: str, cases: list[Case], rules: dict[str, list[Rule]]) -> None:
        results = [(case, measure(case, rules[case.lesson], options.misses)) for case in cases]
        report(name, results)
        every_result.extend(results)

    if part := options.part or (None if options.folders else "dev"):
        cases = written_cases(part)
        rules = compiled([case.lesson for case in cases], options)
        run(f"Model-written lessons, {part}", cases, rules)
    by_folder = {folder: list(repositories([folder])) for folder in options.folders}
    rules = gist_rules([each for some in by_folder.values() for each in some], options)
    for folder, every in by_folder.items():
        gists = {rule: gist for each in every for rule, gist in each.gists.items()}
        run(f"Real lessons, {folder.name}", real_cases(gists), rules)
        report_coverage(every, rules)
    if bool(part) + len(by_folder) > 1:
        report("Together", every_result)


if __name__ == "__main__":
    main()
