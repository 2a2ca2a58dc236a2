"""What OpenClaw adds to the user's words."""

import re

_STAMP = r"(?:\[\w{3} \d{4}-\d\d-\d\d [^\]\n]{1,30}\] )?"
SUBAGENT = re.compile(rf"{_STAMP}\[Subagent Context\]")
_HARNESS_TEXT = re.compile(
    rf"{_STAMP}(?:\[(?:cron:|System(?: Message)?\]|Inter-session message\]|OpenClaw heartbeat)"
    r"|Read HEARTBEAT\.md|A new session was started via|Pre-compaction memory flush"
    r"|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>)"
)
_PREAMBLE = re.compile(
    r"(?:[^\n]{0,60}(?:\(untrusted[^\n)]{0,40}\):|⟦openclaw:ctx⟧)\n```json\n.*?\n```\s*"
    r"|<relevant-memories>.*?</relevant-memories>\s*|System(?: \(untrusted\))?: \[[^\n]*\s*"
    # Others' messages, up to the last marker, since they may imitate it.
    r"|\[Chat messages since your last reply.*\[Current message - respond to this\]\s*"
    r"|Use the (?:following explicitly referenced skills|\"[^\n\"]*\" skill) for this request\."
    r"(?:.*?\nUser (?:request|input):\s*|.*))*",
    re.S,
)
_EMAIL_OR_WEBHOOK = "SECURITY NOTICE: The following content is from an EXTERNAL"
_EXTERNAL = re.compile(
    r"<<<EXTERNAL_UNTRUSTED_CONTENT(?:.*<<<END_EXTERNAL_UNTRUSTED_CONTENT[^>]{0,60}>>>|.*)", re.S
)


def split(text: str) -> tuple[str, str]:
    preamble = _PREAMBLE.match(text)
    end = preamble.end() if preamble else 0
    if _HARNESS_TEXT.match(text, end) or _EMAIL_OR_WEBHOOK in text:
        return text, ""
    if external := _EXTERNAL.search(text, end):
        return text[:end] + external[0], text[end : external.start()] + text[external.end() :]
    return text[:end], text[end:]
