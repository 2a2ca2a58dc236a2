"""Looking a database over, without writing to it."""

from collections.abc import Sequence
from typing import NamedTuple

from refl.store.layout import Layout
from refl.store.postgres.address import shown
from refl.store.postgres.connections import id_of
from refl.store.postgres.errors import explaining
from refl.store.postgres.schema import Schema, is_founded, require_known, require_store


class Health(NamedTuple):
    description: str
    is_in_use: bool


def health_of(layout: Layout, schemas: Sequence[Schema]) -> Health:
    """Raises if this store cannot use it."""
    assert layout.database
    name = shown(layout.database)
    from refl.store.postgres.pool import open_one

    with explaining(layout.database), open_one(layout.database) as db:
        facts = [f"PostgreSQL {db.info.server_version // 10_000}"]
        vector = db.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount
        facts.append("with pgvector" if vector else "without pgvector, which an embedder needs")
        if is_in_use := is_founded(db, name):
            require_store(db, id_of(layout), name)
            for schema in schemas:
                require_known(db, schema, name)
        else:
            facts.append("not in use yet")
    return Health(f"{name}: {', '.join(facts)}", is_in_use)
