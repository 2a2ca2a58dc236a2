"""What a route for reviewers works with."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import Request

from refl.api import Store
from refl.api.user_reviewer import UserReviewer
from refl.errors import NotFound, WrongState
from refl.formats.memory import folder_for
from refl.review.diff import diff_text
from refl.review.replay import Replayer
from refl.serve.agents import Call
from refl.serve.discretion import change_json, status_of
from refl.serve.errors import Refusal, not_found
from refl.serve.guard import caller_of
from refl.serve.service import service_of
from refl.store.change import ID_LENGTH, Change


@dataclass(frozen=True)
class Review(Call):
    store: Store  # the whole of it: use `own`, or pass what it gives through `sees`

    @property
    def own(self) -> Store | UserReviewer:
        """For a key with a user, no other change than that user's exists here."""
        return self.store.reviewer_for(self.caller.user) if self.caller.user else self.store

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
        replayed = self._replayer.of(change) if change.touches_rules else []
        rules = [each.to_json() for each in replayed]
        return change_json(change, self.caller) | {"diff": diff_text(change), "rules": rules}

    @cached_property
    def _replayer(self) -> Replayer:
        return self.store.replayer()

    def _change(self, id: str, status_if_replaced: int) -> Change:
        if not is_whole_id(id):
            raise not_found("change")
        with suppress(NotFound, WrongState):
            return self.own.show(id)
        try:
            newest = self.own.show(self.own.outcome(id).id)
        except (NotFound, WrongState):
            raise not_found("change") from None
        raise Refusal(
            status_if_replaced,
            f"{id} was replaced by {newest.id}, in an edit or a refresh",
            "Read that one, and decide it.",
            code="replaced",
            change=self.in_full(newest),
        )


def is_whole_id(id: str) -> bool:
    """The start of an id, which a command takes, could come to mean another change."""
    return bool(re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", id))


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
