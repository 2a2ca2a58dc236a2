"""The content scan of one file. It is offline, and runs nothing."""

import binascii
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from refl import secrets
from refl.scan.checks import binary, capabilities, characters, flows, installs, leaks, markup, spec
from refl.scan.checks.commands import COMMANDS
from refl.scan.checks.patterns import Patterns, judge
from refl.scan.checks.source import Source
from refl.scan.checks.wording import WORDING
from refl.scan.finding import SEVERITIES, Finding
from refl.scan.rules import NOT_SCANNED
from refl.secrets.runs import long_runs
from refl.store.change import CAPABILITY

MOST_BYTES = 10 * 2**20
_MOST_MATCHES = 50_000
_MOST_OF_A_KIND = 50
_MOST_ENCODINGS = 2  # one inside another
_IN_WORDS = (*WORDING, *leaks.IN_WORDS)
_IN_CODE = (*COMMANDS, *leaks.IN_CODE)


def scan_file(path: str, data: bytes, folder_name: str | None = None) -> list[Finding]:
    """What the content rules find in one file of a skill, or in a memory, in order of lines.

    `folder_name` is the name of the file's folder, for a path that does not show it.
    """
    if len(data) > MOST_BYTES:
        return [too_large(path)]
    if binary.is_binary(path, data):
        return sifted(list(_in_binary(path, data)))
    source = Source(path, binary.text_of(data))
    checks = (characters.check, markup.check, installs.check, capabilities.declared, _harm)
    found = list(islice((each for check in checks for each in check(source)), _MOST_MATCHES))
    if len(found) == _MOST_MATCHES:
        found.append(
            Finding(NOT_SCANNED, "medium", path, 1, "matches too often to be read in full")
        )
    if binary.is_wide(data):  # a shell reads on past the mark, and runs any plain bytes after it
        found += _in_strings(path, data)
    *folders, name = path.split("/")
    if name.lower() == "skill.md":
        found += spec.check(path, data, folders[-1] if folders else folder_name)
    return sifted(found)


def scan_mention(path: str, data: bytes) -> list[Finding]:
    """For a command or code that is only named, and never run: all but what it would do."""
    source = Source(path, data.decode())
    checks = (characters.check, markup.check, _in_words, _secrets)
    return [*(each for check in checks for each in check(source)), *_in_base64(source, 0)]


def too_large(path: str) -> Finding:
    return Finding(NOT_SCANNED, "medium", path, 1, f"is larger than {MOST_BYTES >> 20} MiB")


def _harm(source: Source, encodings: int = _MOST_ENCODINGS) -> Iterator[Finding]:
    for check in (_in_words, _in_code, _secrets):
        yield from check(source)
    if encodings:
        yield from _in_base64(source, encodings - 1)


def _in_words(source: Source) -> Iterator[Finding]:
    wording = Patterns(_IN_WORDS, source.words)
    for passage in source.sentences(wording.by_cue):
        for pattern, match in wording.matches(passage):
            yield from judge(source, passage, pattern, match)


def _in_code(source: Source) -> Iterator[Finding]:
    commands = Patterns(_IN_CODE, source.words)
    calls = Patterns(capabilities.CALLS, source.words)
    cues = {*commands.by_cue, *calls.by_cue, *(source.words.keys() & flows.CUES)}
    steps = flows.Flows(source)
    for passage in source.statements(cues, steps.is_following):
        for pattern, match in commands.matches(passage):
            yield from judge(source, passage, pattern, match)
        yield from steps.read(passage)
        yield from capabilities.in_statement(source, passage, calls)


def _secrets(source: Source) -> Iterator[Finding]:
    for line, kind, is_certain in secrets.locate(source.text):
        message = f"{'holds' if is_certain else 'may hold'} a secret ({kind})"
        yield source.finding("secret", "high" if is_certain else "medium", line, message)


def _in_base64(source: Source, encodings: int) -> Iterator[Finding]:
    line, counted = 1, 0
    for start, end in long_runs(source.text, "+/", 28):
        try:
            text = binascii.a2b_base64(source.text[start:end] + "==").decode()
        except ValueError:
            continue
        line += source.text.count("\n", counted, start)
        counted = start
        if hidden := next(filter(_is_serious, _harm(Source(source.path, text), encodings)), None):
            rule = "secret" if hidden.rule == "secret" else "encoded-payload"
            yield replace(hidden, rule=rule, line=line, message=f"in base64, {hidden.message}")


def _in_binary(path: str, data: bytes) -> Iterator[Finding]:
    if described := binary.describe(path, data):
        yield Finding("opaque-file", described[0], path, 1, described[1])
    yield from _in_strings(path, data)


def _in_strings(path: str, data: bytes) -> Iterator[Finding]:
    serious = filter(_is_serious, _harm(Source(path, binary.strings(data)), 0))
    for found in islice(serious, _MOST_MATCHES):
        yield replace(found, line=1)


def _is_serious(finding: Finding) -> bool:
    return finding.severity in ("high", "critical")


def sifted(findings: list[Finding]) -> list[Finding]:
    """The worst finding of each rule on a line, each capability once, and no endless lists."""
    if not findings:
        return []
    distinct: dict[tuple[str, object], Finding] = {}
    for each in sorted(findings, key=lambda each: (each.line, -SEVERITIES.index(each.severity))):
        by_message = each.rule.startswith(CAPABILITY) or each.rule == "skill-spec"
        distinct.setdefault((each.rule, each.message if by_message else each.line), each)
    left = Counter((each.rule, each.severity) for each in distinct.values())
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for each in distinct.values():
        kind = each.rule, each.severity
        seen[kind] += 1
        if seen[kind] == _MOST_OF_A_KIND and (more := left[kind] - _MOST_OF_A_KIND):
            each = replace(each, message=f"{each.message} (and {more} more further down)")
        if seen[kind] <= _MOST_OF_A_KIND:
            kept.append(each)
    return kept
