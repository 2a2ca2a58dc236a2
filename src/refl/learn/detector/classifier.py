"""Logistic regressions over a sentence's features, trained by benchmark/train_detector.py.

`lasting` learned mostly from real sessions, where one turn in 20 holds a lesson. `plain` learned
mostly from model-written turns, and knows a clear statement on subjects that those sessions lack.
"""

import json
import math
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import repeat
from typing import Any

from refl.learn.detector import cues, features
from refl.learn.detector.speech import Speech

# Scores are log-odds that a sentence is lasting.
SURE = 0.8
WORTH_SUGGESTING = -0.8

_PLAINLY_LASTING = 1.6  # by `plain`, where no cue says so
_LEAST_FOR_PLAIN = -0.5  # by `lasting`, for `plain` to overrule it
_LONGEST_REMARK = 600  # characters; in a longer turn, "always" is mostly part of a brief


def score(speech: Speech, opens_session: bool) -> list[float]:
    """For each of a turn's sentences."""
    texts, scores = [each.text for each in speech.said], []
    turn = features.of_turn(speech.turn.text, len(texts), opens_session)
    is_a_remark = len(speech.typed) <= _LONGEST_REMARK
    for index, text in enumerate(texts):
        words = features.of_words(texts, index)
        odds = _log_odds("lasting", [*words, turn])
        if cues.is_ruled_out(text):
            odds = min(odds, SURE - 0.1)
        elif is_a_remark and _is_stated_outright(text, odds, _log_odds("plain", words)):
            odds = max(odds, SURE)
        scores.append(odds)
    return scores


def aside_odds(clauses: Sequence[str], index: int) -> float:
    return _log_odds("aside", features.of_words(clauses, index))


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


@cache
def weights() -> Any:
    return json.loads((files("refl.learn.detector") / "weights.json").read_bytes())


def _is_stated_outright(sentence: str, lasting: float, plain: float) -> bool:
    if cues.reasons(sentence):
        return plain > 0
    return plain > _PLAINLY_LASTING and lasting > _LEAST_FOR_PLAIN


def _log_odds(task: str, groups: Iterable[features.Group]) -> float:
    model = weights()[task]
    weight_of = model["features"].get
    sums = (value * sum(map(weight_of, found, repeat(0.0))) for found, value in groups)
    return float(model["bias"] + sum(sums))
