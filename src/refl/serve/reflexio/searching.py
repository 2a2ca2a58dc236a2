"""The four searches. They find approved memories only, whatever the key."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal, get_args

from fastapi import Depends
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from refl.api import in_force
from refl.api.in_force import InForce
from refl.api.searcher import Asker, Searcher
from refl.serve import limits
from refl.serve.agents import AsAgent, Call
from refl.serve.reflexio.calls import Answer, done, not_done, router_of
from refl.serve.reflexio.filters import NEEDS_A_USER, Filters, Label, Statuses
from refl.serve.reflexio.records import Kind, Record, kind_of, record_of
from refl.serve.searching import searching_of

router = router_of("either")

_KINDS: tuple[Kind, ...] = get_args(Kind)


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


class _Searching:
    def __init__(self, call: Call, searcher: Searcher) -> None:
        self.call, self.searcher = call, searcher
        self.search = cache(searcher.recall_with_rows)  # one serves both of a user's kinds

    def answer(
        self, body: Search, names: dict[Kind, str], k: int, statuses: Statuses = None
    ) -> Response:
        """`names` has the answer's field for each kind that is wanted."""
        user = self.call.user(body.user_id)
        if why := body.objection() or _objection(user, list(names), statuses):
            return not_done(why, **{name: [] for name in names.values()})
        found = {name: self._found(body, user, kind, k) for kind, name in names.items()}
        if self.call.caller.role == "agent":
            served = [each.row.id for memories in found.values() for each in memories]
            self.searcher.note_served(Asker(user, session=body.session_id), served)
        lists: dict[str, list[Record]] = {
            name: [record_of(each, user, body.agent_version) for each in memories]
            for name, memories in found.items()
        }
        remarks = _remarks(body, statuses)
        return done(*remarks, **lists, degraded=bool(remarks))

    def _found(self, body: Search, user: str | None, kind: Kind, k: int) -> list[InForce]:
        def is_wanted(each: InForce) -> bool:
            return kind_of(each.row.path, each.entry) == kind and body.has_time(each.approved_at)

        is_shared = kind == "agent_playbooks"
        asker = Asker(None if is_shared else user, shared=is_shared)
        if not (query := (body.query or "").strip()):
            return in_force.newest(self.call.service.proposer(asker.user), is_wanted, k)
        # Skills, and a user's other kind of record, take places in the ranking.
        asked, layout = k if is_shared else 2 * k, self.call.service.layout
        while True:
            hits = self.search(asker, query, asked)
            strong = [(hit, row) for hit, row in hits if hit.score >= (body.threshold or 0)]
            memories = (InForce(layout, row, hit.text) for hit, row in strong if not row.is_skill)
            if len(found := list(filter(is_wanted, memories))) >= k or len(strong) < asked:
                return found[:k]
            asked *= 8


async def _searching(call: AsAgent, request: Request) -> _Searching:
    return _Searching(call, searching_of(request.app).searcher)


Searching = Annotated[_Searching, Depends(_searching)]


@router.post("/search", response_model=Answer)
def search(body: WholeSearch, searching: Searching) -> Response:
    """A user's profiles and playbooks, and the shared playbooks. With no user, only those."""
    has_user = searching.call.user(body.user_id)
    kinds = body.entity_types or (_KINDS if has_user else ["agent_playbooks"])
    names = {kind: str(kind) for kind in kinds}
    return searching.answer(body, names, body.top_k or 5, body.agent_playbook_status_filter)


@router.post("/search_profiles", response_model=Answer)
def search_profiles(body: Search, searching: Searching) -> Response:
    """What is known about a user."""
    return searching.answer(body, {"profiles": "user_profiles"}, body.top_k or 10)


@router.post("/search_user_playbooks", response_model=Answer)
def search_user_playbooks(body: Search, searching: Searching) -> Response:
    """How to work for one user."""
    return searching.answer(body, {"user_playbooks": "user_playbooks"}, body.top_k or 10)


@router.post("/search_agent_playbooks", response_model=Answer)
def search_agent_playbooks(body: SharedSearch, searching: Searching) -> Response:
    """The shared memories."""
    names: dict[Kind, str] = {"agent_playbooks": "agent_playbooks"}
    return searching.answer(body, names, body.top_k or 10, body.playbook_status_filter)


def _objection(user: str | None, kinds: Sequence[Kind], statuses: Statuses) -> str | None:
    if not user and set(kinds) != {"agent_playbooks"}:
        return NEEDS_A_USER
    if statuses and "approved" not in statuses:
        return "refl searches only what is approved. get_agent_playbooks lists the rest."
    return None


def _remarks(body: Search, statuses: Statuses) -> list[str]:
    said = {
        "Only approved playbooks were searched.": set(statuses or ()) - {"approved"},
        "search_mode was not applied: refl uses words, and meaning if it has an embedder.": (
            body.search_mode != "hybrid"
        ),
        "The query was not reformulated.": body.enable_reformulation or body.conversation_history,
    }
    return [remark for remark, applies in said.items() if applies]
