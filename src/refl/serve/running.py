"""Listening, and stopping cleanly."""

import errno
import ipaddress
import signal
import socket
import ssl
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from refl.errors import BadInput, Failed
from refl.serve.limits import HEAD_BYTES
from refl.serve.service import service_of
from refl.store import postgres

_SECONDS_TO_FINISH = 20
_SECONDS_IDLE = 75  # over a load balancer's usual 60, so that it never sends into a closing one


def listening(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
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
    # Without uvloop, each answer's body would wait for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, scheme: str = "http") -> str:
    host, port = listener.getsockname()[:2]
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def tls_context(certificate: str, key: str | None) -> ssl.SSLContext:
    """Without `key`, the certificate's file has it too."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")  # never asks at the terminal
    except OSError as error:
        cause = "they are no matching pair" if isinstance(error, ssl.SSLError) else error.strerror
        raise BadInput(
            f"The TLS certificate and key cannot be used: {cause}",
            "Give --tls-cert and --tls-key as PEM files, with no passphrase.",
        ) from None
    return context


class _Protocol(HttpToolsProtocol):
    """httptools would gather a header of any length, and from someone who has no key."""

    _unparsed = 0

    def data_received(self, data: bytes) -> None:
        self._unparsed += len(data)
        super().data_received(data)
        if self._unparsed > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._unparsed = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)


class Server(uvicorn.Server):
    """`run([listener])` serves until a signal, or until `should_exit` is set."""

    def __init__(
        self,
        app: Starlette,
        on_ready: Callable[[], None] = lambda: None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        config = uvicorn.Config(
            self._serve_or_note_failure,
            interface="asgi3",
            http=_Protocol,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_SECONDS_IDLE,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        config.load()
        config.ssl = tls
        super().__init__(config)
        self._app, self._on_ready = app, on_ready
        self._failure: Exception | None = None

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await super().startup(sockets)
        except SystemExit:  # all that uvicorn does about a part that fails to start
            raise self._failure or Failed("The service did not start", "See its log.") from None
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        service_of(self._app).stopping.set()
        await super().shutdown(sockets)

    async def _serve_or_note_failure(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            self._failure = error
            raise


def run(
    app: Starlette,
    listener: socket.socket,
    on_ready: Callable[[], None],
    tls: ssl.SSLContext | None = None,
) -> None:
    """Serve until SIGTERM or SIGINT, and finish the requests in progress."""
    server = Server(app, on_ready, tls)
    # Once it has stopped, uvicorn raises the signal again, for the handler that it found.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    try:
        server.run([listener])
    finally:
        postgres.close()
