"""Listening, and stopping cleanly."""

import errno
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from refl.errors import BadInput

_SECONDS_TO_FINISH = 20


def listening(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            problem = f"Port {port} is in use on {host}"
        elif number == errno.EACCES:
            problem = f"This account may not listen on port {port}"
        else:
            next_step = "Give --host an address of this machine, such as 127.0.0.1."
            raise BadInput(f"Cannot listen on {host!r}", next_step) from None
        raise BadInput(problem, "Give another --port; 0 takes a free one.") from None


def address_of(listener: socket.socket, scheme: str = "http") -> str:
    host, port = listener.getsockname()[:2]
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


class Server(uvicorn.Server):
    """`run([listener])` serves until a signal, or until `should_exit` is set."""

    def __init__(self, app: ASGIApp, on_ready: Callable[[], None] = lambda: None) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="on",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready()


def run(app: ASGIApp, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or SIGINT, and finish the requests in progress."""
    server = Server(app, on_ready)
    # Once it has stopped, uvicorn raises the signal again, for the handler that it found.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    server.run([listener])
