"""Whether facts from the start of a history are still found as it grows. Draws a plot."""

import argparse
import random
import statistics
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import made_up
import reflex_baseline
from locomo import K, Search, plain_fts5, refl, require_models
from refl import Store
from stores import scratch_folder

SIZES = (100, 1000, 10_000)
SESSION_TURNS = 20
KINDS = ("Asked in the fact's words", "Asked in other words")
FACTS = [
    line.split(" | ")
    for line in (Path(__file__).parent / "data/planted-facts.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
]

Results = dict[str, dict[str, list[float]]]  # kind of question, method: a share for each size


def history(seed: int) -> list[dict]:
    """The facts are among the first 100 turns, and the rest use many of the same words."""
    said, answered = made_up.statements(seed), made_up.replies(seed)
    places = random.Random(seed).sample(range(0, SIZES[0], 2), len(FACTS))
    planted = dict(zip(places, enumerate(FACTS), strict=True))
    start = datetime.now(UTC) - timedelta(hours=SIZES[-1])
    turns = []
    for place in range(SIZES[-1]):
        id, role, text = f"t{place}", "user", next(said)
        if place in planted:
            id, text = f"fact{planted[place][0]}", planted[place][1][0]
        elif place % 2:
            role, text = "assistant", next(answered)
        time = (start + timedelta(hours=place)).isoformat()
        turns.append({"id": id, "role": role, "content": text, "timestamp": time})
    return turns


def methods(store: Store, turns: list[dict], models: bool) -> Iterator[tuple[str, Search]]:
    if models:
        require_models(store)
        yield "refl, models", refl(store, True)
    yield "refl, no models", refl(store, False)
    yield "plain FTS5", plain_fts5(turns)
    yield "reflex-memory", reflex_baseline.of_turns({t["id"]: t["content"] for t in turns}, K)


def measure(store: Store, turns: list[dict], models: bool) -> Results:
    results: Results = {kind: defaultdict(list) for kind in KINDS}
    for done, size in zip((0, *SIZES), SIZES, strict=False):
        for first in range(done, size, SESSION_TURNS):
            messages = turns[first : first + SESSION_TURNS]
            store.record({"session_id": f"s{first}", "messages": messages})
        store.curate()  # as in use: by now the facts are in the archive
        for method, search in methods(store, turns[:size], models):
            for column, kind in enumerate(KINDS, 1):
                found = (f"fact{n}" in search(fact[column]) for n, fact in enumerate(FACTS))
                results[kind][method].append(statistics.mean(map(float, found)))
    return results


def plot(results: Results, file: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, (kind, shares) in zip(panels, results.items(), strict=True):
        for (method, values), marker in zip(shares.items(), "osD^", strict=False):
            panel.plot(SIZES, values, marker=marker, fillstyle="none", label=method)
        panel.set(title=kind, xscale="log", xlabel="Turns in the history", ylim=(-0.03, 1.03))
        panel.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set_ylabel(f"Share of {len(FACTS)} facts in the top {K}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refl"}):
        figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", action="store_true", help="also with embedder and reranker")
    parser.add_argument("--plot", type=Path, help="the .svg or .png file to draw in")
    arguments = parser.parse_args()
    with scratch_folder() as scratch:
        results = measure(Store.init(scratch / "store"), history(1), arguments.models)
    for kind, shares in results.items():
        print(f"{kind}, at {', '.join(f'{size:,}' for size in SIZES)} turns:")
        for method, values in shares.items():
            print(f"  {method}: {', '.join(f'{value:.2f}' for value in values)}")
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
