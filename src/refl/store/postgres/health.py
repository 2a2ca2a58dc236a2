"""Looking a database over, without writing to it."""

from collections.abc import Sequence

from refl.store.layout import Layout
from refl.store.postgres.address import shown
from refl.store.postgres.connections import id_of
from refl.store.postgres.errors import explaining
from refl.store.postgres.schema import Schema, is_founded, require_known, require_store


def described(layout: Layout, schemas: Sequence[Schema]) -> str:
    """Raises if this store cannot use it."""
    assert layout.database
    name = shown(layout.database)
    from refl.store.postgres.pool import open_one

    with explaining(layout.database), open_one(layout.database) as db:
        facts = [f"PostgreSQL {db.info.server_version // 10_000}"]
        vector = db.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount
        facts.append("with pgvector" if vector else "without pgvector, which an embedder needs")
        if is_founded(db, name):
            require_store(db, id_of(layout), name)
            for schema in schemas:
                require_known(db, schema, name)
        else:
            facts.append("not in use yet")
    return f"{name}: {', '.join(facts)}"
