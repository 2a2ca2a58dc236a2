"""Stating a memory outright."""

from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from refl.propose.remember import TYPES
from refl.serve import shapes
from refl.serve.agents import AsAgent
from refl.serve.discretion import staging_json
from refl.serve.fields import Body, Name, User
from refl.serve.guard import router_for
from refl.serve.replies import reply
from refl.store.limits import MEMORY_BYTES

router = router_for("agent", prefix="/v1", tags=["Propose"])
Text = Annotated[str, Field(min_length=1, max_length=MEMORY_BYTES)]
Id = Annotated[str, Field(pattern="^[0-9a-f]{12}$")]  # the library would also take a path


class MemoryBody(Body):
    text: Text
    user: User = None
    type: Annotated[Name, Field(json_schema_extra={"enum": list(TYPES)})] = "note"
    fix: Annotated[Text | None, Field(description="What cures an error.")] = None
    expires: Annotated[Name | None, Field(description="Its last day: 2027-03-01, or 30d.")] = None
    importance: Annotated[int, Field(ge=1, le=5)] = 3
    supersedes: Annotated[Id | None, Field(description="The approved memory that it replaces.")] = (
        None
    )
    session: Annotated[Name | None, Field(description="The session that it came from.")] = None
    quote: Annotated[Text | None, Field(description="The words that it is based on.")] = None
    enforce: Annotated[bool, Field(description="Propose the rule that its wording gives.")] = True


@router.post("/memories", response_model=shapes.Staging)
def remember(body: MemoryBody, agent: AsAgent) -> Response:
    """Stage a memory for review. Its author is the key's name."""
    store = agent.proposer(body.user)
    result = store.remember(**body.model_dump(exclude={"user"}), author=agent.caller.name)
    return reply(staging_json(result, agent.caller))
