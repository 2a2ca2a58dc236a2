"""The models that refl recommends."""

from typing import NamedTuple

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# A second embedder, for turns alone. It is slower, and cannot tell when nothing is related.
TURN_EMBEDDER = "intfloat/e5-small-v2"
# Each with its role, as `refl models` lists it.
FOR_RECALL = {EMBEDDER: "embedder", TURN_EMBEDDER: "turns", RERANKER: "reranker"}
MULTILINGUAL = "multilingual"  # a name for the embedder below, which knows some 50 languages
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_PRESET = "small"
QUANTISATIONS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q8_0", "F16")


class Preset(NamedTuple):
    source: str  # a repository of safetensors, or `repository:file.gguf`
    quantisation: str | None
    note: str


PRESETS = {
    "tiny": Preset("HuggingFaceTB/SmolLM2-135M-Instruct", "Q8_0", "145 MB; for trying the set-up"),
    "small": Preset("HuggingFaceTB/SmolLM2-1.7B-Instruct", "Q4_0", "1 GB; measured, runs on a CPU"),
    "strong": Preset(
        "Qwen/Qwen3-8B-GGUF:Qwen3-8B-Q4_K_M.gguf", None, "5 GB; unmeasured, for a GPU"
    ),
}


def source_of(name: str) -> str:
    if name in PRESETS:
        return PRESETS[name].source
    return _MULTILINGUAL if name == MULTILINGUAL else name
