"""Backends for Anthropic's memory tool. They show approved memories and stage every write."""

import asyncio
from collections.abc import Callable
from typing import Any

from refl.adapters.memory_files import MemoryFiles
from refl.api.proposer import Proposer
from refl.errors import ReflError

try:
    from anthropic.lib.tools import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool, ToolError
    from anthropic.types import beta
except ImportError as error:
    raise ImportError("This needs refl's extra: pip install '.[anthropic]'") from error


class MemoryTool(BetaAbstractMemoryTool):
    """For `client.beta.messages.tool_runner(tools=[MemoryTool(store)], ...)`.

    With `user`, new files are that user's, and theirs are shown beside the shared ones.
    """

    def __init__(
        self,
        store: Proposer,
        user: str | None = None,
        *,
        author: str = "anthropic-memory-tool",
        session: str | None = None,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._files = MemoryFiles(store, user, author, session)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return _told(self._files.view, command.path, command.view_range)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return _told(self._files.create, command.path, command.file_text)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        return _told(self._files.replace, command.path, command.old_str, command.new_str or "")

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return _told(self._files.insert, command.path, command.insert_line, command.insert_text)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return _told(self._files.delete, command.path)

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return _told(self._files.rename, command.old_path, command.new_path)


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool`, with the same arguments, for `AsyncAnthropic`."""

    def __init__(self, store: Proposer, user: str | None = None, **options: Any) -> None:
        super().__init__(cache_control=options.get("cache_control"))
        self._tool, self._lock = MemoryTool(store, user, **options), asyncio.Lock()

    async def _run(self, command: Any) -> Any:
        async with self._lock:  # two edits of one file must build on each other
            return await asyncio.to_thread(self._tool.execute, command)

    view = create = str_replace = insert = delete = rename = _run


def _told(job: Callable[..., str], *arguments: Any) -> str:
    try:
        return job(*arguments)
    except ReflError as error:
        raise ToolError(str(error)) from None
