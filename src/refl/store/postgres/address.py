"""A database's URL, which may hold a password."""

from importlib.util import find_spec
from typing import Any

from refl.errors import BadInput

_FORM = "Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, with @ in a password as %40."
# Without these, a host that has vanished is waited for until the kernel gives up.
_DEFAULTS = {
    "application_name": "refl",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


def parameters(url: str) -> dict[str, Any]:
    """The arguments of `psycopg.connect`."""
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise BadInput(
            "A database needs the extra `serve`",
            "In refl's checkout, run `pip install '.[serve]'`.",
        )
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        given = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else None
    except (ProgrammingError, UnicodeError):  # its message quotes the URL
        given = None
    if given is None or _has_stray_password(given):
        raise BadInput("The database's address is not a PostgreSQL URL", _FORM)
    return _DEFAULTS | given | {"client_encoding": "utf8"}


def shown(url: str) -> str:
    """The URL without its password or options."""
    given = parameters(url)
    user = f"{given['user']}@" if given.get("user") else ""
    port = f":{given['port']}" if given.get("port") else ""
    return f"postgresql://{user}{given.get('host', '')}{port}/{given.get('dbname', '')}"


def _has_stray_password(given: dict[str, Any]) -> bool:
    """With a bare @ or / in it, part of a password is taken for the host, port or name."""
    is_port = all(char in "0123456789," for char in given.get("port", ""))
    return "@" in given.get("host", "") + given.get("dbname", "") or not is_port
