import json
from pathlib import Path

import numpy as np
import pytest

from refl import BadInput
from refl.models import choice, library
from refl.models.catalog import EMBEDDER, RERANKER

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
TEXTS = REFERENCE["texts"]
FILLER = "Knead the dough and let it rest. " * 200


def test_rerank_scores_match_transformers(refl):
    for query, expected in zip(REFERENCE["queries"], REFERENCE["scores"], strict=True):
        result = refl("models", "rerank", "--json", query, *TEXTS)
        assert result.json == pytest.approx(expected, abs=0.25)
        assert result.err == ""


@pytest.mark.parametrize(("copies", "threads"), [(1, 1), (20, 3)])
def test_embeddings_match_sentence_transformers(settings, copies, threads):
    with choice.embedder(settings | {"threads": threads}) as embedder:
        vectors, split = embedder.embed(TEXTS * copies)
    assert (vectors * np.array(REFERENCE["vectors"] * copies)).sum(axis=1).min() >= 0.99
    assert split == []


def test_no_texts_and_very_many_tiny_ones(settings):
    with choice.embedder(settings) as embedder, choice.reranker(settings) as reranker:
        assert embedder.embed([]).vectors.shape == (0, 384)
        assert reranker.rerank("a", []).scores == []
        vectors = embedder.embed([""] * 500 + [FILLER]).vectors
    assert (vectors[:500] @ vectors[0]).min() > 0.999


def test_a_long_text_is_split_and_the_result_says_so(settings, refl):
    query, ending = REFERENCE["queries"][1], f"{TEXTS[1]} " * 40
    with choice.embedder(settings) as embedder:
        (asked, without, within), split = embedder.embed([query, FILLER, FILLER + ending])
    assert split == [1, 2]
    assert asked @ within > asked @ without + 0.03
    result = refl("models", "rerank", "--json", query, FILLER, FILLER + ending)
    assert result.json[1] > result.json[0] + 3
    assert "Text 2 is too long" in result.err
    assert "only its end" in refl("models", "rerank", FILLER, "a").err


def test_a_model_of_the_wrong_kind_is_refused(settings):
    for opener, name in (
        (choice.reranker, EMBEDDER),
        (choice.reranker, "tiny"),
        (choice.embedder, RERANKER),
        (choice.embedder, "tiny"),
    ):
        with pytest.raises(BadInput, match="is not a"):
            opener(settings, name)


def test_a_plainly_converted_cross_encoder_is_refused(settings, tmp_path):
    data = Path(library.find(RERANKER).path).read_bytes()
    (tmp_path / "plain.gguf").write_bytes(data.replace(b"refl.segment", b"none.segment"))
    with pytest.raises(BadInput, match="scores would be wrong"):
        choice.reranker(settings, "plain.gguf")
