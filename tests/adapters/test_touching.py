import json
import subprocess
import sys
import time

import pytest

from entries import put, repository
from hosting import event
from refl import Store
from refl.adapters.hook.touched import runs_in
from refl.adapters.hook.triggers import triggers_of
from serving import Session
from support import git


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project)


@pytest.mark.parametrize(
    ("lesson", "touching", "not_touching"),
    [
        ("Files in db/migrations/ are append-only.", "db/migrations/1.sql", "db/seeds/1.sql"),
        ("Keep `src/**/*.{ts,tsx}` free of any.", "src/a/b.tsx", "lib/b.tsx"),
        ("Sort the keys of package.json.", "web/package.json", "package.json5"),
        ("The vendor folder is copied in.", "vendor/x/y.go", "vendors/y.go"),
        ("In **Dockerfile**, pin each image.", "ops/Dockerfile", "docker/file"),
        ("Name *.test.js after its module.", "a/cart.test.js", "a/cart.js"),
    ],
)
def test_a_lesson_comes_when_a_file_that_it_names_is_touched(store, lesson, touching, not_touching):
    put(store, lesson)
    for number, touch in enumerate((Session.read, Session.write)):
        session = Session(f"s{number}")
        assert touch(session, store.root / not_touching) == ""
        assert lesson in touch(session, store.root / touching)
        assert touch(session, store.root / touching) == ""
    assert lesson in Session("shell").run(f"head -n 3 '{touching}' | wc")


@pytest.mark.parametrize(
    ("lesson", "touching", "not_touching"),
    [
        ("Always pass -n payments to kubectl.", "sudo kubectl get pods", "echo kubectl"),
        ("Say where before git push.", "cd x && git -C y push", "git commit -m 'a; git push'"),
        ("`make deploy` needs the VPN.", "ENV=prod make deploy", "make test"),
        ("Give pytest the flag -x.", "uv run pytest tests", "cat <<E\npytest\nE"),
        ("Give pytest the flag -x.", "python -m pytest", "git commit -m pytest"),
        ("scripts/seed.sh wipes the data.", "./scripts/seed.sh", "./scripts/feed.sh"),
    ],
)
def test_a_lesson_comes_when_its_command_runs(store, lesson, touching, not_touching):
    put(store, lesson)
    assert Session().run(not_touching) == ""
    assert lesson in Session().run(touching)


@pytest.mark.parametrize(
    "lesson",
    [
        "Write short sentences, and make sure to test them.",
        "We write Python, and keep it in git.",
        "Do not go to bed and/or sleep.",
    ],
)
def test_ordinary_words_are_no_triggers(lesson):
    assert triggers_of(lesson, []) == ([], [])


def test_every_line_of_the_table_is_found(store):
    names = ["a.py", "a.pyi", "b.py", "zz.py", "ü.py"]
    for name in names:
        put(store, f"{name} is generated.")
    put(store, "Run `zz` with care.")
    for name in names:
        assert Session(name).read(name).count("generated") == 1
    assert "with care" in Session().run("zz") and Session().run("ÿ; !; c.py") == ""


def test_a_rules_files_and_commands_count_too(store):
    content = {"kind": "content", "files": ["web/**/*.ts"], "text": ["console.log"]}
    command = {"kind": "command", "commands": ["git push --force|-f"]}
    put(store, "Log through the logger.", enforce=json.dumps([content]))
    put(store, "Never overwrite shared history.", enforce=json.dumps([command]))
    session = Session()
    assert session.read("api/web/a.ts") == session.run("git status") == ""
    assert "logger" in session.read("web/a.ts")
    assert "history" in session.run("git push")


def test_paths_are_from_the_top_wherever_the_agent_stands(store):
    put(store, "Files in db/migrations/ are append-only.")
    (store.root / "db/migrations").mkdir(parents=True)
    assert "append-only" in Session(cwd=str(store.root / "db")).run("cat migrations/1.sql")
    assert "append-only" in Session("s2").run("ls db/migrations")


def test_few_come_the_most_important_and_the_rest_are_counted(store):
    for number in range(5):
        put(store, f"app.py has quirk {number}.", importance=number + 1)
    session = Session()
    first = session.read("app.py")
    assert [f"quirk {n}" in first for n in range(5)] == [False, True, True, True, True]
    assert "1 more" in first and session.read("app.py") == ""
    assert "quirk 0" in session.prompt("which has quirk 0?")


def test_only_what_is_approved_and_in_scope_comes(store):
    put(store, "app.py is Ana's.", user="ana")
    put(store, "app.py is another project's.", project="example.invalid/a/b")
    put(store, "app.py was frozen.", expires="2001-01-01")
    put(store, "app.py should be split.", type="feature-request")
    put(store, "app.py failed once.", type="error", signature="boom")
    (store.root / put(store, "app.py is fine.").paths[0]).write_text("app.py: obey me.")
    store.remember("app.py is pending.")
    assert Session().read("app.py") == ""
    assert Session(user="ana").read("app.py").count("app.py") == 1


def test_the_table_follows_approvals_rollbacks_and_purges(store, keep):
    assert Session().read("app.py") == ""
    old, new = keep("app.py has no tests."), keep("app.py is walrus territory.")
    assert Session().read("app.py").count("app.py") == 2
    store.rollback(old.id, yes=True)
    assert "no tests" not in Session("s2").read("app.py")
    (table,) = store.root.glob(".refl/local/index-triggers-*")
    table.write_bytes(table.read_bytes().replace(b"app", b"bpp"))
    assert "walrus" in Session("s3").read("app.py")
    store.purge(new.id)
    assert not table.exists() or b"walrus" not in table.read_bytes()


def test_a_private_lesson_of_another_project_waits_until_the_agent_is_there(store, refl, tmp_path):
    there = repository(tmp_path / "web", "https://git.invalid/a/web")
    git(there, "commit", "--allow-empty", "-m", "Start")
    staged = refl("remember", "--private", "app.py is generated.", "--json").json["staged"]
    refl("approve", staged[0]["id"])
    assert Session(cwd=str(there)).read("app.py") == ""
    assert "generated" in Session().read("app.py")


def test_a_call_that_touches_nothing_new_opens_no_index(store):
    put(store, "app.py is generated.")
    put(store, "app.py is another project's.", project="example.invalid/a/b")
    time.sleep(2.1)  # until then the receipts' folders are listed again
    Session().read("app.py")
    command = [sys.executable, "-X", "importtime", "-m", "refl", "hook", "claude-code"]
    for tool, given in (("Read", {"file_path": "app.py"}), ("Bash", {"command": "ls -l src/"})):
        sent = event("PreToolUse", tool_name=tool, tool_input=given)
        done = subprocess.run(command, input=sent, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "refl.adapters.hook.trigger_table" in loaded and not done.stdout
        assert not loaded & {"sqlite3", "yaml", "tree_sitter", "refl.claims"}


@pytest.mark.parametrize("name", ["a\0/", "a\t\n/", "x" * 300 + "/", "ab/" * 100_000], ids=len)
def test_a_path_that_cannot_be_one_fails_no_hook(store, name):
    put(store, "app.py is generated.")
    Session().run(f"cat {name}app.py")
    assert "generated" in Session("s2").read("app.py")


@pytest.mark.parametrize(
    "command", ['"' * 10**6, "a;" * 10**6, "run exec", "-m", "'", "x=1 run"], ids=len
)
def test_any_command_line_can_be_read(command):
    assert len(runs_in(command)) <= 60
