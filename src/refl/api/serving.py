"""Serving an agent other than by the hook, and counting that for `refl report`."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from refl.api.base import Base
from refl.errors import BadInput
from refl.hosts.interface import Host
from refl.recall import tally
from refl.recall.context import Block
from refl.recall.encoders import Encoders
from refl.recall.joined import Joined, with_joined
from refl.recall.prompt_block import prompt_block
from refl.store.layout import Layout
from refl.text import encodable


def new_session(kind: str) -> str:
    """For a caller that names none, and lives as long as one conversation."""
    return f"{kind}-{os.urandom(6).hex()}"


def block_for_host(store: Base, host: Host, query: str, budget: int) -> Block:
    """`context_block`, without what that host reads in its own instruction files."""
    if budget < 1:
        raise BadInput(f"Nothing fits in {budget} tokens", "Give a larger budget.")
    encoders = Encoders(store.settings())
    job = partial(prompt_block, encoders=encoders, query=encodable(query), skills=(), budget=budget)
    return with_joined(_layouts(store), store.user, Path.cwd(), job, host)


def read_by_host(store: Base, host: Host, paths: list[str]) -> set[str]:
    """Of these entries' paths, those of what the host reads in its own instruction files."""

    def job(joined: Joined) -> set[str]:
        found = (each for path in paths for each in joined.at(path))
        return {each.path for each in found if joined.host_reads(each)}

    return with_joined(_layouts(store), store.user, Path.cwd(), job, host)


def _layouts(store: Base) -> list[Layout]:
    return [each._layout for each in store._in_view()]


def note_served(store: Base, ids: Iterable[str], session: str) -> None:
    """Each in the store that has it. The name of a skill or the id of a turn is passed over."""
    for each in store._in_view() if (ids := list(ids)) else ():
        with each._workspace() as workspace:
            own = [id for id in ids if id in workspace.ledger]
            tally.note(workspace.layout, "served", own, session, user=store.user)
