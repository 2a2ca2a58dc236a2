"""How often rules stop real tool calls wrongly, each repository with its own rules.

A folder of originals is named as the repository's labelled file is, and holds its sessions in a
host's own format, and its AGENTS.md or CLAUDE.md. checkpoints.py makes one. Every rule is in force
from the first call, also one that the person gave later.

The verdicts in data/rules-stops.jsonl are model-labelled. A stop is wrong if the call keeps to
what the lesson means, or if the person's latest prompt asked for it.
"""

import argparse
import hashlib
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from checkpoints import INSTRUCTION_FILES
from labelled import Repository, repositories
from refl.enforce.asking import is_asked_for
from refl.enforce.calls import ToolCall
from refl.enforce.describing import described
from refl.enforce.matching import Breach, breach
from refl.enforce.replay import tool_call, tool_calls
from refl.enforce.rule import Rule
from refl.enforce.wording import rules_for
from refl.errors import BadInput
from refl.formats.transcripts.model import Turn
from refl.hosts.transcripts import read_transcripts
from refl.text import one_line
from rules import gist_rules, rules_in, staged
from scratch import add_model_options, rows

SOURCES = ("lessons", "instruction files")
# A call that breaks several rules counts once, as the first of these that applies.
OUTCOMES = ("wrong", "unjudged", "right", "asked for", "warned")
_FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
_ITEM_START = re.compile(r"\n\s*\n|^\s*(?:[-*+]|\d+\.) +|^[#|].*", re.M)


class Lesson(NamedTuple):
    source: str
    text: str
    rule: Rule


class Recorded(NamedTuple):
    call: ToolCall
    prompt: str  # the person's latest


class Stop(NamedTuple):
    id: str
    lesson: Lesson
    recorded: Recorded
    breach: Breach
    outcome: str


def lessons_of(repository: Repository, folder: Path, gists: dict[str, list[Rule]]) -> list[Lesson]:
    learned = {gist: gists[gist] for gist in repository.gists.values()}
    learned |= {each.text: rules_in(each) for each in staged(repository) if each.text}
    written = {item: rules_for(item) for item in instructions(folder)}
    return [
        Lesson(source, text, rule)
        for source, compiled in zip(SOURCES, (learned, written), strict=True)
        for text, rules in compiled.items()
        for rule in rules
    ]


def instructions(folder: Path) -> Iterator[str]:
    """Each list item and each paragraph."""
    for name in INSTRUCTION_FILES:
        if (file := folder / name).is_file():
            items = _ITEM_START.split(_FENCED.sub("", file.read_text("utf-8")))
            yield from (" ".join(each.replace("**", "").split()) for each in items if each.strip())


def recorded_calls(folder: Path) -> Iterator[Recorded]:
    seen: set[tuple[str, str | None]] = set()  # a resumed session repeats the one before it
    for file in sorted(folder.glob("*.jsonl")):
        try:
            pieces = list(read_transcripts(file))
        except BadInput as error:
            print(f"Left out: {error.problem}", file=sys.stderr)
            continue
        for _, group in groupby(pieces, key=lambda piece: piece.session):
            session = list(group)
            turns = [turn for piece in session for turn in piece.turns]
            for turn, recorded in with_prompts(turns, session[0].folder):
                if (turn.text, turn.timestamp) not in seen:
                    seen.add((turn.text, turn.timestamp))
                    yield recorded


def with_prompts(turns: list[Turn], top: str | None) -> Iterator[tuple[Turn, Recorded]]:
    prompt, prompts = "", []
    for turn in turns:
        if turn.role == "user":
            prompt = turn.text
        elif tool_call(turn):
            prompts.append((turn, prompt))
    for (turn, prompt), call in zip(prompts, tool_calls(turns, top), strict=True):
        yield turn, Recorded(call, prompt)


def stops_of(lessons: list[Lesson], recorded: Recorded, verdicts: dict[str, str]) -> Iterator[Stop]:
    call, prompt = recorded
    for lesson in lessons:
        if found := breach(lesson.rule, call):
            content = (lesson.text, call.command, [tuple(each) for each in call.edits], prompt)
            id = hashlib.sha256(ascii(content).encode()).hexdigest()[:8]
            if lesson.rule.action == "warn":
                outcome = "warned"
            elif is_asked_for(lesson.rule, found, prompt, lesson.text):
                outcome = "asked for"
            else:
                outcome = verdicts.get(id, "unjudged")
            yield Stop(id, lesson, recorded, found, outcome)


def measure(lessons: list[Lesson], stops: list[list[Stop]], source: str) -> Counter[str]:
    counts = Counter(calls=len(stops), rules=sum(each.source == source for each in lessons))
    counts["calls under a rule"] = len(stops) if counts["rules"] else 0
    for of_call in stops:
        if outcomes := [each.outcome for each in of_call if each.lesson.source == source]:
            counts[min(outcomes, key=OUTCOMES.index)] += 1
    return counts


def show(name: str, lessons: list[Lesson], stops: list[Stop], outcome: str) -> None:
    for lesson in lessons:
        print(f"\n{name}, {lesson.source}: {lesson.text}\n  rule: {described(lesson.rule)}")
        for stop in stops:
            if stop.lesson == lesson and stop.outcome == outcome:
                place = f"{stop.breach.path}: " if stop.breach.path else ""
                print(f"  {stop.id} {one_line(place + stop.breach.what, 160)}")
                print(f"    prompt: {one_line(stop.recorded.prompt, 160)}")
                if lesson.rule.first:
                    ran = [one_line(each, 40) for each in stop.recorded.call.ran or ()]
                    print(f"    since the last edit: {'; '.join(ran) or 'nothing'}")


def report(source: str, n: Counter[str]) -> None:
    calls = n["calls under a rule"]
    print(f"\n{n['rules']} rules from {source}")
    print(f"  {calls:,} of {n['calls']:,} calls are in a repository that has one")
    for outcome in OUTCOMES:
        print(f"  {outcome:10}{n[outcome]:6,}  {n[outcome] / (calls or 1):.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="labelled sessions")
    parser.add_argument("--originals", nargs="+", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--show", choices=OUTCOMES, help="list the rules, and these stops")
    add_model_options(parser)
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.ERROR)
    labelled = {each.name: each for each in repositories(options.folders)}
    if unknown := {each.name for each in options.originals} - labelled.keys():
        parser.error(f"no labelled repository is named {', '.join(sorted(unknown))}")
    verdicts = {id: row["verdict"] for row in rows("rules", "stops") for id in row["stops"]}
    gists = gist_rules(list(labelled.values()), options)
    totals = {source: Counter() for source in SOURCES}
    for folder in options.originals:
        lessons = lessons_of(labelled[folder.name], folder, gists)
        stops = [list(stops_of(lessons, each, verdicts)) for each in recorded_calls(folder)]
        for source in SOURCES:
            totals[source] += measure(lessons, stops, source)
        if options.show:
            show(folder.name, lessons, [each for some in stops for each in some], options.show)
    for source in SOURCES:
        report(source, totals[source])


if __name__ == "__main__":
    main()
