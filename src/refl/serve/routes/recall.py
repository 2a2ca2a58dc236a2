"""Reading approved memory."""

from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from refl.serve import limits
from refl.serve.agents import AsAgent
from refl.serve.fields import Body, Name, User, Words
from refl.serve.guard import router_for
from refl.serve.replies import reply

router = router_for("agent", prefix="/v1", tags=["Recall"])


class RecallBody(Body):
    query: Words
    user: User = None
    k: Annotated[int, Field(ge=1, le=limits.RESULTS, description="How many results.")] = 10
    episodes: Annotated[bool, Field(description="Also search unreviewed turns.")] = False
    explain: Annotated[bool, Field(description="Show each part of a score.")] = False


class ContextBody(Body):
    query: Words | None = None
    user: User = None
    budget: Annotated[int, Field(ge=1, le=limits.BUDGET, description="Most tokens.")] = 2000
    skills: Annotated[tuple[Name, ...], Field(max_length=20, description="To give in full.")] = ()


@router.post("/recall")
def recall(body: RecallBody, agent: AsAgent) -> Response:
    """Search approved memories and skills, best first. Pending ones are never returned."""
    store = agent.proposer(body.user)
    hits = store.recall(
        body.query, body.k, episodes=body.episodes, project=store.root, explain=body.explain
    )
    return reply(hits)


@router.post("/context")
def context(body: ContextBody, agent: AsAgent) -> Response:
    """A block for the agent's prompt: rules, profile, what is relevant, errors and skills."""
    store = agent.proposer(body.user)
    return reply(
        store.context_block(body.query, budget=body.budget, project=store.root, skills=body.skills)
    )
