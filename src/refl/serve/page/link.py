"""Links that work once, which stand in for a key for the person at this machine.

A link's secret is after its `#`, which a browser sends to no server and puts in no referrer. The
page exchanges it for a token. Both live only in this process.
"""

import secrets
import time
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from refl.serve.callers import Caller

LIFETIME = 600  # seconds; an unused link stays in the terminal's scrollback for much longer


class Links:
    def __init__(
        self, reviewer: str, place: str = "#/queue", on_use: Callable[[], None] = lambda: None
    ) -> None:
        """`place` is where the page opens."""
        self._person = Caller("link", reviewer, "reviewer", via="web")
        self.place, self._on_use = place, on_use
        self._unused: dict[bytes, float] = {}  # by digest, the time at which it expires
        self._tokens: set[bytes] = set()

    @staticmethod
    def of(app: Any) -> "Links | None":
        """None for a service, where reviewers have keys."""
        return getattr(app.state, "links", None)

    def new_secret(self) -> str:
        """It takes the place of any that is still unused."""
        secret = secrets.token_urlsafe(24)
        self._unused = {_digest(secret): time.time() + LIFETIME}
        return secret

    def exchange(self, secret: str) -> str | None:
        if self._unused.pop(_digest(secret), 0) < time.time():
            return None
        token = secrets.token_urlsafe(32)
        self._tokens.add(_digest(token))
        self._on_use()
        return token

    def caller_with(self, token: str) -> Caller | None:
        return self._person if _digest(token) in self._tokens else None


def _digest(secret: str) -> bytes:
    """What is compared, so that the time of a lookup says nothing of the secret."""
    return sha256(secret.encode(errors="replace")).digest()
