"""How much entries are used, and how much room they take."""

from refl.cli.printing.output import fitted, paint
from refl.recall.tiers import Activity
from refl.text import count


def print_activity(listed: list[Activity]) -> None:
    for each in listed:
        facts = f"{count(each.use.times, 'use'):>8}  idle {int(each.unused_days)}d"
        name = f"{each.entry.id:<12}"
        summary = fitted(each.summary, len(name + facts) + 6)
        print(f"  {paint(name, fg='yellow')}  {paint(facts, dim=True)}  {summary}")


def size(number: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if number < 999.5 or unit == "GB":
            break
        number /= 1000
    return f"{number:.1f} {unit}" if number < 10 and unit != "B" else f"{number:.0f} {unit}"
