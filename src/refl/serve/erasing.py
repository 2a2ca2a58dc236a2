"""Erasing a user, and saying what that leaves."""

from pydantic import Field

from refl.erase.purge import Purge
from refl.errors import NotFound
from refl.serve.keys import Keys
from refl.serve.reviewers import Review
from refl.serve.shapes import Shape
from refl.text import count

_HISTORY = (
    "Git's history, and every clone and backup, still has the entries that were approved, their "
    "quotes, and the names of the user and the reviewers."
)


class Erasure(Shape):
    applied: bool = Field(
        description="False for a dry run, and if there was nothing of the user's."
    )
    entries: int = Field(description="Files of approved entries.")
    changes: int = Field(description="Changes that were pending, rejected or replaced.")
    suggestions: int
    receipts: int = Field(description="They stay, without the words.")
    turns: int
    jobs: int = Field(description="Published sessions. None that was queued is learned.")
    keys: list[str] = Field(description="The ids of the user's keys, which still hold.")
    remains: list[str] = Field(description="What is not erased, in a sentence each.")
    commands: list[str] = Field(
        description="They rewrite git's history. Only for a reviewer's key that has no user."
    )


def erase_user(review: Review, user: str, dry_run: bool = False) -> Erasure:
    """Call it in the caller's turn to decide. It can be repeated."""
    caller = review.caller
    try:
        done = review.store.purge(user=user, reviewer=caller.name, confirm=lambda _: not dry_run)
    except NotFound:
        done = Purge()
    keys = [key.caller.id for key in Keys(review.store.root).all() if key.caller.user == user]
    remains = [_HISTORY] if done.files or done.receipts else []
    if caller.sees_everything:
        remains += [f"{each}." for each in done.remains]
    elif done.remains:
        remains.append("Something of it is in a shared entry or a branch. Ask a reviewer.")
    if keys:
        revoke = "; ".join(f"refl keys revoke {id}" for id in keys)
        remains.append(f"The user keeps {count(len(keys), 'key')}, until: `{revoke}`.")
    return Erasure(
        applied=done.applied,
        entries=len(done.files),
        changes=len(done.changes),
        suggestions=len(done.suggestions),
        receipts=len(done.receipts),
        turns=done.turns,
        jobs=done.jobs,
        keys=keys,
        remains=remains,
        commands=done.commands if caller.sees_everything else [],
    )
