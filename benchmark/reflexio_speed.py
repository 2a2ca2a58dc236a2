"""Search over HTTP with 8 clients, beside Reflexio's own server, on the same entries and queries.

python benchmark/reflexio_speed.py PYTHON MODEL

PYTHON has reflexio-ai 0.2.32 with its server's dependencies. MODEL is a folder with the ONNX
export of all-MiniLM-L6-v2 and its tokenizer, which Reflexio would otherwise download. Its rate
limit and its reranker are off, and it is given no language model, which searches do not need.
refl uses no model, so it is held to the quicker of Reflexio's hybrid and word-only searches.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import requests

from http_load import Load, by_turns, request
from service_speed import ROUNDS, Shape, built, serving, show
from stores import compile_refl, scratch_folder
from timing import print_machine

LEAST_SPEEDUP = 3
_BATCH, _START_SECONDS = 10, 120


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def reflexio(python: str, model: Path, home: Path) -> Iterator[int]:
    """Its API, and the process in which it embeds. Gives the API's port."""
    cache = home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2"
    cache.mkdir(parents=True)
    (cache / "onnx").symlink_to(model.resolve())
    api, embedder = _free_port(), _free_port()
    (encodings,) = Path(python).parents[1].glob("lib/*/*/litellm/litellm_core_utils/tokenizers")
    environment = {
        "HOME": str(home),
        "PATH": os.defpath,
        "ENVIRONMENT": "production",
        "EMBEDDING_PORT": str(embedder),
        "RATELIMIT_ENABLED": "false",
        "REFLEXIO_RERANK_ENABLED": "false",
        # It does not start without a key. The rest keeps it from downloading anything.
        "ANTHROPIC_API_KEY": "unused",
        "ANTHROPIC_API_BASE": f"http://127.0.0.1:{embedder}",
        "HF_HUB_OFFLINE": "1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "TIKTOKEN_CACHE_DIR": str(encodings),
    }
    commands = {
        embedder: ["uvicorn", "reflexio.server.llm.embedding_service:app"],
        api: ["reflexio.server", "--max-requests", "0"],
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        for port, command in commands.items():
            own = {"REFLEXIO_EMBEDDING_DAEMON": "1"} if port == embedder else {}
            arguments = [python, "-m", *command, "--port", str(port)]
            process = subprocess.Popen(arguments, cwd=home, env=environment | own, **quiet)
            stack.enter_context(process)
            stack.callback(process.terminate)
            _wait_for(port, process)
        yield api


def _wait_for(port: int, process: subprocess.Popen) -> None:
    end = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < end:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    sys.exit(f"This did not start: {' '.join(process.args)}")


def fill(port: int, shape: Shape) -> None:
    """Shared entries become approved agent playbooks, and the others user playbooks."""
    entries, http = shape.entries(), requests.Session()
    http.trust_env = False
    common = {"agent_version": "v", "request_id": "r", "playbook_status": "approved"}
    for kind, some in (("agent", entries[: shape.shared]), ("user", entries[shape.shared :])):
        for start in range(0, len(some), _BATCH):
            records = [
                common | {"content": each.text, "trigger": each.text, "user_id": each.user}
                for each in some[start : start + _BATCH]
            ]
            url = f"http://127.0.0.1:{port}/api/add_{kind}_playbook"
            answer = http.post(url, json={f"{kind}_playbooks": records}, timeout=300).json()
            if not answer.get("success"):
                sys.exit(f"Reflexio took no entries: {answer}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("model", type=Path)
    parser.add_argument("--entries", type=int, default=3000)
    parser.add_argument("--requests", type=int, default=600, help="of each kind")
    given = parser.parse_args()
    print_machine()
    compile_refl()
    os.environ.pop("REFL_DATABASE", None)
    os.environ["REFL_MODEL"] = "none"
    shape = Shape(given.entries // 10, given.entries // 30, 27)
    questions = shape.questions(given.requests)

    def searches(port: int, key: str | None, **options: str) -> Load:
        bodies = ({"query": query, "user_id": user, **options} for user, query, _ in questions)
        return Load(port, [request("/api/search", body, key) for body in bodies])

    with (
        scratch_folder() as scratch,
        serving(built(scratch, shape), None) as ours,
        reflexio(given.python, given.model, scratch / "reflexio") as theirs,
    ):
        fill(theirs, shape)
        loads = {
            "refl, /v1/recall": ours.recalls(questions),
            "refl, /api/search": searches(ours.port, ours.key),
            "Reflexio, hybrid": searches(theirs, None),
            "Reflexio, words only": searches(theirs, None, search_mode="fts"),
        }
        for load in loads.values():
            Load(load.port, load.requests[:50]).send()
        by_turns(loads.values(), ROUNDS)
    print(shape)
    for name, load in loads.items():
        texts = (json.dumps(text).encode() for *_, text in questions)
        found = sum(text in load.bodies[place] for place, text in enumerate(texts))
        show(f"{name} ({found / len(questions):.0%} find their entry)", load)
    recall, search, *others = (load.milliseconds(95) for load in loads.values())
    is_met = min(others) / recall >= LEAST_SPEEDUP
    print(f"  /api/search is {min(others) / search:.1f} times as fast at p95")
    print(f"  recall is {min(others) / recall:.1f} times as fast, target {LEAST_SPEEDUP}")
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
