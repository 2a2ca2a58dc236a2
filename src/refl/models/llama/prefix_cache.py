"""A prompt prefix's computed state, kept on disk between runs. It holds no user's text."""

import ctypes
import zlib
from pathlib import Path
from typing import Any

from refl.models import library
from refl.models.llama import runtime
from refl.models.llama.model import Model
from refl.models.llama.runtime import api
from refl.notices import notify
from refl.store import files

_MOST_FILES = 4  # one can be 100 MB


def restore(model: Model, context: Any, tokens: list[int]) -> bool:
    """Load the state into sequence 0, if a whole copy of it is there."""
    try:
        data = _file(model, tokens).read_bytes()
    except OSError:
        return False
    state = memoryview(data)[4:]
    if not state or data[:4] != zlib.crc32(state).to_bytes(4):
        return False
    buffer = (ctypes.c_uint8 * len(state)).from_buffer_copy(state)
    return bool(api.llama_state_seq_set_data(context, buffer, len(buffer), 0))


def save(model: Model, context: Any, tokens: list[int]) -> None:
    buffer = (ctypes.c_uint8 * api.llama_state_seq_get_size(context, 0))()
    state = memoryview(buffer)[: api.llama_state_seq_get_data(context, buffer, len(buffer), 0)]
    file = _file(model, tokens)
    try:
        files.write(file, zlib.crc32(state).to_bytes(4) + state.tobytes())
        by_age = sorted(file.parent.glob("*.state"), key=lambda each: each.stat().st_mtime)
        for old in by_age[:-_MOST_FILES]:
            old.unlink(missing_ok=True)
    except OSError as error:
        notify(
            f"The prompt cannot be cached in {file.parent} ({error.strerror}), so runs are slower."
        )


def _file(model: Model, tokens: list[int]) -> Path:
    key = repr((runtime.VERSION, model.file.sha256, model.placement, tokens))
    return library.folder() / "prefixes" / f"{files.sha256(key.encode())[:24]}.state"
