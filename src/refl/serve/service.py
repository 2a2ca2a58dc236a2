"""What every route of one running service shares. It holds nothing that can decide."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from anyio import CapacityLimiter
from starlette.applications import Starlette

from refl.api.proposer import Proposer
from refl.serve.callers import Caller
from refl.serve.limits import Limits
from refl.serve.metrics import Metrics
from refl.serve.rates import Rates
from refl.store.layout import Layout

# Whose bearer token this is, if anyone's. It runs on the event loop, so it must be quick.
Identify = Callable[[str], Caller | None]


@dataclass
class Service:
    layout: Layout
    identify: Identify
    limits: Limits
    workers: int  # how many of them this process runs
    rates: Rates = field(default_factory=Rates)
    metrics: Metrics = field(default_factory=Metrics)
    deciding: asyncio.Lock = field(default_factory=asyncio.Lock)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)  # ends requests' long waits
    probes: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2))

    def proposer(self, user: str | None) -> Proposer:
        """With None, it has shared entries only."""
        return Proposer(self.layout).as_user(user)


def service_of(app: Starlette) -> Service:
    return cast(Service, app.state.service)
