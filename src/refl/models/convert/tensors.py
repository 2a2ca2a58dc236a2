"""Writing a GGUF one tensor at a time, so that memory does not grow with the model."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import gguf
import numpy as np

from refl.models.convert.checkpoint import Checkpoint, Weights, unsupported

# llama.cpp adds these to activations, which it can do only in 32 bits.
_FULL_PRECISION = ("position_embd.weight", "token_types.weight")


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    load: Callable[[], Weights]


def renamed(
    model: Checkpoint, architecture: gguf.MODEL_ARCH, names: list[str]
) -> dict[str, Tensor]:
    """These weights as they are, under llama.cpp's names."""
    table = gguf.get_tensor_name_map(architecture, model.config["num_hidden_layers"])
    tensors = {}
    for name in names:
        modern = name.replace(".gamma", ".weight").replace(".beta", ".bias")
        new_name = table.get_name(modern, try_suffixes=(".weight", ".bias"))
        if new_name is None:
            raise unsupported(f"a model with the tensor {name}")
        tensors[new_name] = Tensor(model.shape(name), partial(model.weights, name))
    return tensors


def describe_shape(writer: gguf.GGUFWriter, model: Checkpoint) -> None:
    config = model.config
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)


def write(writer: gguf.GGUFWriter, tensors: dict[str, Tensor]) -> None:
    types = {}
    for name, (shape, _) in tensors.items():
        is_halved = len(shape) > 1 and name not in _FULL_PRECISION
        types[name] = np.dtype(np.float16 if is_halved else np.float32)
        writer.add_tensor_info(name, shape, types[name], math.prod(shape) * types[name].itemsize)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, tensor in tensors.items():
        writer.write_tensor_data(tensor.load().astype(types[name]))
    writer.close()
