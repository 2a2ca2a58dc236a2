"""Reading approved memory."""

from typing import Annotated

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from refl.api.searcher import Asker
from refl.serve import limits
from refl.serve.agents import AsAgent, Call
from refl.serve.fields import Body, Name, User, Words
from refl.serve.guard import router_for
from refl.serve.replies import reply
from refl.serve.searching import lifespan, searching_of

router = router_for("agent", prefix="/v1", tags=["Recall"], lifespan=lifespan)

_PROJECT = "Its remote's address, or host/owner/name. Other projects' entries are left out."
_SESSION = "For the report's counts. Without it, a user's day counts as one session."


class Asking(Body):
    user: User = None
    project: Annotated[Name | None, Field(description=_PROJECT)] = None
    session: Annotated[Name | None, Field(description=_SESSION)] = None


class RecallBody(Asking):
    query: Words
    k: Annotated[int, Field(ge=1, le=limits.RESULTS, description="How many results.")] = 10
    episodes: Annotated[bool, Field(description="Also search unreviewed turns.")] = False
    explain: Annotated[bool, Field(description="Show each part of a score.")] = False


class ContextBody(Asking):
    query: Words | None = None
    budget: Annotated[int, Field(ge=1, le=limits.BUDGET, description="Most tokens.")] = 2000
    skills: Annotated[tuple[Name, ...], Field(max_length=20, description="To give in full.")] = ()


@router.post("/recall")
async def recall(body: RecallBody, request: Request, agent: AsAgent) -> Response:
    """Search approved memories and skills, best first. Pending ones are never returned."""
    asked = body.query, body.k, body.episodes, body.explain
    return reply(await searching_of(request.app).recall(_asker(body, agent), *asked))


@router.post("/context")
async def context(body: ContextBody, request: Request, agent: AsAgent) -> Response:
    """A block for the agent's prompt: rules, profile, what is relevant, errors and skills."""
    asked = body.query, body.budget, body.skills
    return reply(await searching_of(request.app).context(_asker(body, agent), *asked))


def _asker(body: Asking, agent: Call) -> Asker:
    return Asker(agent.user(body.user), body.project, body.session)
