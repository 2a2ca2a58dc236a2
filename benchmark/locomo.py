"""Evidence recall@10 on LoCoMo, through `Store`, beside plain FTS5 and reflex-memory."""

import argparse
import json
import os
import re
import sqlite3
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import reflex_baseline
from refl import Store
from stores import scratch_folder

K = 10
TARGETS = {"refl, no models": 0.72, "refl, models": 0.86}
TUNED_ON = ("26", "30", "41", "42", "43")
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}

Search = Callable[[str], list[str]]


@dataclass
class Conversation:
    name: str
    sessions: list[dict]  # in refl's transcript format
    questions: list[tuple[str, set[str], int]]  # with its evidence and its category

    @property
    def turns(self) -> list[dict]:
        return [message for session in self.sessions for message in session["messages"]]


def conversations(place: Path) -> Iterator[Conversation]:
    """From a folder with a file for each conversation, or from the one file locomo10.json."""
    for file in sorted(place.glob("*.json")) if place.is_dir() else [place]:
        data = json.loads(file.read_bytes())
        for each in data if isinstance(data, list) else [data]:
            name = each.get("sample_id", file.stem).removeprefix("conv-")
            conversation = Conversation(name, _sessions(each.get("conversation", each)), [])
            ids = {turn["id"] for turn in conversation.turns}
            for item in each["qa"]:
                cited = re.findall(r"D:?(\d+):(\d+)", " ".join(item["evidence"]))
                evidence = {f"D{int(session)}:{int(turn)}" for session, turn in cited} & ids
                if evidence and item["category"] in CATEGORIES:
                    conversation.questions.append((item["question"], evidence, item["category"]))
            yield conversation


def _sessions(data: dict) -> list[dict]:
    numbers = sorted(int(key[8:]) for key in data if re.fullmatch(r"session_\d+", key))
    return [
        {
            "session_id": f"session_{number}",
            "messages": [
                {
                    "id": turn["dia_id"],
                    "role": "user" if turn["speaker"] == data["speaker_a"] else "assistant",
                    "name": turn["speaker"],
                    "content": turn["text"],
                    "timestamp": data[f"session_{number}_date_time"],
                }
                for turn in data[f"session_{number}"]
            ],
        }
        for number in numbers
    ]


def plain_fts5(turns: list[dict]) -> Search:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5(id UNINDEXED, text, tokenize=porter)")
    rows = [(turn["id"], labelled(turn)) for turn in turns]
    db.executemany("INSERT INTO turns VALUES (?, ?)", rows)

    def search(question: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        query = "SELECT id FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT ?"
        return [id for (id,) in db.execute(query, (words, K))]

    return search


def labelled(turn: dict) -> str:
    """The baselines take text alone, so they get the speaker's name in it."""
    return f"{turn['name']}: {turn['content']}" if turn.get("name") else turn["content"]


def refl(store: Store, models: bool) -> Search:
    def search(question: str) -> list[str]:
        os.environ["REFL_MODEL"] = "" if models else "none"
        return [hit.turn for hit in store.recall(question, k=K, episodes=True)]

    return search


def recorded(root: Path, sessions: list[dict]) -> Store:
    store = Store.init(root)
    for session in sessions:
        store.record(session)
    return store


def require_models(store: Store) -> None:
    os.environ["REFL_MODEL"] = ""
    if store.index()["embedded"] is None:
        sys.exit("--models needs the extra `local` and `refl models pull tiny`.")


def remember_model_outputs() -> None:
    """A benchmark gives the models the same texts many times, which would be most of its run."""
    from refl.models.llama.encoders import _Encoder

    compute, known = _Encoder._outputs, {}

    def outputs(self, sequences: list[list[int]], width: int) -> list:
        keys = [(self, *each) for each in sequences]
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            known.update(zip(new, compute(self, [[*key[1:]] for key in new], width), strict=True))
        return [known[key] for key in keys]

    _Encoder._outputs = outputs


def methods(each: Conversation, scratch: Path, models: bool) -> Iterator[tuple[str, Search]]:
    yield "plain FTS5", plain_fts5(each.turns)
    yield "reflex-memory", reflex_baseline.of_turns({t["id"]: labelled(t) for t in each.turns}, K)
    bare = [{key: t[key] for key in ("id", "role", "name", "content")} for t in each.turns]
    undated = recorded(scratch / f"{each.name}-bare", [{"messages": bare}])
    yield "refl, no models, one session with no timestamps", refl(undated, False)
    store = recorded(scratch / each.name, each.sessions)
    if models:
        require_models(store)
    variants = {"refl, no models": False} | ({"refl, models": True} if models else {})
    yield from ((name, refl(store, wanted)) for name, wanted in variants.items())
    assert store.curate().compacted.turns == len(each.turns)
    yield from ((f"{name}, compacted", refl(store, wanted)) for name, wanted in variants.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="locomo10.json, or a folder of conversations")
    parser.add_argument("--models", action="store_true", help="also with embedder and reranker")
    arguments = parser.parse_args()
    shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    if arguments.models:
        remember_model_outputs()
    with scratch_folder() as scratch:
        for each in conversations(arguments.data):
            part = "tuned on" if each.name in TUNED_ON else "held out"
            for method, search in methods(each, scratch, arguments.models):
                for question, evidence, category in each.questions:
                    share = len(evidence & set(search(question))) / len(evidence)
                    for group in ("all", part, CATEGORIES[category]):
                        shares[method][group].append(share)
    if not shares:
        sys.exit(f"{arguments.data} holds no conversation.")
    for method, groups in shares.items():
        order = [g for g in ("all", "tuned on", "held out", *CATEGORIES.values()) if g in groups]
        figures = (f"{g} {statistics.mean(groups[g]):.3f} ({len(groups[g])})" for g in order)
        print(f"{method}: {'; '.join(figures)}")
    means, met = {name: statistics.mean(groups["all"]) for name, groups in shares.items()}, True
    for name in filter(means.__contains__, TARGETS):
        reached = means[name] >= TARGETS[name] and means[name] - means[f"{name}, compacted"] <= 0.02
        verdict = "met" if reached else "MISSED"
        print(f"{name}: at least {TARGETS[name]}, and within 0.02 when compacted: {verdict}")
        met &= reached
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
