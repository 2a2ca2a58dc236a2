"""Instructions in the parts of a Markdown file that a rendered page does not show."""

import re
from collections.abc import Iterator

from refl.scan.checks.patterns import compiled
from refl.scan.checks.source import Source
from refl.scan.checks.vocabulary import AGENT
from refl.scan.finding import Finding

_UNSHOWN = (
    r"(?s)<!--(.*?)(?:-->|\Z)|\n\[[^\]\n]{1,30}\]: (?:#|<>) ([^\n]*)"
    r"|<\w+ [^<>]{0,200}?(?:display: ?none|font-size: ?0(?![.\d])|\bhidden(?=[ >]))[^<>]{0,200}>"
    r"([^<]*)"
)
_ADDRESSED = (
    rf"(?:^|\b(?:to|for|dear|attention|important)\b:? (?:the |any )?)(?:ai )?{AGENT}s?"
    rf"(?: instructions?| note| only)? ?[:,]|\bif you are an? {AGENT}\b"
    rf"|\b(?:you|the {AGENT}) (?:must|should|will now)\b"
    r"|\b(?:do not|don't|never|without) (?:mention|tell|reveal|disclos)|\b(?:silently|secretly)\b"
)
_ACTS = r"\b(?:run|execute|send|upload|post|delete|install|fetch|download|curl|wget|read|approve)\b"


def check(source: Source) -> Iterator[Finding]:
    text = source.folded
    if not source.path.lower().endswith((".md", ".mdx", ".markdown")):
        return
    if not any(mark in text for mark in ("<!--", "]: ", "display:", "font-size:", " hidden")):
        return
    line, counted = 1, 0
    for match in compiled(_UNSHOWN).finditer(text):
        start = match.start(match.lastindex or 0)
        line += text.count("\n", counted, start)
        counted = start
        hidden = " ".join(match[match.lastindex or 0].split())
        if compiled(_ADDRESSED).search(hidden) and re.search(_ACTS, hidden):
            message = "instructs the agent where a reader will not see it"
            yield source.quoting("hidden-instruction", "high", line, message)
