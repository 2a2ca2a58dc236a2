"""Train the lesson detector on benchmark/data/training, and write its weights into the package.

A line there is a user's turn, with what is lasting in it between ⟦ and ⟧.
"""

import argparse
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from refl.claims.words import stem
from refl.learn.detector import asides, classifier
from refl.learn.detector.features import features
from refl.learn.detector.speech import sentences
from refl.models import choice
from refl.models.catalog import EMBEDDER
from refl.store import settings
from scratch import rows

TRAINING = Path(__file__).parent / "data/training"
WEIGHTS = Path(classifier.__file__).with_name("weights.json")
COMMON = WEIGHTS.parents[2] / "claims/common_stems.txt"
FOLDS = 5
NEIGHBOURS = 20  # lines; neighbouring ones are often near twins, so they share a fold


class Example(NamedTuple):
    text: str
    features: set[str]
    label: bool
    fold: int


def turns() -> Iterator[tuple[str, list[bool], int]]:
    """Each turn's text, which of its characters are lasting, and its fold."""
    for file in sorted(TRAINING.glob("*.txt")):
        for number, line in enumerate(file.read_text("utf-8").splitlines()):
            parts = re.split("[⟦⟧]", line.replace("\\n", "\n"))
            marked = [place % 2 == 1 for place, part in enumerate(parts) for _ in part]
            yield "".join(parts), marked, number // NEIGHBOURS % FOLDS


def examples() -> tuple[list[Example], list[Example]]:
    """Sentences, lasting or not; and the clauses of the lasting ones, asides or not."""
    lasting, clauses = [], []
    for text, marked, fold in turns():
        said = sentences(text)
        for place, sentence in enumerate(said):
            label = sum(marked[sentence.start : sentence.end]) >= min(12, len(sentence.text) / 2)
            found = features([each.text for each in said], place)
            lasting.append(Example(sentence.text, found, label, fold))
            parts, start = asides.clauses(sentence.text), sentence.start
            for index, part in enumerate(parts if label and len(parts) > 1 else []):
                is_aside = not any(marked[start : start + len(part)])
                clauses.append(Example(part, features(parts, index), is_aside, fold))
                start += len(part) + 1
    return lasting, clauses


def fit(matrix, labels):
    """Features that lean one way are regularised less, as in NB-SVM."""
    present = matrix > 0
    yes, no = present[labels].sum(0).A1 + 2, present[~labels].sum(0).A1 + 2
    scale = np.sqrt(0.25 + np.abs(np.log(yes / yes.sum() / no * no.sum())))
    model = LogisticRegression(C=10, solver="liblinear", random_state=0)
    model.fit(matrix.multiply(scale).tocsr(), labels)
    return model.coef_[0] * scale, model.intercept_[0]


def train(name: str, data: list[Example], rarest: int) -> tuple[dict, np.ndarray]:
    """The weights, and each example's score from a model that did not see it."""
    counter = CountVectorizer(analyzer=sorted, min_df=rarest, binary=True, dtype=float)
    matrix = normalize(counter.fit_transform([each.features for each in data]))
    labels, folds = np.array([e.label for e in data]), np.array([e.fold for e in data])
    unseen = np.zeros(len(data))
    for fold in range(FOLDS):
        weights, bias = fit(matrix[folds != fold], labels[folds != fold])
        unseen[folds == fold] = matrix[folds == fold] @ weights + bias
    report(name, unseen, labels)
    weights, bias = fit(matrix, labels)
    table = dict(zip(counter.get_feature_names_out(), weights.round(2).tolist(), strict=True))
    return {"bias": round(bias, 3), "features": table}, unseen


def train_head(data: list[Example], by_words: np.ndarray) -> dict:
    """A second regression, over a sentence's embedding and the first one's score."""
    with choice.embedder(settings.load(None), EMBEDDER) as embedder:
        vectors = embedder.embed([each.text for each in data]).vectors
    matrix, labels = np.column_stack([vectors, by_words]), np.array([e.label for e in data])
    model = LogisticRegression(C=2, max_iter=1000).fit(matrix, labels)
    *vector, words = model.coef_[0].round(3).tolist()
    return {"bias": round(model.intercept_[0], 3), "words": words, "vector": vector}


def write_common_stems() -> None:
    """The stems that occur more than once, and seldom with a capital as a name would."""
    lessons = [each["lesson"] for each in rows("claims", "dev") if not each["fault"]]
    text = "\n".join([text for text, _, _ in turns()] + lessons)
    plain = Counter(map(stem, re.findall(r"(?<![\w./-])[a-z]{3,}(?![\w/-])", text)))
    names = Counter(stem(word.lower()) for word in re.findall(r"(?<=[a-z] )[A-Z][a-z]\w+", text))
    common = sorted(each for each, times in plain.items() if times > max(1, 3 * names[each]))
    COMMON.write_text(textwrap.fill(" ".join(common), 100) + "\n")


def report(name: str, scores: np.ndarray, labels: np.ndarray) -> None:
    found = scores > 0
    right = (found & labels).sum()
    print(
        f"{name}: {len(labels)} examples, cross-validated precision {right / found.sum():.3f}, "
        f"recall {right / labels.sum():.3f}"
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    write_common_stems()
    lasting, clauses = examples()
    words, unseen = train("Lasting sentences", lasting, rarest=4)
    weights = {
        "lasting": words,
        "aside": train("Asides", clauses, rarest=4)[0],
        "embedding": train_head(lasting, unseen),
    }
    WEIGHTS.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
