from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies

from postgres import PASSWORD, query
from refl import Store
from refl.errors import BadInput, Failed, Unavailable
from refl.store import postgres
from refl.store.layout import Layout

NOTES = "CREATE TABLE notes (text text PRIMARY KEY)"


@pytest.fixture
def layout(store, database):
    return Layout.at(store.root, database)


def one(layout, statement="SELECT 1", *schemas):
    with postgres.connection(layout, *schemas) as db:
        return db.execute(statement).fetchone()[0]


def in_another_thread(job):
    with ThreadPoolExecutor(1) as threads:
        return threads.submit(job).result()


def test_only_new_migrations_run_and_a_newer_schema_is_refused(layout):
    add = "INSERT INTO notes VALUES ('100%')"
    assert one(layout, "SELECT count(*) FROM notes", postgres.Schema("notes", [NOTES])) == 0
    assert one(layout, "SELECT text FROM notes", postgres.Schema("notes", [NOTES, add])) == "100%"
    with pytest.raises(BadInput, match="newer refl"):
        one(layout, "SELECT 1", postgres.Schema("notes", [NOTES]))


def test_a_failed_migration_leaves_nothing(layout):
    with pytest.raises(Failed, match="syntax error"):
        one(layout, "SELECT 1", postgres.Schema("notes", [NOTES, "nonsense"]))
    assert query(layout.database, "SELECT to_regclass('notes')") == [(None,)]


def test_many_may_migrate_at_once(layout):
    def migrate(_):
        with postgres.connect(layout, postgres.Schema("notes", [NOTES, "SELECT pg_sleep(0.1)"])):
            pass

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(migrate, range(6)))
    assert query(layout.database, "SELECT version FROM versions WHERE part = 'notes'") == [(2,)]


def test_another_store_is_refused(layout, tmp_path):
    one(layout)
    with pytest.raises(BadInput, match="another store"):
        one(Layout.at(Store.init(tmp_path / "other").root, layout.database))


def test_nested_blocks_share_a_transaction(layout):
    notes = postgres.Schema("notes", [NOTES])
    with pytest.raises(KeyError), postgres.transaction(layout):
        one(layout, "INSERT INTO notes VALUES ('a') RETURNING 1", notes)
        raise KeyError
    assert one(layout, "SELECT count(*) FROM notes", notes) == 0


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_an_outage_passes(layout, postgres_server, mode):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: one(layout, "SELECT pg_sleep(0.1)"), range(4)))
    postgres_server.restart(mode)
    assert one(layout) == 1
    with postgres_server.down(mode):
        for _ in range(2):
            with pytest.raises(Unavailable, match="not available") as raised:
                one(layout)
    assert PASSWORD not in str(raised.value)
    assert one(layout) == 1


def test_a_wrong_password_or_name_is_not_an_outage(layout, postgres_server):
    for url in (layout.database.replace(PASSWORD, "hunter2"), postgres_server.url("missing")):
        with pytest.raises(BadInput, match="refused") as raised:
            one(layout._replace(database=url))
        assert "hunter2" not in str(raised.value)
        postgres.close(url)


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/x",
        "postgresql://me:hunter2%zz@127.0.0.1/x",
        "postgresql://me:a@hunter2@127.0.0.1/x",
        "postgresql://me:hunter2/a@127.0.0.1/x",
        "postgresql://me:hunter2@127.0.0.1/x?nonsense=1",
        "hunter2",
    ],
)
def test_a_bad_address_is_not_repeated(url):
    with pytest.raises(BadInput, match="not a PostgreSQL URL") as raised:
        postgres.shown(url)
    assert "hunter2" not in str(raised.value)


def test_a_layout_does_not_show_its_password(layout):
    assert PASSWORD not in f"{layout} {layout!r} {postgres.shown(layout.database)}"


def test_a_lock_keeps_others_out_until_it_is_left(layout):
    def is_free(name):
        with postgres.trying(layout, name) as is_held:
            return is_held

    def wait():
        with postgres.holding(layout, "a", 0.05, "It is taken"):
            pass

    with postgres.holding(layout, "a"):
        assert in_another_thread(lambda: (is_free("a"), is_free("b"))) == (False, True)
        with pytest.raises(Unavailable, match="It is taken"):
            in_another_thread(wait)
        assert one(layout, "SHOW lock_timeout") == "0"
    assert query(layout.database, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'") == []


def test_who_has_lost_a_lock_cannot_go_on(layout, postgres_server):
    with postgres.holding(layout, "a"):
        postgres_server.restart()
        for _ in range(2):
            with pytest.raises(Unavailable):
                one(layout)
    assert one(layout) == 1


@given(strategies.text("a0\0\ud800\uffff\\é"))
def test_any_text_can_be_kept(text):
    assert b"\0" not in postgres.escaped(text).encode()
    assert postgres.unescaped(postgres.escaped(text)) == text
