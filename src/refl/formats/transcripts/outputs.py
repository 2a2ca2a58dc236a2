"""A tool's real output and whether it failed, from inside the hosts' wrappers.

These wordings stay in a session that is exported as a message list, so every reader knows them.
"""

import re
from typing import NamedTuple

from refl.formats.transcripts.limits import fits
from refl.formats.transcripts.model import Record, mapping
from refl.formats.transcripts.scanner import DECODER

_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time:|Exit code:|Process exited with code|Process running with"
    r"|Original token count:|Total output lines:) .*\n)+Output:(?:\n|\Z)"
)
_EXIT = r"(?:Exit code:?|(?:Process|Command) exited with code) (-?\d{1,10})"
_EXIT_IN_HEADER = re.compile(rf"^{_EXIT}$", re.M)
# Only the first and last lines are the host's. The rest can be a log that says anything.
_EXIT_FIRST = re.compile(rf"(?:Error: )?{_EXIT}\b")
_EXIT_LAST = re.compile(rf"\(?{_EXIT}[.)]?")
_NOT_RUN = re.compile(
    r"(?:Error: )?(?:The user doesn't want to (?:proceed|take this action)"
    r"|\[Request interrupted by user|Permission (?:to use|for this) [^\n]{0,2000}\bdenied"
    r"|User rejected|Interrupted by user"
    r"|(?:exec command |patch )?rejected by user|aborted(?: by user|\Z)"
    r"|\w+ failed[^\n]{0,200}rejected by user"
    r"|\[Tool execution (?:cancelled|skipped)|BLOCKED: [^\n]{0,40}(?i:denied)"
    r"|Skipped due to queued user message|Operation aborted|Exec denied)"
)
_STOPPED = (
    "Command aborted",
    "[Command interrupted]",
    "[Request interrupted by user for tool use]",
)


class Output(NamedTuple):
    text: str
    failed: bool | None = None
    ran: bool = True  # False if the user denied or interrupted the call


def output_of(text: str, fields: Record, otherwise: bool | None = None) -> Output:
    """`fields` is the record around the text. `otherwise` is what the host means by silence."""
    said = _flag(fields)
    text, code = _unwrapped(text.strip())
    if (stated := exit_code(fields)) is not None:
        said = bool(said or stated)
    elif said is None and code is not None:
        said = code != 0
    if said is not False and (_NOT_RUN.match(text) or text.endswith(_STOPPED)):
        return Output(text, None, ran=False)
    return Output(text, otherwise if said is None else said)


def envelope(text: str) -> Record:
    """The JSON object that a text opens with. A host may append hints after it."""
    try:
        return mapping(DECODER.raw_decode(text)[0]) if text[:1] == "{" and fits(text) else {}
    except (ValueError, RecursionError):
        return {}


def exit_code(fields: Record) -> int | None:
    for key in ("exit_code", "exitCode"):
        value = fields.get(key)
        if isinstance(value, int | float | str) and re.fullmatch(r"-?\d{1,10}(\.0)?", str(value)):
            return int(float(value))
    return None


def _flag(fields: Record) -> bool | None:
    flag = fields.get("is_error", fields.get("isError"))
    if isinstance(flag, str):
        return {"true": True, "false": False}.get(flag.lower())
    return bool(flag) if isinstance(flag, int) else None


def _unwrapped(text: str) -> tuple[str, int | None]:
    if header := _HEADER.match(text):
        found = _EXIT_IN_HEADER.search(header[0])
        return text[header.end() :].strip(), int(found[1]) if found else None
    if '"exit_code"' in text:
        fields = envelope(text)
        code = exit_code(mapping(fields.get("metadata")) | fields)
        streams = [fields.get(key) for key in ("output", "stdout", "stderr", "error")]
        if code is not None and any(isinstance(each, str) for each in streams):
            return "\n".join(each for each in streams if isinstance(each, str)).strip(), code
    found = _EXIT_FIRST.match(text) or _EXIT_LAST.fullmatch(text[text.rfind("\n") + 1 :])
    return text, int(found[1]) if found else None
