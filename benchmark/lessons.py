"""Precision and recall of `learn` on model-labelled exchanges, beside a keyword rule.

An exchange counts as found only if a staged lesson names what it is about.
"""

import argparse
import logging
import re
import sys
from collections import defaultdict

from refl import Store
from scratch import DATA_PARTS, rows, scratch_store

KEYWORDS = re.compile(r"(?i)\b(?:always|never|from now on|remember|prefer|don'?t|stop|instead)\b")


def transcript(number: int, exchange: dict) -> dict:
    turns = zip(("user", "assistant", "user"), ("request", "answer", "reply"), strict=True)
    messages = [{"role": role, "content": exchange[key]} for role, key in turns]
    return {"session_id": str(number), "messages": messages}


def learned(store: Store, exchanges: list[dict], model: str | None) -> list[list[str]]:
    """The lessons from each exchange. One run reads them all, so that a model loads once."""
    result = store.learn(*(transcript(n, each) for n, each in enumerate(exchanges)), model=model)
    if result.failed:
        sys.exit(result.failures[0])
    texts = defaultdict(list)
    for change in result.staged:
        for session in {each.session for each in change.evidence}:
            texts[session].append(change.text)
    if worded := sum(change.evaluator.kind == "model" for change in result.staged):
        print(f"The model's wording passed the checks for {worded} of {len(result.staged)} lessons")
    return [texts[str(number)] for number in range(len(exchanges))]


def score(name: str, exchanges: list[dict], found: list[list[str]]) -> tuple[float, float]:
    right = [
        each["lasting"] and any(word in " ".join(texts).lower() for word in each["about"])
        for each, texts in zip(exchanges, found, strict=True)
    ]
    proposed, lasting = sum(map(bool, found)), sum(each["lasting"] for each in exchanges)
    precision, recall = sum(right) / proposed, sum(right) / lasting
    print(
        f"{name}: precision {precision:.3f} ({sum(right)} of {proposed}), "
        f"recall {recall:.3f} ({sum(right)} of {lasting})"
    )
    return precision, recall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=DATA_PARTS, default="test", help="dev lists each lesson")
    parser.add_argument("--model", default="none", help="as for `refl learn`")
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.ERROR)
    exchanges = rows("exchanges", options.part)
    with scratch_store() as store:
        found = learned(store, exchanges, options.model)
    for each, texts in zip(exchanges, found, strict=True):
        if options.part == "dev" and (texts or each["lasting"]):
            print(f"  {'lasting' if each['lasting'] else 'ONE-OFF'}: {each['reply']} => {texts}")
    by_keyword = [[each["reply"]] * bool(KEYWORDS.search(each["reply"])) for each in exchanges]
    score("Keyword rule", exchanges, by_keyword)
    precision, recall = score(f"refl, model {options.model}", exchanges, found)
    met = precision >= 0.85 and recall >= 0.5
    print(f"The floor of 0.85 and 0.50: {'met' if met else 'MISSED'}")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
