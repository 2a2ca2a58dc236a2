"""A real PostgreSQL server, on loopback, in a temporary folder."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from refl.store import postgres

PASSWORD = "not-to-be-shown"
_BESIDE_THE_VENV = Path(__file__).parents[2] / ".venv/postgres/bin"
_INITDB = shutil.which("initdb") or shutil.which("initdb", path=_BESIDE_THE_VENV)


def why_missing():
    if not _INITDB:
        return "PostgreSQL's programs are neither on PATH nor in .venv/postgres/bin"
    return None if find_spec("psycopg") else "the extra `serve` is not installed"


class Server:
    """Without `durable` it does not wait for the disk. It still survives being killed."""

    def __init__(self, *, durable=False):
        self._durable, self._numbers = durable, count()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses root

    def __enter__(self):
        # Not in pytest's folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="refl-postgres-", dir="/tmp"))
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (self._folder / "password").write_text(PASSWORD)
        # A collation that is not by bytes, as most real databases have.
        locale = ["--no-locale", "--locale-provider=icu", "--icu-locale=en-US", "-E", "UTF8"]
        login = ["-U", "refl", "-A", "password", "--pwfile=password"]
        with self._started("initdb", "--no-sync", *login, *locale) as initdb:
            output = initdb.stdout.read()
        assert initdb.returncode == 0, output
        with (self._folder / "data/postgresql.conf").open("a") as conf:
            conf.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\nmax_connections = 200\n"
                f"fsync = {'on' if self._durable else 'off'}\n"
            )
        self.start()
        return self

    def __exit__(self, *_):
        if self.is_running:
            self.stop("immediate")
        shutil.rmtree(self._folder)

    @property
    def is_running(self):
        return self._process.poll() is None

    def start(self):
        """As a child, and not through pg_ctl, so that what stops a test run stops it too."""
        with (self._folder / "log").open("a") as log:
            self._process = self._started("postgres", stdout=log)
        status = self._folder / "data/postmaster.pid"
        while not (status.exists() and "ready" in status.read_text().split()):
            assert self.is_running, (self._folder / "log").read_text()
            time.sleep(0.02)

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
        self._process.send_signal({"fast": signal.SIGINT, "immediate": signal.SIGQUIT}[mode])
        self._process.wait()

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    @contextmanager
    def down(self, mode="fast"):
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def url(self, name):
        return f"postgresql://refl:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self):
        """The URL of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        query(self.url("postgres"), f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            postgres.close(self.url(name))
            if not self.is_running:
                self.start()
            query(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def _started(self, program, *args, stdout=subprocess.PIPE):
        return subprocess.Popen(
            [Path(_INITDB).resolve().with_name(program), "-D", self._folder / "data", *args],
            cwd=self._folder,
            user=self._user,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.STDOUT,
            text=True,
        )


def query(url, statement, *values):
    import psycopg

    with psycopg.connect(url, autocommit=True, options="-c search_path=refl,public") as db:
        cursor = db.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def everything_in(url):
    """Every value of every table, to look for what should be gone."""
    listing = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('refl', 'public')"
    tables = [f'{schema}."{name}"' for schema, name in query(url, listing)]
    return repr([query(url, f"SELECT * FROM {table}") for table in tables])
