"""reflex-memory with its offline defaults, as a baseline. The extra `bench` installs it."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from reflex.config import EmbeddingConfig, MemoryConfig, RetrievalConfig
from reflex.embeddings import build_embedder
from reflex.memory.db import Database
from reflex.memory.manager import MemoryManager


def manager(file: Path | str, k: int, database: Database | None = None) -> MemoryManager:
    """By default it returns 6 results from a tier, which would be unfair at k = 10."""
    retrieval = RetrievalConfig(episodic_k=k, semantic_k=k, total_k=k)
    config = MemoryConfig(db_path=str(file), retrieval=retrieval)
    return MemoryManager(config, build_embedder(EmbeddingConfig()), db=database)


def of_turns(turns: dict[str, str], k: int) -> Callable[[str], list[str]]:
    """It is not compacted: that deletes turns, which would only lower its score."""
    memory = manager(":memory:", k)
    ids = {memory.record_event("session", text).id: id for id, text in turns.items()}
    return lambda query: [ids[hit.record_id] for hit in memory.retrieve(query).hits]


def in_memory(file: Path) -> MemoryManager:
    """Not its default, but its fastest set-up: most of its search is one scan of the database."""
    database = Database(":memory:")
    with closing(sqlite3.connect(file)) as saved:
        saved.backup(database._conn)
    return manager(":memory:", 10, database)


def save_facts(file: Path, facts: Iterable[str]) -> None:
    memory = manager(file, 10)
    memory.db.execute("PRAGMA synchronous = OFF")
    # Each addition copies its whole matrix. Opening the file builds the same one at once.
    with patch.object(memory.semantic._index, "add"):
        for fact in facts:
            memory.add_fact(fact)
    memory.close()
