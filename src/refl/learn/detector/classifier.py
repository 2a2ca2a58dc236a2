"""Logistic regressions over a sentence's features, trained by benchmark/train_detector.py."""

import json
import math
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from refl.learn.detector import cues
from refl.learn.detector.features import features

Embed = Callable[[list[str]], Any]  # a row of a numpy array for each text, or None if it failed

# Scores are log-odds that a sentence is lasting.
SURE = 3.0
_CUES_DECIDE = -0.6  # above this, a plain cue such as "always" settles it
_NOT_WORTH_EMBEDDING = -4.0


def score(turns: Sequence[Sequence[str]], embed: Embed | None = None) -> list[list[float]]:
    """For each sentence of each turn."""
    scores = [[log_odds("lasting", turn, n) for n in range(len(turn))] for turn in turns]
    doubtful = [
        (t, n)
        for t, row in enumerate(scores)
        for n, x in enumerate(row)
        if x > _NOT_WORTH_EMBEDDING
    ]
    vectors = embed([turns[t][n] for t, n in doubtful]) if embed and doubtful else None
    if vectors is not None:
        head = _weights()["embedding"]
        for (t, n), meaning in zip(doubtful, vectors @ head["vector"], strict=True):
            scores[t][n] = head["bias"] + head["words"] * scores[t][n] + float(meaning)
    return [list(map(_with_cues, turn, row)) for turn, row in zip(turns, scores, strict=True)]


def _with_cues(sentence: str, odds: float) -> float:
    if odds <= _CUES_DECIDE or cues.is_passing_state(sentence):
        return min(odds, _CUES_DECIDE)
    return max(odds, SURE) if cues.reasons(sentence) else odds


def log_odds(task: str, texts: Sequence[str], index: int) -> float:
    model = _weights()[task]
    known = [
        each for each in map(model["features"].get, features(texts, index)) if each is not None
    ]
    return float(model["bias"] + sum(known) / math.sqrt(len(known) or 1))


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


@cache
def _weights() -> Any:
    return json.loads((files("refl.learn.detector") / "weights.json").read_bytes())
