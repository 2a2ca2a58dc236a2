"""What a route for agents works with. Nothing here can reach a decision."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import Request

from refl.api.proposer import Proposer
from refl.serve.callers import Caller
from refl.serve.guard import acting_for, caller_of
from refl.serve.service import Service, service_of


@dataclass(frozen=True)
class Call:
    caller: Caller
    service: Service

    def user(self, named: str | None) -> str | None:
        """Whom the request acts for. A key with a user is refused if it names another."""
        return acting_for(self.caller, named)

    def proposer(self, named: str | None) -> Proposer:
        return self.service.proposer(self.user(named))


async def _call(request: Request) -> Call:
    return Call(caller_of(request), service_of(request.app))


AsAgent = Annotated[Call, Depends(_call)]
