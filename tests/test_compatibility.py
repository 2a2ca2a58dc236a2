"""The two promises of a release: what was stored still opens, and what was called still works.

tests/data/store-format-1.tar.gz was written by format 1 and is never made again. interface.json
only grows: after adding a command, a flag, a field or a name, run this file with PIN=1.
"""

import inspect
import json
import os
import tarfile
from importlib import import_module
from pathlib import Path

import pytest
import typer

from entries import commit
from fake_servers import completion
from hosting import hermes_entries
from refl import Store
from refl.cli.app import app
from refl.sync import connection
from support import git, said, write_skill

DATA = Path(__file__).parent / "data"
PINNED = DATA / "interface.json"
PYTHON = {
    "refl": ["Store", "Agent", "ReflError", "BadInput", "Blocked", "Conflict", "Failed"],
    "refl.hosts.anthropic": ["MemoryTool", "AsyncMemoryTool"],
    "refl.hosts.openai_agents": ["Session"],
}


def holds(old, new):
    """Whether `new` has all that `old` has."""
    if isinstance(old, dict):
        return all(key in new and holds(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds, old, new))
    return old == new


def test_a_store_of_format_1_opens_whole(tmp_path, home, monkeypatch, refl):
    with tarfile.open(DATA / "store-format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "store"
    git(root, "init")
    store = Store.open(root)
    commit(store)
    monkeypatch.chdir(root)
    for line, expected in json.loads((tmp_path / "expected.json").read_text()).items():
        assert holds(expected, refl(*line.split(), "--json").json), line
    assert store.verify(allowed_signers=tmp_path / "allowed_signers").ok

    (tmp_path / "hermes").rename(home / ".hermes")
    for record in tmp_path.glob("hermes-*.json"):
        record.write_text(record.read_text().replace("$HOME", str(home)))
        connection.save(root, connection._load(record))
    assert store.sync().hosts == ["hermes"] and len(store.pending()) == 2
    assert not store.approve_each(None).failed
    store.rollback(store.log(path=store.recall("staging port")[0].path)[0].id)
    assert "The staging API is on port 7010." in hermes_entries() and store.verify().ok


def commands(path, command):
    for name in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from commands(f"{path} {name}", command.get_command(None, name))
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield path
    yield from (
        f"{path} argument {n}, of {each.nargs} words" for n, each in enumerate(arguments, 1)
    )
    options = (each for each in command.params if each not in arguments)
    yield from (f"{path} {flag}" for each in options for flag in each.opts)
    yield f"{path} requires {[each.name for each in command.params if each.required]}"


def python_names():
    for module, names in PYTHON.items():
        for name in names:
            found = getattr(import_module(module), name)
            yield f"{module}.{name}"
            for member, value in inspect.getmembers(found):
                is_method = callable(value) and str(getattr(value, "__module__", "")).startswith(
                    "refl"
                )
                is_own = is_method or isinstance(value, property)
                if is_own and (member == "__init__" or not member.startswith("_")):
                    yield from signature(f"{module}.{name}.{member}", value)


def signature(name, function):
    yield name
    parameters = list(inspect.signature(function).parameters.values()) if callable(function) else []
    for place, each in enumerate(parameters):
        position = f" at {place}" * (each.kind <= each.VAR_POSITIONAL)
        yield f"{name}({each.name}{position})"
    needed = (p for p in parameters if p.default is p.empty and not str(p).startswith("*"))
    yield f"{name} requires {[each.name for each in needed]}"


def fields(path, value):
    for key, each in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from fields(f"{path}.{key}", each)
    for each in value if isinstance(value, list) else ():
        yield from fields(f"{path}[]", each)


@pytest.fixture
def json_fields(store, refl, tmp_path, endpoint):
    found = set()

    def run(*args, code=0):
        result = refl(args[0], "--json", *args[1:], code=code, env={"REFL_MODEL": ""}).json
        found.update(fields(f"refl {args[0]} --json ", result))
        return result

    (tmp_path / "s.json").write_text(json.dumps(said("Never deploy to us-east-1.")))
    files = {
        "checks.yaml": "- run: true",
        "requirements.txt": "acme-grid",
        "a.sh": "curl https://a.invalid",
    }
    memory = run("learn", tmp_path / "s.json")["staged"][0]["id"]
    skill = run("propose", write_skill(tmp_path / "ship-docs", files=files))["staged"][0]["id"]
    run("eval", skill, "--no-sandbox")
    run("remember", "Never deploy to us-east-1.")
    run("reject", run("remember", "Use pnpm.")["staged"][0]["id"])
    for line in ("init", "pending", f"diff {memory}", "approve --all", "log", f"show {skill}"):
        run(*line.split())
    for line in ("recall deploy --episodes --explain", "context", "status", "sessions", "verify"):
        run(*line.split())
    for line in ("blame ship-docs", "connect codex", "sync", "import hermes", "curate", "config"):
        run(*line.split())
    run("bisect", "--", "! grep -rq us-east-1 memories")
    run(
        "solve",
        "Say hi.",
        "--check",
        "true",
        "--no-sandbox",
        "--model",
        endpoint(completion("print(1)"))[0],
    )
    run("scan", code=4)
    run("rollback", "--id", skill)
    run("purge", memory, "--yes")
    return found


def test_the_public_interface_only_grows(json_fields):
    now = {*commands("refl", typer.main.get_command(app)), *python_names(), *json_fields}
    pinned = set(json.loads(PINNED.read_text()))
    assert not pinned - now, "a program written against a release would break"
    if os.environ.get("PIN"):
        PINNED.write_text(json.dumps(sorted(now), indent=0) + "\n")
    else:
        assert not now - pinned, "pin these with PIN=1"
