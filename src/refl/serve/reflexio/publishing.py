"""Publishing interactions, which are the next turns of a session, and asking how far they are."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any
from uuid import uuid4

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from refl.errors import BadInput, Conflict
from refl.formats.transcripts.model import KNOWN_ROLES, role_of
from refl.learn.jobs.job import Job
from refl.recall.user_scope import UserScope
from refl.serve.agents import AsAgent
from refl.serve.errors import not_found, refusal_of
from refl.serve.fields import Name
from refl.serve.jobs.publishing import publisher_of
from refl.serve.reflexio.calls import Answer, Lenient, done, not_done, not_supported, router_of
from refl.serve.reflexio.records import PLAYBOOK_TYPES
from refl.serve.replies import reply
from refl.serve.shapes import Shape
from refl.text import count, one_line

router = router_of("agent")

_LONGEST_WAIT = 120  # seconds, of the 300 that the client waits
_STATUSES = {"queued": "pending", "running": "processing", "done": "done", "failed": "failed"}
# To learn from these as usual would do the opposite of what was asked.
_REFUSED = ("evaluation_only", "retrieval_experiment_id", "retrieval_experiment_arm")


class Interaction(Lenient):
    role: Annotated[str, Field(max_length=1000)] = "User"
    content: str = ""
    created_at: int | None = None
    expert_content: str = ""
    shadow_content: str = ""
    tools_used: tuple[dict[str, Any], ...] = ()
    user_action: str = "none"

    @property
    def is_empty(self) -> bool:
        return not (self.content.strip() or self.expert_content.strip() or self.tools_used)

    def as_message(self) -> dict[str, Any]:
        return self.model_dump(include=Interaction.model_fields.keys() - {"user_action"})


class Publication(Lenient):
    user_id: Name
    session_id: Name
    interaction_data_list: Annotated[list[Interaction], Field(min_length=1, max_length=1000)]
    request_id: Annotated[Name | None, Field(description="A retry with it adds nothing.")] = None
    agent_version: Annotated[str, Field(description="Entries hold for every version.")] = ""
    # Each request is learned from at once, so these are always met.
    session_finished: bool = False
    force_extraction: bool = False
    override_learning_stall: bool = False


class LearningStatus(Shape):
    status: str = Field(description="`pending`, `processing`, `done` or `failed`.")
    reason: str | None


@router.post("/publish_interaction", response_model=Answer)
async def publish_interaction(
    body: Publication, agent: AsAgent, request: Request, wait_for_response: bool = False
) -> Response:
    """Queue a session's next turns. They are durable when this answers.

    What they teach is staged, and is served once a reviewer approves it.
    """
    user, publisher = agent.user(body.user_id), publisher_of(request.app)
    if refused := [name for name in _REFUSED if (body.model_extra or {}).get(name)]:
        return not_done(not_supported(refused))
    messages = [each.as_message() for each in body.interaction_data_list if not each.is_empty]
    facts: dict[str, Any] = {"warnings": list(_warnings(body))}
    try:
        job = await publisher.publish(
            {"user_id": user, "session_id": body.session_id, "messages": messages},
            size=len(await request.body()),
            acting_for=agent.user,
            id=body.request_id or str(uuid4()),
            continues=True,
        )
    except (BadInput, Conflict) as error:
        return not_done(str(refusal_of(error, request)), **facts)
    facts["request_id"] = job.id
    latest = await publisher.finished(job, _LONGEST_WAIT) if wait_for_response else job
    if not latest:
        return not_done("The user was erased meanwhile.", **facts)
    if latest.status == "failed":
        return not_done(f"Learning failed. {latest.error}", learning_status="failed", **facts)
    if not latest.learned:
        return done("Queued for learning.", learning_status="deferred", **facts)
    staged = count(len(latest.learned.staged), "change")
    return done(f"Staged {staged} for review.", learning_status="done", **facts, **_counts(latest))


@router.get("/learning_status", response_model=LearningStatus)
async def learning_status(request_id: Name, agent: AsAgent, request: Request) -> Response:
    """How far a request is. One that is done is kept for a week."""
    scope = UserScope(agent.caller.user) if agent.caller.user else None
    if not (job := await run_in_threadpool(publisher_of(request.app).queue.get, request_id, scope)):
        raise not_found("request")
    return reply({"status": _STATUSES[job.status], "reason": job.error})


def _counts(job: Job) -> dict[str, int]:
    found = Counter(
        ("playbooks" if each.type in PLAYBOOK_TYPES else "profiles", each.supersedes)
        for each in (job.learned.staged if job.learned else ())
    )
    return {
        f"{kind}_{'updated' if supersedes else 'added'}": found[kind, supersedes]
        for kind in ("profiles", "playbooks")
        for supersedes in (False, True)
    }


def _warnings(body: Publication) -> Iterator[str]:
    interactions = body.interaction_data_list
    unused = [*body.unknown(), *(name for each in interactions for name in each.unknown())]
    unused += ["user_action" for each in interactions if each.user_action != "none"]
    if unused:
        yield f"Not used by refl: {one_line(', '.join(dict.fromkeys(unused)), 500)}."
    if empty := sum(each.is_empty for each in interactions):
        yield f"Left out for having no text or tool: {count(empty, 'interaction')}."
    if roles := sorted({role_of(each.role) for each in interactions} - KNOWN_ROLES):
        yield f"These roles teach nothing: {one_line(', '.join(roles), 200)}. Use User or Agent."
