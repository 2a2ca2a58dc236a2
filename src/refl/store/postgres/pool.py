"""One process's connections to one database."""

import logging
import selectors
import time
from typing import Any, Self

import psycopg
from psycopg import Connection
from psycopg_pool import ConnectionPool, PoolTimeout

from refl.errors import Unavailable
from refl.store.postgres.address import parameters, shown
from refl.store.postgres.errors import explained

_SIZE = 16
_WAIT_SECONDS, _GLANCE_SECONDS = 20, 0.25

# It warns of each lost connection, and of each failure that is raised here anyway.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


def open_one(url: str) -> Connection:
    db = psycopg.connect(autocommit=True, **parameters(url))
    _configure(db)
    return db


class Pool:
    """It connects on demand, so it says at once that the database is down, and that it is back."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._failure: tuple[float, psycopg.Error] | None = None  # of the last try to connect
        pool = self

        class Watched(Connection):
            @classmethod
            def connect(cls, *args: Any, **options: Any) -> Self:
                try:
                    db = super().connect(*args, **options)
                except psycopg.Error as error:
                    pool._failure = time.monotonic(), error
                    raise
                pool._failure = None
                return db

        self._pool: ConnectionPool[Connection] = ConnectionPool(
            connection_class=Watched,
            kwargs=parameters(url) | {"autocommit": True},
            configure=_configure,
            min_size=0,
            max_size=_SIZE,
            reconnect_timeout=0.01,  # the next request tries again, with no growing pause
            open=True,
        )

    def take(self) -> Connection:
        start = time.monotonic()
        while time.monotonic() - start < _WAIT_SECONDS:
            try:
                db = self._pool.getconn(_GLANCE_SECONDS)
            except PoolTimeout:
                if (failure := self._failure) and failure[0] >= start:
                    raise explained(self._url, failure[1]) from None
                continue
            if not _was_dropped(db):
                return db
            db.close()
            self._pool.putconn(db)
        raise Unavailable(
            f"All {_SIZE} connections to the database {shown(self._url)} are busy",
            "Try again in a moment.",
        )

    def give_back(self, db: Connection) -> None:
        self._pool.putconn(db)

    def close(self) -> None:
        self._pool.close()


def _configure(db: Connection) -> None:
    # Compiling a query takes longer than any of refl's takes to run. The server's keepalives free
    # the locks of a machine that has vanished.
    db.execute(
        "SET search_path = refl, public; SET jit = off;"
        " SET default_transaction_isolation = 'read committed';"
        " SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5;"
        " SET tcp_keepalives_count = 3"
    )


def _was_dropped(db: Connection) -> bool:
    """A server writes to an idle connection only to end it. This check costs no round trip."""
    with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
        selector.register(db.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))
