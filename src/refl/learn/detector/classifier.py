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
from refl.learn.detector.speech import Speech, without_injections

# Scores are log-odds that a sentence is lasting.
SURE = 0.3
WORTH_SUGGESTING = -0.8

_PLAIN_SHARE = 0.15  # of a score
_PLAINLY_LASTING = 1.4  # by `plain`
_LEAST_FOR_PLAIN = -1.2  # by `lasting`
_LONGEST_REMARK = 600  # characters; in a longer turn, "always" is mostly part of a brief


def score(speech: Speech, opens_session: bool) -> list[float]:
    """For each of a turn's sentences."""
    texts, scores = [each.text for each in speech.said], []
    turn = features.of_turn(speech.turn.text, len(texts), opens_session)
    is_a_remark = len(without_injections(speech.turn.text).strip()) <= _LONGEST_REMARK
    for index, text in enumerate(texts):
        words = features.of_words(texts, index)
        lasting, plain = _log_odds("lasting", [*words, turn]), _log_odds("plain", words)
        odds = lasting + _PLAIN_SHARE * (plain - lasting)
        if is_a_remark and _is_stated_outright(text, lasting, plain):
            odds = max(odds, SURE)
        elif len(speech.typed) <= _LONGEST_REMARK and cues.reasons(text):  # beside a long paste
            odds = max(odds, WORTH_SUGGESTING)
        elif text.endswith("?") and cues.is_ruled_out(text):  # no wording makes a rule of it
            odds = min(odds, SURE - 0.1)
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
    is_plain = plain > _PLAINLY_LASTING and lasting > _LEAST_FOR_PLAIN
    return bool(cues.reasons(sentence)) or (is_plain and not cues.is_ruled_out(sentence))


def _log_odds(task: str, groups: Iterable[features.Group]) -> float:
    model = weights()[task]
    weight_of = model["features"].get
    sums = (value * sum(map(weight_of, found, repeat(0.0))) for found, value in groups)
    return float(model["bias"] + sum(sums))
