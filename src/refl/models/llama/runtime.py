"""llama.cpp itself: its log, and the backends and devices that it reports."""

import ctypes
import os
import sys
from collections import deque
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp._ggml import libggml

from refl.models.devices import Device
from refl.text import one_line

api: Any = llama_cpp  # ctypes functions, whose annotations do not describe their real arguments
VERSION: str = llama_cpp.__version__

_GPU_KINDS = (1, 2)  # ggml_backend_dev_type: with its own memory, or integrated
_SETTING_NAMES = {"rocm": "hip", "mtl": "metal"}

log: deque[str] = deque(maxlen=2000)


@api.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_log(_level: int, text: bytes, _data: object) -> None:
    line = text.decode(errors="replace")
    log.append(line)
    if os.environ.get("REFL_LLAMA_LOG"):
        sys.stderr.write(line)


api.llama_log_set(_keep_log, None)
api.llama_backend_init()


def last_error() -> str:
    errors = [line for line in log if "error" in line or "failed" in line]
    return one_line(errors[0].split(": ", 1)[-1], 160) if errors else "llama.cpp gave no reason"


def _ggml(name: str, result: Any, *arguments: Any) -> Any:
    """Call a ggml function that the Python package does not wrap."""
    library = libggml
    if not hasattr(library, name):  # Windows does not look in a library's dependencies
        library = ctypes.CDLL(str(next(Path(libggml._name).parent.glob("*ggml-base*"))))
    function = library[name]
    function.restype = result
    return function(*arguments)


def _backend_name(registry: int) -> str:
    name = _ggml("ggml_backend_reg_name", ctypes.c_char_p, ctypes.c_void_p(registry))
    return str(_SETTING_NAMES.get(name.decode().lower(), name.decode().lower()))


def backends() -> list[str]:
    """What this build has, whether or not a device for it is present."""
    places = range(_ggml("ggml_backend_reg_count", ctypes.c_size_t))
    found = (_ggml("ggml_backend_reg_get", ctypes.c_void_p, ctypes.c_size_t(n)) for n in places)
    return [_backend_name(registry) for registry in found]


@cache
def devices() -> list[Device]:
    found = []
    for place in range(_ggml("ggml_backend_dev_count", ctypes.c_size_t)):
        handle = _ggml("ggml_backend_dev_get", ctypes.c_void_p, ctypes.c_size_t(place))
        device, free, total = ctypes.c_void_p(handle), ctypes.c_size_t(), ctypes.c_size_t()
        _ggml("ggml_backend_dev_memory", None, device, ctypes.byref(free), ctypes.byref(total))
        found.append(
            Device(
                _ggml("ggml_backend_dev_name", ctypes.c_char_p, device).decode(),
                _backend_name(_ggml("ggml_backend_dev_backend_reg", ctypes.c_void_p, device)),
                _ggml("ggml_backend_dev_description", ctypes.c_char_p, device).decode().strip(),
                total.value,
                _ggml("ggml_backend_dev_type", ctypes.c_int, device) in _GPU_KINDS,
                handle,
            )
        )
    return found


def default_threads() -> int:
    """More threads than real cores makes llama.cpp slower, and big machines list two a core."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return usable if usable <= 4 else min(max(usable // 2, 4), 16)
