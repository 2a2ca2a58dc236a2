"""The prefix cache against none, and embedding and reranking against llama.cpp's own server."""

import argparse
import itertools
import random
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

import requests

import llama_server
from refl.learn.helpers import prompt
from refl.learn.reword import PROMPT
from refl.models import choice, library
from refl.models.llama.generator import Generator
from refl.store import settings
from timing import medians, print_machine, report

SETTINGS = settings.load(None)
EXCHANGES = [
    "no, we use pnpm here, not npm",
    "Never deploy production to us-east-1 on a Friday",
    "ugh, stop adding docstrings to private helpers",
    "from now on put the summary before the details",
]
QUERY = "where do we deploy the billing service?"
# The server's speed depends on how many texts it packs together, so it gets several tries.
SERVER_SLOTS = (1, 4, 16)


def passages(number: int) -> list[str]:
    """Texts of one to five sentences, like memories and chat turns."""
    generator = random.Random(0)
    sentences = [
        f"{verb} the {thing} {when}."
        for verb in ("Deploy", "Restart", "Never touch", "Back up", "Ask before changing")
        for thing in ("billing service", "staging database", "search index", "mobile gateway")
        for when in ("on Mondays", "after every release", "in us-west-2", "once the tests pass")
    ]
    return [" ".join(generator.sample(sentences, generator.randint(1, 5))) for _ in range(number)]


def prefix_cache(name: str, rounds: int) -> bool:
    file = library.find(name)
    with (
        closing(Generator(file, SETTINGS)) as cached,
        closing(Generator(file, SETTINGS, cache=False)) as uncached,
    ):

        def next_exchange(generator: Generator) -> Callable[[], object]:
            texts = itertools.cycle(EXCHANGES)
            return lambda: generator.complete(prompt(PROMPT), [next(texts)])

        def in_a_new_run() -> None:
            with closing(Generator(file, SETTINGS)) as fresh:
                fresh.complete(prompt(PROMPT), EXCHANGES[:1])

        jobs = {
            "cached": next_exchange(cached),
            "uncached": next_exchange(uncached),
            "new run": in_a_new_run,
            "batch": lambda: cached.complete(prompt(PROMPT), EXCHANGES),
        }
        times = medians(jobs, rounds)
    print(f"{file.name}, {cached.model.placement}")
    print(f"load the model and the prefix from disk, then answer: {times['new run'] * 1000:.0f} ms")
    print(f"an exchange in a batch of 4: {times['batch'] / 4 * 1000:.0f} ms")
    return report("next exchange", times["cached"], "without the cache", times["uncached"], 1 / 4)


def against_server(title: str, model, ours, route: str, body: dict, rounds: int) -> bool:
    def post(address: str) -> None:
        requests.post(f"{address}/v1/{route}", json=body, timeout=600).raise_for_status()

    with ExitStack() as stack:
        jobs = {"refl": ours}
        for slots in SERVER_SLOTS:
            mode = "--reranking" if route == "rerank" else "--embeddings"
            options = mode, "--threads", str(model.threads), "--parallel", str(slots)
            address = stack.enter_context(llama_server.serving(model.file.path, *options))
            jobs[f"llama-server at its best (--parallel {slots})"] = partial(post, address)
        times = medians(jobs, rounds)
    seconds = times.pop("refl")
    best = min(times, key=times.get)
    return report(title, seconds, best, times[best], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="small")
    parser.add_argument("--rounds", type=int, default=25, help="a fifth as many for the text model")
    options = parser.parse_args()
    if not llama_server.find():
        sys.exit("Put llama-server on PATH, or name it in $LLAMA_SERVER.")
    print_machine()
    many, few, rounds = passages(100), passages(30), options.rounds
    with choice.embedder(SETTINGS) as embedder, choice.reranker(SETTINGS) as reranker:
        embed, rerank = partial(embedder.embed, many), partial(reranker.rerank, QUERY, few)
        pairs = {"query": QUERY, "documents": few}
        met = [
            against_server(
                "embed 100", embedder.model, embed, "embeddings", {"input": many}, rounds
            ),
            against_server("rerank 30", reranker.model, rerank, "rerank", pairs, rounds),
        ]
    met.append(prefix_cache(options.model, max(rounds // 5, 1)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
