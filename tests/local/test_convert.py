import json

import pytest

from refl import BadInput
from refl.models.convert.pipeline import convert


@pytest.mark.parametrize(
    ("config", "tokenizer", "reason"),
    [
        ({"model_type": "t5"}, {"model": {}}, "of the type t5"),
        ({"model_type": "llama", "quantization_config": {"bits": 4}}, {"model": {}}, "already"),
        ({"model_type": "bert"}, {}, "without a tokenizer.json"),
        ({"model_type": "bert", "position_embedding_type": "alibi"}, {"model": {}}, "relative"),
        ({"model_type": "llama"}, {"model": {}}, "missing or malformed"),
    ],
)
def test_what_cannot_be_converted_correctly_is_refused(tmp_path, config, tokenizer, reason):
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    with pytest.raises(BadInput, match=reason):
        convert(tmp_path, "Q8_0")
