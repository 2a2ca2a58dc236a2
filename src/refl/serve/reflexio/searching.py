"""The four searches. They find approved memories only, whatever the key."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

from pydantic import Field
from starlette.responses import Response

from refl.api import in_force
from refl.api.proposer import Proposer
from refl.api.serving import note_served
from refl.serve import limits
from refl.serve.agents import AsAgent, Call
from refl.serve.reflexio.calls import Answer, done, not_done, router_of
from refl.serve.reflexio.filters import NEEDS_A_USER, Filters, Label, Statuses
from refl.serve.reflexio.records import Kind, Record, kind_of, record_of

router = router_of("either")

_KINDS: tuple[Kind, ...] = get_args(Kind)
_SPARE = 20  # skills, and a user's other kind of record, take places in a ranking


class Search(Filters):
    top_k: Annotated[int | None, Field(ge=1, le=limits.RESULTS)] = None
    threshold: Annotated[float | None, Field(ge=0, le=1, description="Of refl's score.")] = None
    search_mode: Literal["hybrid", "vector", "fts"] = "hybrid"
    enable_reformulation: bool | None = None
    conversation_history: list[Any] | None = None
    session_id: Annotated[Label, Field(description="Counts the results for `refl report`.")] = None
    request_id: Label = None
    interaction_id: int | None = None


class SharedSearch(Search):
    playbook_status_filter: Statuses = None


class WholeSearch(Search):
    entity_types: list[Kind] | None = None
    agent_playbook_status_filter: Statuses = None


@router.post("/search", response_model=Answer)
def search(body: WholeSearch, call: AsAgent) -> Response:
    """A user's profiles and playbooks, and the shared playbooks. With no user, only those."""
    kinds = body.entity_types or (_KINDS if call.user(body.user_id) else ["agent_playbooks"])
    names = {kind: str(kind) for kind in kinds}
    return _answer(body, call, names, body.top_k or 5, body.agent_playbook_status_filter)


@router.post("/search_profiles", response_model=Answer)
def search_profiles(body: Search, call: AsAgent) -> Response:
    """What is known about a user."""
    return _answer(body, call, {"profiles": "user_profiles"}, body.top_k or 10)


@router.post("/search_user_playbooks", response_model=Answer)
def search_user_playbooks(body: Search, call: AsAgent) -> Response:
    """How to work for one user."""
    return _answer(body, call, {"user_playbooks": "user_playbooks"}, body.top_k or 10)


@router.post("/search_agent_playbooks", response_model=Answer)
def search_agent_playbooks(body: SharedSearch, call: AsAgent) -> Response:
    """The shared memories."""
    names: dict[Kind, str] = {"agent_playbooks": "agent_playbooks"}
    return _answer(body, call, names, body.top_k or 10, body.playbook_status_filter)


def _answer(
    body: Search, call: Call, names: dict[Kind, str], k: int, statuses: Statuses = None
) -> Response:
    """`names` has the answer's field for each kind that is wanted."""
    user = call.user(body.user_id)
    if why := body.objection() or _objection(user, list(names), statuses):
        return not_done(why, **{name: [] for name in names.values()})
    lists: dict[str, list[Record]] = {}
    for kind, name in names.items():
        store = call.service.proposer(None if kind == "agent_playbooks" else user)
        found = _found(store, body, kind, k)
        lists[name] = [record_of(each, user, body.agent_version) for each in found]
        if body.session_id and call.caller.role == "agent":
            note_served(call.service.proposer(user), (each.id for each in found), body.session_id)
    remarks = _remarks(body, statuses)
    return done(*remarks, **lists, degraded=bool(remarks))


def _objection(user: str | None, kinds: Sequence[Kind], statuses: Statuses) -> str | None:
    if not user and set(kinds) != {"agent_playbooks"}:
        return NEEDS_A_USER
    if statuses and "approved" not in statuses:
        return "refl searches only what is approved. A reviewer lists the rest: get_agent_playbooks."
    return None


def _found(store: Proposer, body: Search, kind: Kind, k: int) -> list[in_force.InForce]:
    def is_wanted(each: in_force.InForce) -> bool:
        return kind_of(each.path, each.entry) == kind and body.has_time(each.approved_at)

    if not (body.query or "").strip():
        return in_force.newest(store, is_wanted, k)
    asked = k + _SPARE
    while True:
        hits = store.recall(body.query or "", asked, project=store.root, shared=not store.user)
        paths = [hit.path for hit in hits if hit.path and hit.score >= (body.threshold or 0)]
        found = list(filter(is_wanted, in_force.at_paths(store, paths)))
        if len(found) >= k or len(paths) < asked:
            return found[:k]
        asked *= 8


def _remarks(body: Search, statuses: Statuses) -> list[str]:
    said = {
        "Only approved playbooks were searched.": set(statuses or ()) - {"approved"},
        "search_mode was not applied: refl uses words, and meaning if it has an embedder.": (
            body.search_mode != "hybrid"
        ),
        "The query was not reformulated.": body.enable_reformulation or body.conversation_history,
    }
    return [remark for remark, applies in said.items() if applies]
