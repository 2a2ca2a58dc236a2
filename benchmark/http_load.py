"""Eight clients, each of which sends its next request when it has an answer.

Requests are encoded beforehand and answers are read afterwards, because a usual HTTP library takes
longer than an empty route does, and would hide the difference that is being measured.
"""

import json
import re
import selectors
import socket
import statistics
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

CLIENTS = 8
_PATIENCE = 600  # seconds, for an answer that waits for an index
_LENGTH = re.compile(rb"(?i)\r\ncontent-length: *(\d+)")


def request(path: str, body: object = None, key: str | None = None) -> bytes:
    """A GET, or with a body a POST."""
    data = b"" if body is None else json.dumps(body).encode()
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: 127.0.0.1"]
    lines += ["User-Agent: refl-benchmark"]
    lines += [f"Authorization: Bearer {key}"] if key else []
    lines += ["Content-Type: application/json", f"Content-Length: {len(data)}"] if data else []
    return "\r\n".join([*lines, "", ""]).encode() + data


@dataclass
class Load:
    """Requests to one server on this machine. Once sent, each has its time and its answer."""

    port: int
    requests: Sequence[bytes]
    seconds: dict[int, float] = field(default_factory=dict)  # by the request's place
    bodies: dict[int, bytes] = field(default_factory=dict)

    def milliseconds(self, percentile: int) -> float:
        return 1000 * statistics.quantiles(self.seconds.values(), n=100)[percentile - 1]

    def send(self, part: int = 0, parts: int = 1) -> "Load":
        due = iter(range(part, len(self.requests), parts))
        with ExitStack() as stack:
            waiting = stack.enter_context(selectors.DefaultSelector())
            for _ in range(CLIENTS):
                client = stack.enter_context(socket.create_connection(("127.0.0.1", self.port)))
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                waiting.register(client, selectors.EVENT_READ)
                self._ask(waiting, client, next(due, None))
            while waiting.get_map():
                if not (ready := waiting.select(_PATIENCE)):
                    raise TimeoutError(f"The server on port {self.port} does not answer")
                for key, _ in ready:
                    if self._receive(key.fileobj, *key.data):
                        self._ask(waiting, key.fileobj, next(due, None))
        return self

    def _ask(
        self, waiting: selectors.BaseSelector, client: socket.socket, place: int | None
    ) -> None:
        if place is None:
            waiting.unregister(client)
            return
        waiting.modify(client, selectors.EVENT_READ, (place, time.perf_counter(), bytearray()))
        client.sendall(self.requests[place])

    def _receive(self, client: socket.socket, place: int, start: float, answer: bytearray) -> bool:
        """Whether the answer is whole."""
        if not (more := client.recv(1 << 16)):
            raise ConnectionError(f"The server on port {self.port} hung up")
        answer += more
        head, gap, body = answer.partition(b"\r\n\r\n")
        if not gap or len(body) < int(_LENGTH.search(head)[1]):
            return False
        self.seconds[place], self.bodies[place] = time.perf_counter() - start, bytes(body)
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(f"A request failed: {answer.decode()}")
        return True


def by_turns(loads: Iterable[Load], rounds: int) -> None:
    """Send them all, a part of each at a time, so that drift in the machine hits all alike."""
    loads = list(loads)
    for part in range(rounds):
        for load in loads:
            load.send(part, rounds)
