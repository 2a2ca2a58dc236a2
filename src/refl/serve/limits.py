"""How much the service takes. Each limit is stated in the OpenAPI document."""

from dataclasses import dataclass

HEAD_BYTES = 64 * 2**10  # of a request's line and headers
JSON_DEPTH = 64
NAME = 200  # characters of a user's name, a session's id and their like
QUERY = 100_000  # a whole prompt can be the query
REASON = 2000
RESULTS = 100
BUDGET = 100_000
PAGE, LARGEST_PAGE = 100, 500


@dataclass(frozen=True)
class Limits:
    """Those that an operator can change. A rate of 0 is no limit."""

    body_bytes: int = 10 * 2**20
    batch: int = 500
    # Requests a minute, which may all come at once. A key serves all of an application's users.
    rate: int = 120_000
    user_rate: int = 6000  # for a key that has a user
    failed_rate: int = 600  # of wrong or missing keys, from one address

    @property
    def json_values(self) -> int:
        """How many a body may have: by default, those of some 20,000 messages."""
        return max(self.body_bytes // 100, 100_000)
