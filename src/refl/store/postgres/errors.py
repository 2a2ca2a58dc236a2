"""What psycopg raises, as errors that say what to do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from refl.errors import BadInput, Failed, ReflError, Unavailable
from refl.store.postgres.address import shown
from refl.text import one_line

# Lost connections, deadlocks, lack of resources, and shutdowns.
_PASSING = ("08", "40", "53", "57", "55P03", "25006")
# A failure to connect has no code, only its words.
_REFUSALS = ("authentication failed", "does not exist", "no password supplied", "pg_hba.conf")


@contextmanager
def explaining(url: str) -> Iterator[None]:
    import psycopg

    try:
        yield
    except psycopg.Error as error:
        raise explained(url, error) from None


def explained(url: str, error: Exception) -> ReflError:
    import psycopg

    # The lines after the first may quote a row, and so a user's text.
    cause, code = one_line(str(error).partition("\n")[0]), getattr(error, "sqlstate", None) or ""
    cause = re.sub(r"^connection failed: .*(?:failed|FATAL): ", "", cause)  # the address again
    name = f"The database {shown(url)}"
    is_lost = isinstance(error, psycopg.OperationalError) and not code
    if is_lost and any(words in cause for words in _REFUSALS):
        return BadInput(f"{name} refused: {cause}", "Check its name, user and password.")
    if is_lost or code.startswith(_PASSING):
        return Unavailable(f"{name} is not available: {cause}", "Try again when it is back.")
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return BadInput(f"{name} refused: {cause}", "Use a user who owns the database.")
    return Failed(f"{name} cannot be used: {cause}", "Put that right, then try again.")
