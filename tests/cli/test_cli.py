import json
import subprocess
import sys
from pathlib import Path

import pytest

from refl import __version__
from refl.cli.app import COMMANDS
from refl.cli.printing.output import wrapped
from support import SHIP_DOCS, said, snapshot

ROOT = Path(__file__).parents[2]
SLOW_LIBRARIES = {
    "git",
    "rich",
    "detect_secrets",
    "filelock",
    "jsonschema",
    "mcp",
    "numpy",
    "requests",
}
CHANGE_FIELDS = {
    "id",
    "kind",
    "summary",
    "paths",
    "sha256",
    "author",
    "evaluator",
    "evidence",
    "stale",
}


def one_line(result, *words):
    assert result.out == ""
    assert len(result.err.splitlines()) == 1
    for word in words:
        assert word in result.err


def test_the_main_job_in_json(store, refl, tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps(said("Never force-push to main.")))
    (change,) = refl("learn", tmp_path / "chat.json", "--json").json["staged"]
    assert change.keys() >= CHANGE_FIELDS | {"text"}
    assert refl("pending", "--json").json == [change]
    assert "+Never force-push" in refl("diff", change["id"][:5], "--json").json["diff"]
    refl("approve", change["id"])
    (hit,) = refl("recall", "force-push", "--json").json
    assert hit.keys() == {"id", "text", "tier", "score", "reviewed", "path"}
    refl("rollback", "--id", hit["id"])
    undo, first = refl("log", "--json").json
    assert (undo["reverts"], first["reverts"]) == (change["id"], None)
    assert first.keys() >= CHANGE_FIELDS | {"reviewer", "commit"}
    assert refl("show", change["id"], "--json").json["commit"] == first["commit"]
    assert refl("verify", "--json").json["ok"]
    assert refl("status", "--json").json["approved"] == 2


