"""Who a request comes from."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["agent", "reviewer"]
SCOPE_KEY = "refl.caller"  # where a request that was let in has its caller


@dataclass(frozen=True)
class Caller:
    id: str  # what its rate is counted under, and all that the log says of it
    name: str | None  # for receipts; None is the person at this machine, as git names them
    role: Role
    user: str | None = None  # the only user that it acts for
    via: str = "api"  # how receipts say that it approved

    @property
    def sees_everything(self) -> bool:
        return self.role == "reviewer" and self.user is None

    def to_json(self) -> dict[str, str | None]:
        return {"id": self.id, "name": self.name, "role": self.role, "user": self.user}
