"""BERT embedders and cross-encoders."""

from functools import partial
from pathlib import Path

import gguf
import numpy as np

from refl.models.convert import tensors
from refl.models.convert.checkpoint import Checkpoint, Weights, unsupported
from refl.models.convert.tensors import Tensor
from refl.models.interface import SEGMENT_OFFSET_KEY, WINDOW_KEY

_WORDS, _SEGMENTS = "embeddings.word_embeddings.weight", "embeddings.token_type_embeddings.weight"
# llama.cpp's own converter drops the pooler, without which a cross-encoder's scores are noise.
_HEAD = {"pooler.dense": "cls", "classifier": "cls.output"}


def convert(model: Checkpoint, target: Path) -> None:
    config = model.config
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise unsupported("a BERT with relative positions")
    if not config.get("hidden_act", "gelu").startswith("gelu"):
        raise unsupported(f"a BERT with the activation {config['hidden_act']}")
    writer = gguf.GGUFWriter(target, "bert")
    tensors.describe_shape(writer, model)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    body = [
        n for n in model.names() if n.startswith(("embeddings.", "encoder.")) and "_ids" not in n
    ]
    weights, tokens = tensors.renamed(model, gguf.MODEL_ARCH.BERT, body), _tokens(model)

    if "classifier.weight" in model.names():
        if model.shape("classifier.weight")[0] != 1:
            raise unsupported("a classifier with several labels")
        writer.add_pooling_type(gguf.PoolingType.RANK)
        for old, new in _HEAD.items():
            for part in ("weight", "bias"):
                name = f"{old}.{part}"
                weights[f"{new}.{part}"] = Tensor(model.shape(name), partial(model.weights, name))
        if config["type_vocab_size"] > 1:
            writer.add_uint32(SEGMENT_OFFSET_KEY, len(tokens))
            shape = 2 * len(tokens), config["hidden_size"]
            weights["token_embd.weight"] = Tensor(shape, partial(_both_segments, model))
            tokens += [(f"[SEGMENT1:{id}]", gguf.TokenType.UNUSED) for id in range(len(tokens))]
    else:
        writer.add_pooling_type(_pooling(model))
        if window := model.read("sentence_bert_config.json").get("max_seq_length"):
            writer.add_uint32(WINDOW_KEY, window)
    _describe_tokenizer(writer, model, tokens)
    tensors.write(writer, weights)


def _both_segments(model: Checkpoint) -> Weights:
    """llama.cpp adds segment 0 to every token, so segment 1 gets a copy of the vocabulary."""
    words, segments = model.weights(_WORDS), model.weights(_SEGMENTS)
    return np.concatenate([words, words + (segments[1] - segments[0])])


def _pooling(model: Checkpoint) -> gguf.PoolingType:
    if any("Dense" in module["type"] for module in model.read("modules.json")):
        raise unsupported("an embedder with a dense layer after its pooling")
    pooling = model.read("1_Pooling/config.json")
    if pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls":
        return gguf.PoolingType.CLS
    if pooling.get("pooling_mode_mean_tokens", pooling.get("pooling_mode", "mean") == "mean"):
        return gguf.PoolingType.MEAN
    raise unsupported("an embedder that pools by neither the mean nor the first token")


def _tokens(model: Checkpoint) -> list[tuple[str, gguf.TokenType]]:
    """WordPiece marks the pieces that continue a word; llama.cpp marks those that start one."""
    if model.tokenizer["model"].get("type", "WordPiece") != "WordPiece":
        raise unsupported("a BERT whose tokenizer is not WordPiece")
    added = model.added_tokens()
    return [
        (token, gguf.TokenType.CONTROL)
        if added.get(token)
        else (token[2:] if token.startswith("##") else f"\u2581{token}", gguf.TokenType.NORMAL)
        for token in model.vocabulary()
    ]


def _describe_tokenizer(
    writer: gguf.GGUFWriter, model: Checkpoint, tokens: list[tuple[str, gguf.TokenType]]
) -> None:
    ids, normalizer = model.tokenizer["model"]["vocab"], model.tokenizer["normalizer"] or {}
    writer.add_tokenizer_model("bert")
    writer.add_token_list([token for token, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_type_count(model.config["type_vocab_size"])
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_eos_token_id(ids["[SEP]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])
    writer.add_mask_token_id(ids["[MASK]"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
    writer.add_add_sep_token(False)  # a pair is [CLS] A [SEP] B [SEP], with no second separator
    writer.add_bool("tokenizer.ggml.normalizer.lowercase", normalizer.get("lowercase", False))
    if normalizer.get("strip_accents") is not None:
        writer.add_bool("tokenizer.ggml.normalizer.strip_accents", normalizer["strip_accents"])
