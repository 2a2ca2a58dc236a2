"""The sentences of a user turn that the person wrote, as opposed to injected or pasted text."""

import re
from typing import NamedTuple

# Harnesses and memory tools inject elements with compound names, such as <system-reminder>.
_INJECTED = re.compile(
    r"<(refl[\w-]*|(?:system|command|local|bash|ide|task|user|environment|relevant|tool|function)"
    r"[-_][\w-]+)(?:\s[^<>]*)?>.*?(?:</\1>|\Z)"
    r"|<(\w+[-_][\w-]+|memor(?:y|ies)|context|instructions|skill|file|document|system|summary)"
    r"(?:\s[^<>]*)?>.{0,100000}?</\2>",
    re.S | re.I,
)
_FENCED = re.compile(r'```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z)|""".*?"""', re.S | re.M)
_NOT_TYPED = re.compile(
    r"\s*(?:/[a-z][\w:-]*(?:\s|$)|This session is being continued|Caveat: The messages below"
    r"|Base directory for this skill|# AGENTS\.md instructions|Read HEARTBEAT\.md)"
)
_PASTED_LINE = re.compile(
    r"^(?:[ \t]*(?:>|\$ |[➜❯⎿│|]|\+ ?\d+ |#{1,6} |//|at \S+.*:\d+|File \")"  # noqa: RUF001
    r"| {4,}(?![-*\d ])|\t(?![-*\d])|\[Request interrupted"
    r"|(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint):|\[?(?:ERROR|WARN|npm ERR)"
    r"|[^\n]{0,40}\(untrusted metadata\):).*",
    re.M,
)
_INTRODUCES_PASTE = re.compile(
    r"(?im)\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|reword|here(?:'s| is| are)"
    r"|says?|said|wrote|reads|the following|this (?:e-?mail|text|message|page|doc\w*|error|output))"
    r"\b(?![^\n:]{0,60}\b(?:rules?|preferences?|conventions?|thing|deal|how (?:i|we))\b)"
    r"(?<!\bi said)[^\n:.!?]{0,60}:(?=\s)"
)
_SENTENCE = re.compile(r"\S.*?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]+(?=\s)|$)", re.M)
_LONGEST_SENTENCE = 400
_LONGEST_TYPED = 2500


class Sentence(NamedTuple):
    start: int
    end: int
    text: str


def without_injections(text: str) -> str:
    return _INJECTED.sub(" ", text).strip() if "<" in text else text


def sentences(text: str) -> list[Sentence]:
    """Each sentence with its exact place in `text`, so that it can be quoted verbatim."""
    typed = text.replace("\0", " ")
    for pattern in (_INJECTED, _FENCED, _PASTED_LINE):
        typed = pattern.sub(_blank, typed)
    if _NOT_TYPED.match(typed):
        return []
    if paste := _INTRODUCES_PASTE.search(typed):
        typed = typed[: paste.end()]
    return [
        Sentence(match.start(), match.start() + len(words), words)
        for match in _SENTENCE.finditer(_ends_only(typed))
        if len(words := match[0].rstrip()) <= _LONGEST_SENTENCE
    ]


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _ends_only(typed: str) -> str:
    """The middle of a very long turn is nearly always a pasted document."""
    paragraphs = list(re.finditer(r"\S.*(?:\n[ \t]*\S.*)*", typed))
    if len(paragraphs) < 3 or sum(len(each[0]) for each in paragraphs) <= _LONGEST_TYPED:
        return typed
    first, last = paragraphs[0].end(), paragraphs[-1].start()
    return typed[:first] + "\n" * (last - first) + typed[last:]
