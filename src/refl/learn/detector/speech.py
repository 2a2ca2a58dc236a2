"""The sentences of a user turn that the person wrote, as opposed to injected or pasted text."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from refl.formats.transcripts.model import Turn
from refl.learn.detector.vocabulary import any_of

_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,60})(?:\s[^<>]{0,500})?>")
# Elements that only harnesses and memory tools write.
_HARNESS_TAG = re.compile(
    r"refl.*|system-reminder|relevant-memories|(?:command|local-command|bash|ide|task)[-_].+"
)
_FENCED = re.compile(r'```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z)|""".*?"""', re.S | re.M)
_NOT_TYPED = re.compile(
    r"\s*(?:/compact\b|This session is being continued|Caveat: The messages below"
    r"|Base directory for this skill|# AGENTS\.md instructions|Read HEARTBEAT\.md)"
)
_SLASH_COMMAND = re.compile(r"\A\s*/[a-z][\w:-]*(?=\s|$)")
_PASTED_LINE = re.compile(
    r"^(?:[ \t]*(?:>|\$ |[➜❯⎿│|]|\+ ?\d+ |#{1,6} |//|at \S.*:\d+|File \")"  # noqa: RUF001
    r"| {4,}(?![-*\d ])|\t(?![-*\d])|\[Request interrupted"
    r"|(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint):|\[?(?:ERROR|WARN|npm ERR)"
    r"|[^\n]{0,40}\(untrusted metadata\):"
    r"|(?:\[[\w :.-]{1,30}\]|\d{4}-\d\d-\d\d[T ]\d\d:\S+) \[?[A-Z]{4,}"
    # refl's own listings, diffs and messages
    r"|[ \t]*(?:(?:Approved |- \[)?[0-9a-f]{12}(?:  |\] )|(?:Skipped|Refused|refl): |! |[+↪] "
    r"|(?:Summary|Quote|Warning|Evaluator|unreviewed|skill) {2,})).*",
    re.M,
)
_INTRODUCES_PASTE = re.compile(
    r"(?i)(?<!\bi )(?<!always )\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|reword"
    r"|here(?:'s| is| are)|says?|said|wrote|reads|(?<!do )the following"
    r"|this (?:e-?mail|text|message|page|doc\w*|error|output))\b"
    r"(?![^\n:]{0,60}\b(?:rules?|preferences?|conventions?|thing|deal|(?:how|what) (?:i|we))\b)"
    r"[^\n:.!?]{0,60}:(?=\s)"
)
_BREAK = re.compile(r"(?<![.!?])[.!?]+(?=\s)|\n+")
_ABBREVIATION = re.compile(r"(?i)\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|dr|mrs?|ms|prof|st|inc)$")
_JOINER = any_of("to of in on for with without unless except or and the a than before after when")
_LONGEST_SENTENCE = 600
_LONGEST_TYPED = 2500
_MOST_AT_AN_END = 40  # sentences
_WRAP_WIDTH = 60  # a line this long with no closing punctuation was probably wrapped


class Sentence(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Speech:
    """A user's turn, as read."""

    turn: Turn
    said: list[Sentence]
    day: date

    @cached_property
    def typed(self) -> str:
        return " ".join(each.text for each in self.said)


def without_injections(text: str) -> str:
    """The same length as `text`, with injected elements turned into line breaks."""
    tags, closings = list(_TAG.finditer(text)), defaultdict(list)
    for tag in tags:
        if tag[1]:
            closings[tag[2]].append(tag.end())
    parts, position = [], 0
    for tag in tags:
        if tag[1] or tag.start() < position:
            continue
        # Mid-sentence, a tag is usually being talked about, unless only a harness writes it.
        before = text[max(tag.start() - 80, position) : tag.start()]
        signs = [not before.rpartition("\n")[2].strip(), bool(_HARNESS_TAG.fullmatch(tag[2]))]
        ends = closings[tag[2]]
        closing = bisect(ends, tag.end())
        if sum(signs) + (closing < len(ends)) >= 2:
            end = ends[closing] if closing < len(ends) else len(text)
            parts += [text[position : tag.start()], "\n" * (end - tag.start())]
            position = end
    return "".join(parts) + text[position:]


def sentences(text: str) -> list[Sentence]:
    """Each sentence with its exact place in `text`, so that it can be quoted verbatim."""
    typed = without_injections(text).replace("\0", " ")
    for pattern in (_FENCED, _PASTED_LINE):
        typed = pattern.sub(lambda match: "\n" * len(match[0]), typed)
    if _NOT_TYPED.match(typed):
        return []
    typed = _SLASH_COMMAND.sub(lambda match: "\n" * len(match[0]), typed)
    if paste := _INTRODUCES_PASTE.search(typed):
        typed = typed[: paste.end()]
    found = [each for each in _split(_ends_only(typed)) if 0 < len(each.text) <= _LONGEST_SENTENCE]
    del found[_MOST_AT_AN_END:-_MOST_AT_AN_END]  # one endless paragraph is a paste too
    return found


def _split(typed: str) -> Iterator[Sentence]:
    start = 0
    for mark in _BREAK.finditer(typed + "\n\n"):
        before = typed[max(start, mark.start() - 2 * _WRAP_WIDTH) : mark.start()]
        if not _ends_sentence(before, mark[0], typed[mark.end() : mark.end() + 20]):
            continue
        span = typed[start : mark.end()]
        first, words = start + len(span) - len(span.lstrip()), span.strip()
        yield Sentence(first, first + len(words), words)
        start = mark.end()


def _ends_sentence(before: str, mark: str, after: str) -> bool:
    if mark == "\n":
        line = before.rpartition("\n")[2].rstrip()
        runs_on = len(line) >= _WRAP_WIDTH or re.search(rf"(?:,|\b{_JOINER})$", line)
        wrapped = re.match(rf" *{_JOINER}\b", after) or (runs_on and re.match(" *[a-z`]", after))
        return not wrapped or line.endswith(":")
    if mark.startswith("..") and before.endswith(" "):  # stands for something left out
        return False
    return mark != "." or not _ABBREVIATION.search(before)


def _ends_only(typed: str) -> str:
    """The middle of a very long turn is nearly always a pasted document."""
    paragraphs = list(re.finditer(r"\S.*(?:\n[ \t]*\S.*)*", typed))
    if len(paragraphs) < 3 or sum(len(each[0]) for each in paragraphs) <= _LONGEST_TYPED:
        return typed
    first, last = paragraphs[0].end(), paragraphs[-1].start()
    return typed[:first] + "\n" * (last - first) + typed[last:]
