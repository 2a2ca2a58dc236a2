"""What a report's numbers leave out, so that none of them is read as a zero."""

from collections.abc import Iterator

from refl.hosts import registry
from refl.report.counting import Lesson, Report


def not_counted(report: Report) -> Iterator[str]:
    if not serving_is_counted(report):
        yield "Serving and stopping are not counted, because no hook is connected."
    elif not report.hook_connected:  # MCP, an SDK or an earlier hook has counted
        yield "No hook is connected, so these counts may lack sessions and calls."
    if report.exported:
        yield "What an agent reads from an exported file is not counted as served."
    if not report.sessions_read:
        when = " of this period" if report.since or report.until else ""
        yield f"Corrections are not counted, because `learn` has read no session{when}."


def first_steps(report: Report) -> Iterator[tuple[str, str]]:
    """What to do before there is anything to count, each with its command."""
    if not serving_is_counted(report):
        host = next(name for name in registry.NAMES if registry.get(name).hook())
        yield "Connect an agent that has a hook", f"refl connect {host}"
    if not report.lessons:
        yield "Approve what is waiting, if there is any", "refl review"


def serving_is_counted(report: Report) -> bool:
    return report.hook_connected or bool(report.sessions_served)


def known_counts(lesson: Lesson, report: Report) -> tuple[int | None, int | None, int | None]:
    """Served, stopped and said again. None for one that nothing could have counted."""
    serving = serving_is_counted(report)
    return (
        lesson.served if serving or lesson.served else None,
        lesson.stopped if lesson.stopped or (lesson.enforced and serving) else None,
        lesson.corrected_again if report.sessions_read or lesson.corrected_again else None,
    )
