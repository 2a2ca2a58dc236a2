"""`refl scan` beside Cisco's skill-scanner, as whole processes, on one skill and on a collection.

python benchmark/scan_speed.py COLLECTION ADVISORIES --cisco PATH/TO/skill-scanner
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from refl.scan.tree import survey
from timing import medians, print_machine, report


def run(command: list[str], home: str) -> str:
    # LiteLLM, which skill-scanner imports, would otherwise fetch a price list as it starts.
    offline = {"HOME": home, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | offline)
    if not done.stdout.lstrip().startswith("{"):
        sys.exit(f"{shlex.join(command)} gave no report:\n{done.stdout[:500]}{done.stderr[-2000:]}")
    return done.stdout


def clocks() -> tuple[float, float]:
    """Wall time, and the children's CPU time, which other work on the machine moves less."""
    return time.perf_counter(), os.times().children_user + os.times().children_system


def median_skill(collection: Path) -> Path:
    tree = survey(collection)
    sizes = dict.fromkeys(tree.skills, 0)
    for path, skill in tree.files.items():
        if skill:
            sizes[skill] += (tree.root / path).stat().st_size
    name = sorted(sizes, key=sizes.__getitem__)[len(sizes) // 2]
    print(f"{len(sizes)} skills; the median by size is {name}, {sizes[name] // 1000} kB")
    return tree.root / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder of skills")
    parser.add_argument("advisories", help="a folder or zip of OSV records")
    parser.add_argument("--cisco", required=True, type=shlex.split, help="skill-scanner's command")
    parser.add_argument("--rounds", type=int, default=3, help="for the one skill")
    given = parser.parse_args()
    print_machine()
    skill, collection = str(median_skill(given.collection)), str(given.collection)
    refl = [sys.executable, "-m", "refl", "scan", "--json", "--advisories", given.advisories]
    print(f"load before: {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as home:
        one = medians(
            {
                "refl": lambda: run([*refl, skill], home),
                "cisco": lambda: run([*given.cisco, "scan", skill, "--format", "json"], home),
            },
            given.rounds,
        )
        met = report("one skill", one["refl"], "skill-scanner", one["cisco"], 1 / 15)
        # Once each: both are warm by now, and skill-scanner takes minutes.
        start = clocks()
        ours = run([*refl, collection], home)
        middle = clocks()
        theirs = run([*given.cisco, "scan-all", collection, "-r", "--format", "json"], home)
        end = clocks()
    for name, first, second, third in zip(("wall", "CPU"), start, middle, end, strict=True):
        met &= report(
            f"collection, {name}", second - first, "skill-scanner", third - second, 1 / 10
        )
    print(f"load after: {os.getloadavg()[0]:.1f}")
    results = json.loads(theirs)["results"]
    serious = sum(each["max_severity"].lower() in ("high", "critical") for each in results)
    print(f"refl scanned {len(json.loads(ours)['skills'])} skills")
    print(f"skill-scanner scanned {len(results)}, and rated {serious} high or critical")
    sys.exit(not met)


if __name__ == "__main__":
    main()
