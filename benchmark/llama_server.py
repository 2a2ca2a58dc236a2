"""llama.cpp's own server on loopback, as a baseline and as a real endpoint for tests."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import requests


def find() -> str | None:
    return shutil.which(os.environ.get("LLAMA_SERVER") or "llama-server")


@contextmanager
def serving(model: str, *options: str) -> Iterator[str]:
    """Yields the server's address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [find(), "--model", model, "--host", "127.0.0.1", "--port", str(port), *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
        while not _is_ready(address):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start: {' '.join(command)}")
            time.sleep(0.1)
        yield address
    finally:
        process.kill()
        process.wait()


def _is_ready(address: str) -> bool:
    with suppress(requests.RequestException):
        return requests.get(f"{address}/health", timeout=5).ok
    return False
