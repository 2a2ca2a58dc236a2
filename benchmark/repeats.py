"""How many of people's repeated rules `refl report` counts, and how many of its counts are false.

python benchmark/repeats.py FOLDER...

Each labelled rule is approved after the session that first states it, and the later sessions are
learned. That is done twice: in the labeller's wording with the person's quote as its evidence, as a
capable model would stage it, and in the person's own words, as `learn` does without one.
"""

import argparse
import logging
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from labelled import Repository, repositories
from refl import Store
from refl.recall import events
from refl.store.layout import Layout
from scratch import add_model_options, learn, scratch_store, share

_BETWEEN_TURNS = 1e-5  # seconds


def measure(repository: Repository, own_words: bool, options: argparse.Namespace) -> Counter[str]:
    totals, entries = Counter[str](), dict[str, str]()  # each rule's entry
    with scratch_store() as store:
        for session in repository.sessions:
            name = session["session_id"]
            turns = {e["id"]: e["content"] for e in session["messages"] if e["role"] == "user"}
            labels = ((t, each) for t in turns for each in repository.labels.get((name, t), ()))
            stated = [(turn, each) for turn, each in labels if each.kind == "lesson"]
            if entries:
                real = {(turn, entries[each.rule]) for turn, each in stated if each.rule in entries}
                counted = counted_in(store, session, options)
                totals.update(turns=len(turns), repeats=len(real), true=len(real & counted))
                for turn, id in sorted(counted - real):
                    totals[kind := repository.kind_of((name, turn))] += 1
                    if options.show:
                        print(f"{name} {turn}, {kind}: {store.show(id).text}")
                        print(f"    {turns[turn][:400]!r}")
            for _, each in stated:
                if each.rule not in entries:
                    text = each.quote if own_words else each.gist
                    entries[each.rule] = approved(store, text, name, each.quote)
    return totals


def approved(store: Store, text: str, session: str, quote: str) -> str:
    """The entry's id."""
    result = store.remember(text, session=session, quote=quote)
    id = (result.staged or result.skipped)[0].id
    if store.outcome(id).state == "pending":
        store.approve(id, reason="It is a label.")
    return store.log(path=id)[-1].id


def counted_in(store: Store, session: dict, options: argparse.Namespace) -> set[tuple[str, str]]:
    """Each turn with the entry that it was counted for. A count names its turn only by its time."""
    start, messages = time.time(), session["messages"]
    timed = [
        each | {"timestamp": datetime.fromtimestamp(start + n * _BETWEEN_TURNS, UTC).isoformat()}
        for n, each in enumerate(messages, 1)
    ]
    time.sleep(len(timed) * _BETWEEN_TURNS)
    learn(store, [session | {"messages": timed}], options)
    return {
        (messages[round((each.time - start) / _BETWEEN_TURNS) - 1]["id"], each.id)
        for each in events.of(Layout.at(store.root))
        if each.what == "corrected" and each.session == session["session_id"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="list the counts that have no label")
    add_model_options(parser)
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.ERROR)
    every = list(repositories(options.folders))
    labels = [label for each in every for row in each.labels.values() for label in row]
    for wording, own_words in (("the labeller's", False), ("the person's own", True)):
        if own_words and not all(each.quote for each in labels if each.kind == "lesson"):
            print(f"Not measured in {wording} words: some labels have no quote.")
            continue
        n = sum((measure(each, own_words, options) for each in every), Counter())
        others = n["one-off"] + n["lesson"] + n["borderline"]
        print(f"Approved in {wording} words; {n['turns']:,} later turns")
        print(f"  labelled repeats that are counted {share(n['true'], n['repeats'])}")
        print(f"  counts that have no such label {share(others, others + n['true'])}", end="")
        print(f": {n['one-off']} one-off, {n['lesson']} another rule, {n['borderline']} borderline")


if __name__ == "__main__":
    main()
