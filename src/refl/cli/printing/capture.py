"""What is left out of learning and recording, for `capture` and `status`."""

from refl.cli.printing.output import say
from refl.store.capture import Capture
from refl.text import count


def print_capture(capture: Capture) -> None:
    if since := capture.paused_since:
        when = f"{since.astimezone():%Y-%m-%d %H:%M}"
        say(f"Capture   paused since {when}. Next: refl capture resume", fg="yellow")
    lines = [f"{each.kind:<8}{each.name}" for each in capture.excluded]
    if ends := [each.end for each in capture.pauses if each.end]:
        last = f"{max(ends).astimezone():%Y-%m-%d %H:%M}"
        lines.append(f"what was said in {count(len(ends), 'pause')}, up to {last}")
    for place, line in enumerate(lines):
        say(f"{'' if place else 'Left out':<10}{line}")
