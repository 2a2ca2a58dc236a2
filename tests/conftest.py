import json
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from fake_reader import Reader
from fake_servers import serving
from postgres import Server, why_missing
from refl import Store
from support import SHIP_DOCS, git, write_skill

OF_AGENTS = [
    "CLAUDE",
    "CLAWD",
    "CODEX_",
    "COPILOT_",
    "CURSOR",
    "GEMINI_",
    "HERMES_",
    "OPENCLAW_",
    "OPENCODE",
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A temporary home with a git identity, and nothing inherited from the real one."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "REFL_", "XDG_", *OF_AGENTS)):
            monkeypatch.delenv(name)
    for name in ("EDITOR", "VISUAL", "EMAIL", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("REFL_LOCAL_SERVERS", "")  # or an offer would look for the developer's own
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture(scope="session")
def postgres_server():
    if problem := why_missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)
    with Server() as server:
        yield server


@pytest.fixture
def database(postgres_server):
    """The URL of an empty database."""
    with postgres_server.database() as url:
        yield url


@pytest.fixture
def on_postgres(database, monkeypatch):
    """Makes `store`, and every command that the test runs, use that database."""
    monkeypatch.setenv("REFL_DATABASE", database)
    return database


@pytest.fixture(params=["embedded", "postgres"])
def backend(request):
    """Runs a test on each back end."""
    if request.param == "postgres":
        request.getfixturevalue("on_postgres")
    return request.param


@pytest.fixture
def store(tmp_path, monkeypatch, request):
    for choice in {"backend", "on_postgres"}.intersection(request.fixturenames):
        request.getfixturevalue(choice)  # first, wherever the test names it
    store = Store.init(tmp_path / "store")
    monkeypatch.chdir(store.root)
    return store


@pytest.fixture
def project(tmp_path):
    """Someone's repository, before refl."""
    root = tmp_path / "project"
    root.mkdir()
    git(root, "init")
    (root / "app.py").write_text("print(1)\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


@pytest.fixture
def propose(store, tmp_path):
    """Stage ship-docs with this SKILL.md and these other files."""

    def propose(text=SHIP_DOCS, files=None, **options):
        folder = write_skill(tmp_path / "drafts/ship-docs", text, files)
        (change,) = store.propose(folder, **options).staged
        return change

    return propose


@pytest.fixture
def land(store, propose):
    return lambda *args, **options: store.approve(propose(*args, **options).id)[0]


@pytest.fixture
def keep(store):
    """Approve a memory."""
    return lambda text, **options: store.approve(store.remember(text, **options).staged[0].id)[0]


@pytest.fixture
def ship_docs(store, land):
    """The path of the approved skill's SKILL.md."""
    land()
    return store.root / "skills/ship-docs/SKILL.md"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def refl():
    """Run the real command, with no terminal."""

    def refl(*args, code=0, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "refl", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    return refl


@pytest.fixture
def endpoint():
    """Gives these replies in turn, and then the last one again."""
    with ExitStack() as stack:

        def endpoint(*replies):
            script = list(replies)
            answer = lambda _: script.pop(0) if len(script) > 1 else script[0]  # noqa: E731
            address, requests = stack.enter_context(serving(answer))
            return f"{address}/v1#m", requests

        yield endpoint


@pytest.fixture
def model(store):
    """A capable model that reads for the store."""
    store.configure("model_reads", "windows")
    reader = Reader(store)
    with serving(reader.answer) as (address, _):
        reader.name = f"{address}/v1#m"
        yield reader


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr("refl.models.chain.sleep", waits.append)
    return waits
