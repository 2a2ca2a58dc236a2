"""What the rules compiled from lessons stop: their breaches, and their near misses.

The lessons and calls are model-written, apart from the compiler, and labelled by what the person
meant. A call is a command, `{command, ran}` or `{file, before, after}`.
"""

import argparse
import json
from collections import Counter
from typing import NamedTuple

from refl.enforce.calls import Edit, ToolCall
from refl.enforce.describing import described
from refl.enforce.matching import breach
from refl.enforce.rule import Rule
from refl.enforce.wording import rules_for
from scratch import DATA_PARTS, rows, share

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=DATA_PARTS, default="dev")
    parser.add_argument("--misses", action="store_true", help="list the failures")
    options = parser.parse_args()
    cases = written_cases(options.part)
    results = [(case, measure(case, rules_for(case.lesson), options.misses)) for case in cases]
    report(f"Model-written lessons, {options.part}", results)


if __name__ == "__main__":
    main()
