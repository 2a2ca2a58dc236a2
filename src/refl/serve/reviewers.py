"""What a route for reviewers works with."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import Request

from refl.api import Store
from refl.errors import BadInput
from refl.formats.memory import folder_for
from refl.serve.agents import Call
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
        try:
            if _ID.fullmatch(id) and self.sees(change := self.store.show(id)):
                return change
        except BadInput:
            pass
        raise not_found("change")


async def _review(request: Request) -> Review:
    if (caller := caller_of(request)).role != "reviewer":  # on a route that takes either role
        raise Refusal(403, "This is for the role reviewer", "Use a reviewer's key.")
    return Review(caller, service_of(request.app), request.app.state.store)


AsReviewer = Annotated[Review, Depends(_review)]
