"""Publishing a session, and asking what came of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import FastAPI, Query
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from refl.learn.jobs import open_queue
from refl.learn.jobs.job import Job, Status
from refl.learn.jobs.staged import described
from refl.propose.outcome import State
from refl.recall.user_scope import UserScope
from refl.serve.agents import AsAgent, Call
from refl.serve.errors import Refusal, not_found
from refl.serve.fields import Name, User
from refl.serve.guard import router_for
from refl.serve.jobs.publishing import Publisher, publisher_of
from refl.serve.jobs.supervising import supervising
from refl.serve.paging import Paged
from refl.serve.replies import reply
from refl.serve.service import service_of

_LONGEST_WAIT = 15  # seconds, which proxies allow
_MESSAGE = {"type": "object", "properties": {"role": {"type": "string"}, "content": {}}}
_SESSION = {
    "type": "object",
    "properties": {
        "session_id": {"type": "string", "description": "By default from the first user message."},
        "user_id": {"type": "string", "description": "Whose lessons these are."},
        "outcome": {"enum": ["success", "failure"]},
        "repository": {"type": "string", "description": "The address of the project's remote."},
        "messages": {"type": "array", "items": _MESSAGE},
    },
    "examples": [
        {"user_id": "alice", "messages": [{"role": "user", "content": "Always reply in French."}]}
    ],
}
_BODY = {"anyOf": [_SESSION, {"type": "array", "items": _MESSAGE}]}


class StagedChange(BaseModel):
    id: str
    type: str = Field(description="A memory's type, or `skill`.")
    supersedes: bool = Field(description="Whether it edits an approved entry.")
    state: State | None = Field(None, description="What became of it. Only when asked for by id.")
    summary: str | None = Field(None, description="Likewise, while it is pending or approved.")


class Published(BaseModel):
    id: str
    session: str
    user: str | None
    status: Status
    turns: int = Field(description="How many were received.")
    received: str
    finished: str | None
    failures: int = Field(description="How many attempts have failed.")
    error: str | None = Field(description="Why it failed, or why it waits.")
    detail: str | None = Field(description="Of the error, for a reviewer who has no user.")
    staged: list[StagedChange] = Field(description="Empty when done: nothing new was learned.")
    repeated: list[str] = Field(description="Earlier changes that already say one of its lessons.")
    suggested: int = Field(description="Lessons that were too unsure to stage.")
    notes: list[str] = Field(description="What was left out, and why.")


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service = service_of(app)
    app.state.publisher = Publisher(open_queue(service.layout), service.stopping)
    async with supervising(service.layout, service.workers):
        yield
    await app.state.publisher.close()


for_agents = router_for("agent", prefix="/v1", tags=["Publish"], lifespan=_lifespan)
for_reviewers = router_for("reviewer", prefix="/v1", tags=["Publish"])
routers = [for_agents, for_reviewers]


@for_agents.post(
    "/sessions",
    status_code=202,
    response_model=Published,
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}}
    },
)
async def publish(
    request: Request,
    agent: AsAgent,
    continues: Annotated[
        bool, Query(description="The body has only the turns after those already published.")
    ] = False,
    id: Annotated[
        str | None,
        Query(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]{0,99}$", description="One of your choice."),
    ] = None,
) -> Response:
    """Queue one session of one user for learning. It is durable when this answers.

    A retry adds nothing, and a longer version of a session adds only its new turns.
    """
    data, size = await request.json(), len(await request.body())
    job = await publisher_of(request.app).publish(
        data, size=size, acting_for=agent.user, id=id, continues=continues
    )
    whose = f"?{urlencode({'user': job.user})}" if id and job.user else ""
    return reply(job, 202, {"Location": f"{request.url.path}/{quote(job.id)}{whose}"})


@for_agents.get("/sessions/{id}", response_model=Published)
async def status(
    request: Request,
    agent: AsAgent,
    id: Name,
    user: User = None,
    wait: Annotated[
        float, Query(ge=0, le=_LONGEST_WAIT, description="Seconds to wait for it to finish.")
    ] = 0,
) -> Response:
    """What became of a published session. One that is done is kept for a week."""
    job = await run_in_threadpool(_job, request, agent, id, user)
    if not (latest := await publisher_of(request.app).finished(job, wait)):
        raise not_found("published session")
    staged = await run_in_threadpool(described, agent.service.layout, latest)
    return reply(latest.to_json() | {"staged": staged})


@for_reviewers.get("/sessions", response_model=list[Published])
def published(
    request: Request, call: AsAgent, page: Paged, status: Status | None = None, user: User = None
) -> Response:
    """Published sessions, the oldest first."""
    after = page.after or "0"
    if not after.isdecimal() or len(after) > 18:
        raise Refusal(422, "`after` is no cursor of this list", "Follow the `Link` header.")
    queue = publisher_of(request.app).queue
    jobs = queue.page(status, _scope(call, user), int(after), page.limit + 1)
    shown = jobs[: page.limit]
    next = str(shown[-1].number) if len(jobs) > len(shown) else None
    return page.reply([job.to_json(call.caller.sees_everything) for job in shown], next)


@for_reviewers.post("/sessions/{id}/retry", response_model=Published)
def retry(request: Request, call: AsAgent, id: Name, user: User = None) -> Response:
    """Queue a failed session again."""
    return reply(publisher_of(request.app).queue.retry(_job(request, call, id, user)))


def _job(request: Request, call: Call, id: str, user: str | None) -> Job:
    if not (job := publisher_of(request.app).queue.get(id, _scope(call, user))):
        raise not_found("published session")
    return job


def _scope(call: Call, named: str | None) -> UserScope | None:
    return UserScope(user) if (user := call.user(named)) else None
