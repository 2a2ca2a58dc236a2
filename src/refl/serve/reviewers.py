"""What a route for reviewers works with."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import Request

from refl.api import Store
from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.review.diff import diff_text
from refl.serve.agents import Call
from refl.serve.discretion import change_json, names_the_server, status_of
from refl.serve.errors import Refusal, not_found
from refl.serve.guard import caller_of
from refl.serve.service import service_of
from refl.store.change import ID_LENGTH, Change

_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


@dataclass(frozen=True)
class Review(Call):
    store: Store  # the whole of it, so pass what it gives through `sees`

    def sees_path(self, path: str) -> bool:
        return not self.caller.user or path.startswith(f"{folder_for(self.caller.user)}/")

    def sees(self, change: Change) -> bool:
        """A key with a user has only that user's own changes, and no shared one."""
        if not self.caller.user:
            return True
        return bool(change.files) and all(map(self.sees_path, change.paths))

    def change(self, id: str) -> Change:
        """A pending, approved or rejected change that is the caller's to see."""
        return self._change(id, 404)

    def pending(self, id: str) -> Change:
        """A change that can still be decided. If it cannot, the 409 has it as it is now."""
        change = self._change(id, 409)
        if (status := status_of(change)) != "pending":
            way_back = "rollback" if change.approval else "reopen"
            next_step = f"To take that back: POST /v1/changes/{id}/{way_back}."
            raise self.conflict("decided", change, f"{id} is already {status}", next_step)
        return change

    def conflict(self, code: str, change: Change, problem: str, next_step: str) -> Refusal:
        return Refusal(409, problem, next_step, code=code, change=self.in_full(change))

    def in_full(self, change: Change) -> dict[str, Any]:
        """The JSON of `refl diff`."""
        replayed = self.store.replayer().of(change) if change.touches_rules else []
        rules = [each.to_json() for each in replayed]
        return change_json(change, self.caller) | {"diff": diff_text(change), "rules": rules}

    def _change(self, id: str, status_if_replaced: int) -> Change:
        if not _ID.fullmatch(id):
            raise not_found("change")
        if change := self._shown(id):
            return change
        if (newest := self._newest(id)) != id and (change := self._shown(newest)):
            raise Refusal(
                status_if_replaced,
                f"{id} was replaced by {newest}, in an edit or a refresh",
                "Read that one, and decide it.",
                code="replaced",
                change=self.in_full(change),
            )
        raise not_found("change")

    def _shown(self, id: str) -> Change | None:
        try:
            change = self.store.show(id)
        except BadInput as error:
            if names_the_server(str(error), self.service.layout):  # it is there, and damaged
                raise
            return None
        return change if self.sees(change) else None

    def _newest(self, id: str) -> str:
        try:
            return self.store.outcome(id).id
        except BadInput:
            return id


async def _review(request: Request) -> Review:
    if (caller := caller_of(request)).role != "reviewer":  # on a route that takes either role
        raise Refusal(403, "This is for the role reviewer", "Use a reviewer's key.")
    return Review(caller, service_of(request.app), request.app.state.store)


async def _review_in_turn(request: Request) -> AsyncIterator[Review]:
    review = await _review(request)
    async with review.service.deciding:
        yield review


AsReviewer = Annotated[Review, Depends(_review)]
# One process writes git at a time. Decisions wait their turn here, where they hold no thread that
# recall needs, and the store's lock is left to keep processes apart.
AsDecider = Annotated[Review, Depends(_review_in_turn, scope="function")]
