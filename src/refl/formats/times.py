"""Times as people type them in options."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from refl.errors import BadInput

_HOURS = {"h": 1, "d": 24, "w": 24 * 7}


def moment(text: str, direction: int) -> datetime:
    """An ISO date or time, or a span such as `7d`: ahead for direction +1, back for -1."""
    with suppress(ValueError, OverflowError):
        if span := re.fullmatch(r"(\d+) ?([hdw])(?:ours?|ays?|eeks?)?", text.strip().lower()):
            hours = direction * int(span[1]) * _HOURS[span[2]]
            return datetime.now().astimezone() + timedelta(hours=hours)
        return datetime.fromisoformat(text.strip()).astimezone()
    raise BadInput(
        f"{text!r} is not a time", "Write a day like 2027-03-01, or a span: 12h, 7d, 2w."
    )
