"""The service's log, which holds no user's text or name, and no key.

Only the loggers under `refl.serve` were written with that in mind. Of any other message, and of
an exception, the log has where it came from and not what it says.
"""

import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator

from refl.errors import Unavailable
from refl.text import visible

_log = logging.getLogger(__name__)
_WITHHELD = "--log-text shows its words"


def set_up(with_text: bool = False) -> None:
    """Send all that this process logs, warns of or fails with to stderr."""
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(with_text))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("refl.serve").setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: _log.critical("The process failed", exc_info=error)
    threading.excepthook = lambda args: _log.error("A thread failed", exc_info=args.exc_value)
    sys.unraisablehook = lambda args: _log.error("A clean-up failed", exc_info=args.exc_value)


def shows_text() -> bool:
    """What `set_up` was given, for passing on to a worker."""
    formatters = (handler.formatter for handler in logging.getLogger().handlers)
    return any(isinstance(each, Lines) and each.with_text for each in formatters)


class Lines(logging.Formatter):
    def __init__(self, with_text: bool = False) -> None:
        super().__init__()
        self.with_text = with_text

    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        lines = [f"{when}.{int(record.msecs):03}Z {record.levelname} {self._message(record)}"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += self._trace(error, set())
        return "\n".join(map(visible, lines))

    def _message(self, record: logging.LogRecord) -> str:
        if self.with_text or record.name.startswith("refl.serve"):
            return record.getMessage()
        if record.name == "uvicorn.error" and "\n" not in (template := str(record.msg).strip()):
            return template  # its own words; what it was given is in the arguments
        return f"A message from {_place(record.pathname, record.lineno)}; {_WITHHELD}"

    def _trace(self, error: BaseException, seen: set[int]) -> Iterator[str]:
        seen.add(id(error))
        inner = [error.__cause__ or (None if error.__suppress_context__ else error.__context__)]
        for each in (*inner, *getattr(error, "exceptions", ())):
            if isinstance(each, BaseException) and id(each) not in seen:
                yield from self._trace(each, seen)
        for frame, line in traceback.walk_tb(error.__traceback__):
            yield f"    {_place(frame.f_code.co_filename, line)} in {frame.f_code.co_name}"
        yield f"  {type(error).__name__}: {error}" if self.with_text else f"  {described(error)}"


def described(error: BaseException) -> str:
    """Its type, and its cause where that cannot quote anyone."""
    name = type(error).__name__
    if isinstance(error, Unavailable):
        return f"{name}: {error.problem}"
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {os.strerror(error.errno)}"
    return f"{name}: {getattr(error, 'sqlite_errorname', _WITHHELD)}"


def _place(file: str, line: int) -> str:
    return f"{'/'.join(file.split(os.sep)[-3:])}:{line}"
