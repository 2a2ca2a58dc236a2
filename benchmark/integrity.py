"""How well the checks tell true claims from false, and repeated lessons from contradicting ones."""

import argparse
import sys
from collections import Counter

from refl.claims.relation import relate
from refl.claims.support import misquoted, unsupported
from scratch import DATA_PARTS, rows


def objection(claim: dict) -> str | None:
    if misquoted(claim["quote"], claim["turn"]):
        return "misquotes"
    return unsupported(claim["lesson"], claim["quote"], claim["turn"])


def claims(part: str) -> bool:
    flagged, total = Counter(), Counter()
    for claim in rows("claims", part):
        found = objection(claim)
        total[claim["fault"]] += 1
        flagged[claim["fault"]] += bool(found)
        if part == "dev" and bool(found) != bool(claim["fault"]):
            print(f"  {claim['fault']}, {found}: {claim['quote']} => {claim['lesson']}")
    alarms, true = flagged.pop(None), total.pop(None)
    met = flagged.total() >= 0.9 * total.total() and alarms <= 0.05 * true
    print(
        f"False claims caught: {flagged.total()} of {total.total()} (target 90%); "
        f"false alarms: {alarms} of {true} (target 5%): {'met' if met else 'MISSED'}"
    )
    print("  " + ", ".join(f"{fault} {flagged[fault]}/{total[fault]}" for fault in sorted(total)))
    return met


def pairs(part: str) -> None:
    counts = Counter()
    for pair in rows("pairs", part):
        found = relate(pair["old"], pair["new"]) or "compatible"
        counts[pair["relation"], found] += 1
        if part == "dev" and found != pair["relation"]:
            print(f"  {pair['relation']}, {found}: {pair['old']} | {pair['new']}")
    for relation in ("same", "contradicts"):
        right = counts[relation, relation]
        labelled = sum(n for (label, _), n in counts.items() if label == relation)
        answered = sum(n for (_, answer), n in counts.items() if answer == relation)
        print(f"Pairs, {relation}: found {right} of {labelled}, and {answered - right} wrongly")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=DATA_PARTS, default="test", help="dev lists errors")
    part = parser.parse_args().part
    met = claims(part)
    pairs(part)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
