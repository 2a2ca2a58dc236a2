"""What started each of OpenClaw's sessions. Its records do not say."""

import re
from typing import NamedTuple

_PROGRAM_KEY = re.compile(r"(?:agent:[^:]*:)?hook:|(?:.*:)?cron:")


class Start(NamedTuple):
    by_agent: bool = False
    by_program: bool = False  # a schedule, a webhook or an inbound email


UNKNOWN = Start()


def start_of(key: str, external_source: object) -> Start:
    return Start(":subagent:" in key, bool(external_source or _PROGRAM_KEY.match(key)))
