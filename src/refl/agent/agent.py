"""`Agent`: a conversation for asyncio. The model and the store work in a thread of their own."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from typing import Any, Self, TypeVar

from refl.agent.conversation import Conversation, Piece, Reply
from refl.api.proposer import Proposer, for_agent
from refl.models.interface import Backend
from refl.models.talk import talking
from refl.propose.staging import Staging
from refl.recall.hits import Hit
from refl.secrets import redact

T = TypeVar("T")


class Agent:
    """An agent whose persona, goals and facts are the store's approved memory.

        async with Agent(store, model="small") as agent:
            print((await agent.ask("Where do we deploy?")).text)

    What it learns is staged. With an earlier `session`, that conversation goes on.
    """

    def __init__(
        self,
        store: Proposer,
        *,
        user: str | None = None,
        model: str | Backend | None = None,
        session: str | None = None,
    ) -> None:
        self.session = redact(session or f"chat-{date.today()}-{os.urandom(3).hex()}")
        self._store, self._stack = for_agent(store, user), ExitStack()
        talk = self._stack.enter_context(talking(store.settings(), model))
        self._conversation = Conversation(self._store, talk, self.session)
        self._thread, self._turn = ThreadPoolExecutor(1), asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def ask(self, text: str) -> Reply:
        """The checked answer. Its `concerns` are what one revision did not mend."""
        replies = [piece.reply async for piece in self.stream(text) if piece.reply]
        return replies[0]

    async def stream(self, text: str) -> AsyncIterator[Piece]:
        """The answer as it is written, which is before it is checked: see `Piece`."""
        async with self._turn:
            pieces = self._conversation.answer(text)
            while piece := await self._in_thread(lambda: next(pieces, None)):
                yield piece

    def note(self, text: str) -> None:
        """Keep a line in working memory, for as long as this object lives."""
        self._conversation.notes.append(redact(text))

    async def recall(self, query: str, k: int = 10) -> list[Hit]:
        """Search approved memory and recorded turns, those paged out among them."""
        return await self._in_thread(lambda: self._store.recall(query, k, episodes=True))

    async def learn(self) -> Staging:
        """Stage the lessons so far, and return all that this agent has staged."""
        return await self._in_thread(self._conversation.learn)

    def stats(self) -> dict[str, Any]:
        return self._conversation.stats()

    async def close(self) -> Staging:
        """Learn from the last turns, and release the model."""
        await self._in_thread(self._stack.close)
        return await self.learn()

    async def _in_thread(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job)
