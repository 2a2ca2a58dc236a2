"""Timing and reporting that the benchmarks share."""

import os
import platform
import statistics
import time
from collections.abc import Callable


def medians(
    jobs: dict[str, Callable[[], object]],
    rounds: int,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Median seconds of each job. They take turns, so that drift in the machine hits all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            start = clock()
            job()
            seconds[name].append(clock() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}  # 0 warms up


def print_machine() -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")


def report(name: str, seconds: float, baseline: str, baseline_seconds: float, most: float) -> bool:
    """Print one ratio beside its target, and say whether it is met."""
    ratio = seconds / baseline_seconds
    print(
        f"{name}: {seconds * 1000:.0f} ms; {baseline}: {baseline_seconds * 1000:.0f} ms; "
        f"ratio {ratio:.2f}, target at most {most:.2f}: {'met' if ratio <= most else 'MISSED'}"
    )
    return ratio <= most
