"""Whether the lesson that a person had to say again is served for the prompt before that.

python benchmark/lesson_recall.py FOLDER... [--models]

One store has the labelled lessons of every repository, in the labeller's words and kept to no
project. A query is the user's turn before a turn that repeats a lesson. Each method may serve the
five lessons that the prompt hook may.

Each is measured on the bare lessons, and with their occasions: the turn that first taught a lesson,
and the prompt before it. In the query's own repository only what was taught before the query's turn
has its occasion. refl gets those turns recorded, and the baselines get them as part of the text.
"""

import argparse
import math
import os
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from labelled import Repository, repositories
from locomo import plain_fts5, remember_model_outputs, require_models
from refl import Store
from refl.recall.context import tokens
from refl.recall.encoders import Encoders
from refl.recall.index import forget_turns
from refl.recall.occasions import OPENING
from refl.recall.vectors import LONGEST_TEXT
from refl.store.change import Evidence
from refl.store.layout import Layout
from scratch import share
from stores import filled_store, scratch_folder

K = 5
BARE, WITH_OCCASIONS = "bare lessons", "with occasions"

Search = Callable[[str], list[str]]


class Lesson(NamedTuple):
    text: str
    repository: str
    place: int  # of the turn that first taught it, among the repository's user turns
    evidence: Evidence
    occasion: list[dict]


class Case(NamedTuple):
    prompt: str
    lesson: str
    place: int  # of the prompt


def read(repository: Repository) -> tuple[list[Lesson], list[Case]]:
    gists, lessons, cases, place = repository.gists, dict[str, Lesson](), [], 0
    for session in repository.sessions:
        id, before = session["session_id"], []
        for turn in (each for each in session["messages"] if each["role"] == "user"):
            labels = repository.labels.get((id, turn["id"]), ())
            stated = {e.rule: e.quote for e in labels if e.kind == "lesson" and e.rule in gists}
            for rule, quote in sorted(stated.items()):
                if rule not in lessons:
                    cited = Evidence(id, turn["id"], quote)
                    lessons[rule] = Lesson(
                        gists[rule], repository.name, place, cited, [*before, turn]
                    )
                elif before and before[0]["content"]:
                    cases.append(Case(before[0]["content"], gists[rule], place - 1))
            before, place = [turn], place + 1
    return [lessons[rule] for rule in gists], cases


def refl(store: Store, models: bool) -> Search:
    def search(prompt: str) -> list[str]:
        os.environ["REFL_MODEL"] = "" if models else "none"
        return [hit.text for hit in store.recall(prompt, k=K, nearest=True)]

    return search


def plain_vectors(store: Store, texts: dict[str, str]) -> Search:
    def embedded(texts: list[str]):
        return encoders.with_embedder(lambda model: model.embed(texts).vectors)

    def search(prompt: str) -> list[str]:
        cosines = embedded([*texts.values()]) @ embedded([prompt[:LONGEST_TEXT]])[0]
        return [[*texts][row] for row in (-cosines).argsort()[:K]]

    os.environ["REFL_MODEL"] = ""
    encoders = Encoders(store.settings())
    return search


def methods(store: Store, texts: dict[str, str], models: bool) -> Iterator[tuple[str, Search]]:
    """`texts` is what the baselines index for each lesson."""
    yield "plain FTS5", plain_fts5([{"id": id, "content": text} for id, text in texts.items()])
    if models:
        require_models(store)
        yield "plain vectors", plain_vectors(store, texts)
    yield "refl, no models", refl(store, False)
    if models:
        yield "refl, models", refl(store, True)


def replayed(
    root: Path, lessons: list[Lesson], repository: str, cases: list[Case]
) -> Iterator[tuple[Case, Store, dict[str, str]]]:
    """For each case, the store and the baselines' texts as they were just before its prompt."""
    evidence = {each.text: each.evidence for each in lessons}
    store, texts = filled_store(root, evidence, evidence), {text: text for text in evidence}
    waiting = sorted(lessons, key=lambda each: each.place)
    for case in cases:
        due = [e for e in waiting if e.repository != repository or e.place < case.place]
        if due:
            waiting = [each for each in waiting if each not in due]
            store.record(*({"session_id": e.evidence.session, "messages": e.occasion} for e in due))
            forget_turns(
                Layout.at(root)
            )  # in use, a lesson is indexed after its turns are recorded
        for each in due:
            texts[each.text] += "".join(f"\n{turn['content'][:OPENING]}" for turn in each.occasion)
        yield case, store, texts


def compared(ours: list[bool], theirs: list[bool]) -> str:
    """With a two-sided sign test, which takes the cases to be independent."""
    won, lost = (sum(map(bool.__gt__, *pair)) for pair in ((ours, theirs), (theirs, ours)))
    tail = sum(math.comb(won + lost, n) for n in range(min(won, lost) + 1)) / 2 ** (won + lost)
    return f"{won} won, {lost} lost, p = {min(2 * tail, 1):.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--models", action="store_true", help="also with embedder and reranker")
    options = parser.parse_args()
    every = [
        (f.name, each.name, *read(each)) for f in options.folders for each in repositories([f])
    ]
    lessons = [lesson for _, _, own, _ in every for lesson in own]
    bare_texts = {each.text: each.text for each in lessons}
    served: dict[tuple[str, str], list[tuple[str, bool, int]]] = defaultdict(list)
    with scratch_folder() as scratch:
        bare = filled_store(scratch / "bare", bare_texts)
        if options.models:
            remember_model_outputs()
        for number, (part, name, _, cases) in enumerate(each for each in every if each[3]):
            for case, store, texts in replayed(scratch / str(number), lessons, name, cases):
                for given, inputs in {
                    BARE: (bare, bare_texts),
                    WITH_OCCASIONS: (store, texts),
                }.items():
                    for method, search in methods(*inputs, options.models):
                        found = search(case.prompt)[:K]
                        size = tokens("\n".join(found))
                        served[given, method].append((part, case.lesson in found, size))
    print(f"{len(lessons)} lessons")
    sys.exit(0 if reported(served) else 1)


def reported(served: dict[tuple[str, str], list[tuple[str, bool, int]]]) -> bool:
    """Print the figures. True if refl, as it is used, beats the baselines on the lessons' text."""
    if not served:
        sys.exit("No lesson is repeated in these sessions.")
    found = {key: [is_found for _, is_found, _ in results] for key, results in served.items()}
    for (given, method), results in served.items():
        parts = defaultdict(list)
        for part, is_found, _ in results:
            parts[part].append(is_found)
        each = "; ".join(f"{part} {sum(own)} of {len(own)}" for part, own in parts.items())
        size = statistics.mean(size for _, _, size in results)
        whole = share(sum(found[given, method]), len(results))
        print(f"{given}, {method}: {whole}; {each}; in {size:.0f} tokens")
    is_met = True
    for ours in (key for key in found if key[0] == WITH_OCCASIONS and key[1].startswith("refl")):
        for theirs in (key for key in found if key[1].startswith("plain")):
            outcome = compared(found[ours], found[theirs])
            print(f"{ours[0]}, {ours[1]} against {theirs[0]}, {theirs[1]}: {outcome}")
            is_met &= theirs[0] != BARE or sum(found[ours]) > sum(found[theirs])
    print(f"More often than each baseline on bare lessons: {'met' if is_met else 'MISSED'}")
    return is_met


if __name__ == "__main__":
    main()
