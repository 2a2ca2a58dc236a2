"""The three lists, newest first. Only a reviewer of everything sees what is not approved."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Annotated, NamedTuple

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from refl.api import Store, in_force
from refl.errors import NotFound
from refl.serve.agents import AsAgent, Call
from refl.serve.errors import Refusal
from refl.serve.reflexio import records
from refl.serve.reflexio.calls import Answer, done, not_done, router_of
from refl.serve.reflexio.filters import NEEDS_A_USER, Filters, Label, Statuses
from refl.serve.reflexio.records import Kind, Record, Status
from refl.store.inbox import Shelf, Wanted
from refl.store.owners import EVERYONE

router = router_of("either")

_LONGEST = 1000  # the calls have no way to ask for a next page
Limit = Annotated[int | None, Field(ge=1, le=_LONGEST)]
Number = Annotated[int | None, Field(ge=0)]


class Test(NamedTuple):
    """Which records are wanted."""

    body: Filters
    id: str | None  # of the change, if only one is

    def allows(self, text: str, when: datetime) -> bool:
        words = (self.body.query or "").casefold()
        return words in text.casefold() and self.body.has_time(when)


class Profiles(Filters):
    top_k: Limit = None
    profile_id: Label = None


class UserPlaybooks(Filters):
    limit: Limit = None
    user_playbook_id: Number = None


class AgentPlaybooks(Filters):
    limit: Limit = None
    agent_playbook_id: Number = None
    playbook_status_filter: Statuses = None
    session_id: Label = None
    request_id: Label = None


@router.post("/get_profiles", response_model=Answer)
def get_profiles(body: Profiles, call: AsAgent) -> Response:
    """A user's approved profile."""
    test = Test(body, body.profile_id)
    return _of_user(body, call, "profiles", "user_profiles", test, body.top_k or 30)


@router.post("/get_user_playbooks", response_model=Answer)
def get_user_playbooks(body: UserPlaybooks, call: AsAgent) -> Response:
    """A user's approved playbooks."""
    test = Test(body, _id(body.user_playbook_id))
    return _of_user(body, call, "user_playbooks", "user_playbooks", test, body.limit or 100)


@router.post("/get_agent_playbooks", response_model=Answer)
def get_agent_playbooks(body: AgentPlaybooks, call: AsAgent, request: Request) -> Response:
    """The shared memories. A reviewer's key that has no user also gets pending and rejected ones.

    `playbook_metadata` has the rest of what an approval would put in force, as JSON.
    """
    call.user(body.user_id)  # a key with a user may name no other
    visible: list[Status] = ["approved"]
    if call.caller.sees_everything:
        visible = ["pending", "approved", "rejected"]
    statuses = list(dict.fromkeys(body.playbook_status_filter or visible))
    if not set(statuses) <= set(visible):
        problem = "This key reads only approved playbooks"
        raise Refusal(403, problem, "Use a reviewer's key that has no user.")
    if why := body.objection():
        return not_done(why, agent_playbooks=[])
    test, most = Test(body, _id(body.agent_playbook_id)), body.limit or 100
    found: list[Record] = []
    for status in statuses:
        if status == "approved":
            found += _approved(body, call, None, "agent_playbooks", test, most)
        else:
            found += islice(_undecided(request.app.state.store, body, status, test), most)
    return done(agent_playbooks=sorted(found, key=lambda each: -each["created_at"])[:most])


def _of_user(body: Filters, call: Call, kind: Kind, name: str, test: Test, most: int) -> Response:
    user = call.user(body.user_id)
    if why := body.objection() or (None if user else NEEDS_A_USER):
        return not_done(why, **{name: []})
    return done(**{name: _approved(body, call, user, kind, test, most)})


def _approved(
    body: Filters, call: Call, user: str | None, kind: Kind, test: Test, most: int
) -> list[Record]:
    def is_wanted(each: in_force.InForce) -> bool:
        is_of_kind = records.kind_of(each.row.path, each.entry) == kind
        is_allowed = is_of_kind and test.allows(each.text, each.approved_at)
        return is_allowed and (test.id is None or each.version == test.id)  # which reads a receipt

    found = in_force.newest(call.service.proposer(user), is_wanted, most)
    return [records.record_of(each, user, body.agent_version) for each in found]


def _undecided(store: Store, body: Filters, status: Status, test: Test) -> Iterator[Record]:
    with store._workspace() as workspace:
        shelf: Shelf = "inbox" if status == "pending" else "rejected"
        changes = workspace.inbox.find(Wanted(shelf, [EVERYONE]))
    for change in reversed(changes):
        created = datetime.fromisoformat(change.created)
        is_wanted = test.id in (None, change.id) and test.allows(change.text or "", created)
        if is_wanted and records.is_agent_playbook(change):
            with suppress(NotFound):  # it was edited meanwhile
                yield records.undecided(store.show(change.id), status, body.agent_version)


def _id(number: int | None) -> str | None:
    return None if number is None else records.id_of(number)