def test_the_demo(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    output = subprocess.check_output(["sh", ROOT / "examples/demo.sh"], text=True)
    before, after = output.split("$ refl recall pnpm\n")[1:]
    assert "We use pnpm, not npm." in before.splitlines()[0]
    assert after.startswith("Nothing found.")
    assert "npm install dayjs\nrefl stopped this call." in before
    assert "pnpm add dayjs\nrefl lets it run." in before
    assert "npm install dayjs\nrefl lets it run." in after


def test_how_the_store_is_found(store, refl, tmp_path, home, monkeypatch):
    def found(*args, **env):
        return Path(refl(*args, "--json", env=env).json["store"])

    other = found("init", tmp_path / "other")
    monkeypatch.chdir(store.root / "skills")
    assert found("status") == store.root
    assert found("status", REFL_STORE=str(other)) == other
    assert found("--store", store.root, "status", REFL_STORE=str(other)) == store.root
    assert found("status", "--store", other) == other
    monkeypatch.chdir(tmp_path)
    assert found("status") == home / ".local/share/refl/store"
    for command in ("status", "doctor"):
        one_line(refl(command, "--store", "nowhere", code=2), "refl init nowhere")


@pytest.mark.parametrize("command", ["approve", "diff", "reject", "edit", "refresh", "forget"])
def test_no_such_id(store, refl, command):
    one_line(refl(command, "abc123", code=2), "abc123", "`refl ")


def test_an_ambiguous_prefix_lists_its_candidates(store, refl):
    ids = [store.remember(f"Fact {number}.").staged[0].id for number in range(17)]
    prefix = max((id[0] for id in ids), key=[id[0] for id in ids].count)
    one_line(refl("approve", prefix, code=2), "ambiguous", min(i for i in ids if i[0] == prefix))
    one_line(refl("approve", "", code=2))


def test_a_file_that_is_no_transcript(store, refl):
    one_line(refl("learn", "refl.yaml", code=2), "not a transcript", "Claude Code")


@pytest.mark.parametrize("lacking", ["git", "identity"])
def test_without_git_or_an_identity_nothing_is_lost(store, refl, tmp_path, lacking):
    env, hint = {
        "git": ({"PATH": str(tmp_path)}, "Install git"),
        "identity": ({"GIT_CONFIG_GLOBAL": "/dev/null"}, "git config --global user.name"),
    }[lacking]
    (change,) = store.remember("Use pnpm.").staged
    before = snapshot(store)
    one_line(refl("approve", change.id, env=env, code=2), hint)
    one_line(refl("init", tmp_path / "new", env=env, code=2), hint)
    assert snapshot(store) == before
    assert not (tmp_path / "new").exists()
    assert len(refl("remember", "Use tabs.", "--json", env=env).json["staged"]) == 1


@pytest.mark.parametrize("damage", [b"", b'{"format": 1, "id"', b"[]", b'{"format": 1}', b"\xff"])
def test_a_damaged_inbox_file(store, refl, damage):
    bad, good = (store.remember(text).staged[0] for text in ("Use npm.", "Use pnpm."))
    (store.root / f".refl/local/inbox/{bad.id}.json").write_bytes(damage)
    listing = refl("pending", "--json")
    assert [change["id"] for change in listing.json] == [good.id]
    assert f"refl reject {bad.id}" in listing.err
    one_line(refl("approve", bad.id, code=2), "damaged")
    store.reject(bad.id)
    assert (store.root / f".refl/local/rejected/{bad.id}.json").read_bytes() == damage


@pytest.mark.parametrize("command", [["pending"], ["init"], ["remember", "Use pnpm."]])
def test_a_store_of_a_newer_format(store, refl, command):
    (store.root / "refl.yaml").write_text("format: 2\nnew_setting: true\n")
    before = snapshot(store)
    one_line(refl(*command, code=2), "format 2", "Upgrade")
    assert snapshot(store) == before


def test_review_needs_a_terminal(store, refl):
    one_line(refl("review", code=2), "refl pending")


def test_settings(store, refl, home):
    refl("config", "large_removal_percent", "75")
    refl("config", "author", "bot: one")
    assert refl("config", "large_removal_percent").out == "75\n"
    assert (store.root / "refl.yaml").read_text().startswith("# Shared settings")
    assert "bot" in (home / ".config/refl/config.yaml").read_text()
    assert store.remember("Use pnpm.").staged[0].author == "bot: one"
    assert refl("config", "author", "--unset", "--json").json == {"author": None}
    assert snapshot(store)[2] == ""
    one_line(refl("config", "editr", "vi", code=2), "Did you mean `editor`")
    one_line(refl("config", "large_removal_percent", "lots", code=2), "1 to 100")


def test_a_cloned_store_cannot_name_a_command(store, refl):
    (store.root / "refl.yaml").write_text("format: 1\neditor: ./run-me\n")
    one_line(refl("pending", code=2), "personal setting")


def test_a_refused_edit_is_kept(store, propose, refl, tmp_path):
    change = propose()
    error = refl("edit", change.id, env={"EDITOR": "sh -c 'echo oops > \"$0\"'"}, code=2).err
    assert Path(error.split("kept in ")[1].rstrip(".\n")).read_text() == "oops\n"
    editor = {"EDITOR": "sh -c 'echo more >> \"$0\"'"}
    store.approve(refl("edit", change.id, "--json", env=editor).json["staged"][0]["id"])
    assert (store.root / "skills/ship-docs/SKILL.md").read_text() == SHIP_DOCS + "more\n"


def test_text_cannot_drive_the_terminal(store, refl):
    refl("remember", "-", "--author", "a\x1b[2J", stdin="Use \x1b[2J pnpm \u202e.")
    outputs = [refl("pending").out, refl("approve", "--all", "--reason", "x").out, refl("log").out]
    for output in [*outputs, refl("recall", "pnpm").out, refl("blame", store.log()[0].id).out]:
        assert "\x1b" not in output
        assert r"\x1b[2J pnpm \u202e" in output


def test_the_queue_says_whose_each_memory_is(store, refl):
    store.remember("Likes tea.", user="Ana B")
    store.remember("Use pnpm.")
    listed = refl("pending").out
    assert "  [for Ana B] Likes tea." in listed and "  Use pnpm." in listed


def test_version_and_completion(store, refl):
    def complete(words):
        env = {"_REFL_COMPLETE": "complete_bash", "COMP_WORDS": words}
        return refl(env=env | {"COMP_CWORD": str(words.count(" "))}).out.split()

    assert refl("--version").out == f"refl {__version__}\n"
    (change,) = store.remember("Use pnpm.").staged
    assert complete("refl rol") == ["rollback"]
    assert complete("refl approve ") == [change.id]
    assert "pending" in refl("pendin", code=2).err


def loaded_by(refl, *args, **env):
    report = refl(*args, env=env | {"PYTHONPROFILEIMPORTTIME": "1"}).err
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_pending_loads_no_slow_library(store, refl):
    store.remember("Use pnpm.")
    loaded = loaded_by(refl, "pending")
    assert "typer" in loaded
    assert not loaded & SLOW_LIBRARIES


def test_completing_a_command_loads_no_slow_library(refl):
    loaded = loaded_by(refl, _REFL_COMPLETE="complete_bash", COMP_WORDS="refl ", COMP_CWORD="1")
    assert "refl.cli.shared.offer" in loaded
    assert not loaded & SLOW_LIBRARIES


def test_each_module_is_a_command():
    modules = {file.stem.strip("_") for file in (ROOT / "src/refl/cli").glob("[!_]*.py")}
    assert modules - {"app"} == {name for names in COMMANDS.values() for name in names}


def test_the_command_reference_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "docs/generate_commands.py"])
    assert generated == (ROOT / "docs/commands.md").read_bytes(), "run `make docs`"


def test_a_terminal_gets_whole_words_and_whole_commands():
    text = "  ! " + "word " * 8 + "Run `refl rollback --id 3fa9` now."
    assert wrapped(text, 50).split("\n") == [text[:47], "  `refl rollback --id 3fa9` now."]


def test_help_has_examples_and_no_types_for_flags(refl):
    out = refl("approve", "--help").out
    assert "Example: refl approve" in out and "<bool>" not in out and "......" not in out
