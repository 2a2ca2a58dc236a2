"""Whether approved memories are found by related questions, and not by unrelated ones."""

import argparse
import os
from pathlib import Path

from locomo import require_models
from retention import FACTS, KINDS
from stores import filled_store, scratch_folder

UNRELATED = (Path(__file__).parent / "data/unrelated-questions.txt").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", action="store_true", help="also with embedder and reranker")
    variants = {"no models": "none"} | ({"models": ""} if parser.parse_args().models else {})
    unrelated = [line for line in UNRELATED.splitlines() if not line.startswith("#")]
    with scratch_folder() as scratch:
        store = filled_store(scratch / "store", [fact[0] for fact in FACTS])
        if "models" in variants:
            require_models(store)
        for name, value in variants.items():
            os.environ["REFL_MODEL"] = value
            for column, kind in enumerate(KINDS, 1):
                found = sum(f[0] in [hit.text for hit in store.recall(f[column], 3)] for f in FACTS)
                print(f"{name}: {kind.lower()}: {found} of {len(FACTS)} in the top 3")
            empty = sum(not store.recall(question) for question in unrelated)
            print(f"{name}: unrelated questions: {empty} of {len(unrelated)} return nothing")


if __name__ == "__main__":
    main()
