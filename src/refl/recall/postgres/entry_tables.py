"""The tables of the index of approved entries, and how a row goes into them and comes out."""

from collections.abc import Sequence
from typing import Any

from refl.recall.table import Indexed
from refl.store import postgres

SCHEMA = postgres.Schema(
    "index",
    [
        # Terms reach the tsvector ready-made. It holds a megabyte, so a huge skill's end is cut.
        """
        CREATE TABLE entries (
            row bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            path text COLLATE "C" NOT NULL UNIQUE, id text NOT NULL, sha256 text NOT NULL,
            mode text NOT NULL, size bigint NOT NULL, changed float8 NOT NULL,
            scope text COLLATE "C" NOT NULL, project text, type text NOT NULL,
            expires text COLLATE "C", importance integer NOT NULL, pinned boolean NOT NULL,
            signature text, section text, title text NOT NULL, body text NOT NULL,
            filters text NOT NULL, keys text NOT NULL, source text,
            terms tsvector GENERATED ALWAYS AS (array_to_tsvector(array_remove(string_to_array(
                left(filters || ' ' || title || ' ' || body, 250000), ' '), ''))) STORED);
        CREATE INDEX ON entries USING gin (terms);
        CREATE INDEX ON entries (scope, section, importance, changed);
        CREATE INDEX ON entries (expires) WHERE expires IS NOT NULL;
        CREATE INDEX ON entries USING hash (signature) WHERE signature IS NOT NULL;
        CREATE INDEX ON entries (id);
        CREATE TABLE entries_touched (path text COLLATE "C" PRIMARY KEY, version bigint NOT NULL);
        CREATE INDEX ON entries_touched (version);
        CREATE TABLE entries_receipts (shard text PRIMARY KEY, digest text NOT NULL, ids text[]);
        CREATE TABLE entries_state (
            is_only boolean PRIMARY KEY DEFAULT true, generation text NOT NULL,
            version bigint NOT NULL, made_by text NOT NULL, purges text NOT NULL,
            receipts text NOT NULL, unreadable text[] NOT NULL);
        """
    ],
)
VECTORS = postgres.Schema(
    "index vectors",
    [
        """
        CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
        CREATE TABLE entry_vectors (
            row bigint REFERENCES entries ON DELETE CASCADE, embedder text, vector halfvec NOT NULL,
            PRIMARY KEY (row, embedder));
        """
    ],
)
COLUMNS = ", ".join(Indexed._fields)


def stored(values: Sequence[Any]) -> list[Any]:
    return [postgres.escaped(each) if isinstance(each, str) else each for each in values]


def loaded(values: Sequence[Any]) -> Indexed:
    return Indexed._make([postgres.unescaped(v) if isinstance(v, str) else v for v in values])
