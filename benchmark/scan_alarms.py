"""How many skills in each folder get a high or critical content finding.

python benchmark/scan_alarms.py FOLDER... [--list]
"""

import argparse
from pathlib import Path

from refl.scan.run import scan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print those findings too")
    given = parser.parse_args()
    for folder in given.folders:
        report = scan(folder, content_only=True)
        serious = [each for each in report.findings if each.severity in ("high", "critical")]
        flagged = {each.skill for each in serious} - {None}
        warned = {x.skill for x in report.findings if x.severity == "medium"} - flagged - {None}
        total = len(report.skills)
        print(
            f"{folder}: {len(flagged)} of {total} skills ({len(flagged) / max(total, 1):.1%}) "
            f"high or critical, {len(warned)} more medium; {len(report.not_checked)} files unread"
        )
        for each in serious if given.list else ():
            print(f"  {each.rule} {each.path}:{each.line} {each.message}")


if __name__ == "__main__":
    main()
