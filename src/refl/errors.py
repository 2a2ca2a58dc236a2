"""Expected failures. Each says what went wrong and what to do next."""


class ReflError(Exception):
    exit_code = 4

    def __init__(self, problem: str, next_step: str) -> None:
        super().__init__(problem, next_step)
        self.problem = problem
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.problem.rstrip('.')}. {self.next_step}"


class Blocked(ReflError):
    """The scan found something that the policy lets through only with a stated reason."""

    exit_code = 1


class BadInput(ReflError):
    """Bad usage, a bad file or an incomplete set-up."""

    exit_code = 2


class Conflict(ReflError):
    """The store is not in the state that the request was made for."""

    exit_code = 3


class Failed(ReflError):
    """A check could not be made, or something that refl relies on failed."""

    exit_code = 4


class Unavailable(Failed):
    """The database is down or busy. The same request may work in a moment."""


class NotFound(BadInput):
    """What is named does not exist, or is not for the caller to see."""


class WrongState(BadInput):
    """The change exists, and is not pending or approved as the request needs."""
