"""From a folder of safetensors to one quantised GGUF."""

import ctypes
import os
from pathlib import Path

from refl.errors import Failed
from refl.models.convert import bert, llama
from refl.models.convert.checkpoint import Checkpoint, unsupported
from refl.models.llama import runtime
from refl.models.llama.runtime import api


def convert(folder: Path, quantisation: str) -> Path:
    whole, result = folder / "f16.gguf", folder / "quantised.gguf"
    try:
        model = Checkpoint(folder)
        (bert if model.config["model_type"] == "bert" else llama).convert(model, whole)
    except (KeyError, ValueError) as error:
        raise unsupported(f"this model: {error} is missing or malformed") from None
    if quantisation == "F16":
        return whole
    parameters = api.llama_model_quantize_default_params()
    parameters.ftype = getattr(api, f"LLAMA_FTYPE_MOSTLY_{quantisation}")
    parameters.nthread = runtime.default_threads()
    if api.llama_model_quantize(os.fsencode(whole), os.fsencode(result), ctypes.byref(parameters)):
        raise Failed(f"Quantising failed: {runtime.last_error()}", "Try `--quantise F16`.")
    return result
