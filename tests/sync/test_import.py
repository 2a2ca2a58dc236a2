import json

from entries import repository
from hosting import claude_transcript, queue_in_hermes, write_hermes
from refl import Store
from support import SHIP_DOCS, texts, write_skill

LEARNINGS = """\
# Learnings

## [LRN-YYYYMMDD-XXX] category

## [LRN-20260301-001] correction

**Priority**: high
**Status**: pending

### Summary
This repo uses pnpm.

### Details
-

### Suggested Action
Look at the lock file first.

### Metadata
- Source: demo
---

## [LRN-20260301-002] knowledge_gap
**Status**: wont_fix

### Summary
Nobody wanted this.
"""
ERRORS = """\
## [ERR-20260301-A7B] render

### Summary
Rendering failed

### Error
```
sh: 1: dot: not found
```

### Suggested Fix
Install Graphviz.
"""


def approve_all(store):
    result = store.approve_each(None)
    assert not result.failed


def test_hermess_skills_and_memories(store, home, refl):
    root = home / ".hermes/skills"
    for place in ("docs/ship-docs", ".archive/old", "bundled", "from-hub"):
        write_skill(root / place)
    write_skill(root / "broken", "todo")
    (root / ".bundled_manifest").write_text("bundled\n")
    (root / ".hub").mkdir()
    (root / ".hub/lock.json").write_text('{"installed": {"x": {"install_path": "from-hub"}}}')
    write_hermes("The DB is Postgres 16.", "Costs are in § 4.\nSee the contract.")
    write_hermes("Ana likes tabs.", name="USER.md")
    result = refl("import", "hermes", "--user", "ana", "--json").json
    assert [each["summary"] for each in result["staged"]] == [
        *("Add skill docs/ship-docs", "The DB is Postgres 16."),
        *("Costs are in § 4. See the contract.", "Ana likes tabs."),
    ]
    assert [each["refused"] for each in result["skipped"]] == [False, True]
    assert result["staged"][-1]["paths"][0].startswith("memories/users/ana/")
    store.reject(result["staged"][0]["id"])
    assert not store.import_host("hermes", user="ana").staged and not store.log()


def test_hermess_queue_follows_its_files(store, home):
    write_skill(home / ".hermes/skills/docs/ship-docs")
    write_hermes("The API is on port 7010.", "Old news.")
    store.import_host("hermes")
    approve_all(store)
    patch = {"name": "ship-docs", "old_string": "Run  `make docs`", "new_string": "Run `make html`"}
    queue_in_hermes("skills", action="patch", **patch)
    queue_in_hermes(
        "skills", action="write_file", name="ship-docs", file_path="a.md", file_content="A"
    )
    queue_in_hermes("skills", action="create", name="new", category="ops", content=SHIP_DOCS)
    steps = [
        {"action": "replace", "old_text": "7010", "content": "The API is on port 7444."},
        {"action": "remove", "old_text": "Old"},
    ]
    queue_in_hermes("memory", action="batch", target="memory", operations=steps)
    assert len(store.import_host("hermes").staged) == 5
    approve_all(store)
    assert "make html" in store.read_skill("ship-docs") and store.read_skill("ship-docs", "a.md")
    assert texts(store.recall("API port news")) == ["The API is on port 7444."]
    assert (store.root / "skills/ops/new/SKILL.md").exists()


def test_a_queued_patch_of_a_skill_that_is_imported_with_it(store, home):
    write_skill(home / ".hermes/skills/ship-docs")
    queue_in_hermes(
        "skills", action="patch", name="ship-docs", old_string="stale", new_string="old"
    )
    store.import_host("hermes")
    approve_all(store)
    assert "can be old" in store.read_skill("ship-docs")


def test_bad_records_are_refused_one_by_one(store, home):
    write_skill(home / ".hermes/skills/ship-docs")
    queue_in_hermes("skills", action="create", name="../../x", content=SHIP_DOCS)
    escape = {"file_path": "../../refl.yaml", "file_content": "x"}
    queue_in_hermes("skills", action="write_file", name="ship-docs", **escape)
    queue_in_hermes("skills", action="patch", name="ship-docs", old_string="nowhere", new_string="")
    queue_in_hermes("memory", action="add", content=None)
    queue_in_hermes("memory", action="add", content="x").write_text("{")
    queue_in_hermes("memory", action="add", target="memory", content="Use pnpm.")
    result = store.import_host("hermes")
    assert len(result.staged) == 2 and [each.refused for each in result.skipped] == [True] * 5


def test_openclaws_learnings(store, home):
    folder = home / "ws/.learnings"
    folder.mkdir(parents=True)
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text("{agents: {defaults: {workspace: '~/ws'}},}")
    (folder / "LEARNINGS.md").write_bytes(LEARNINGS.replace("\n", "\r\n").encode("utf-16"))
    (folder / "ERRORS.md").write_text(ERRORS)
    learning, error = (each.entry for each in store.import_host("openclaw").staged)
    assert (learning.text, learning.importance) == (
        "This repo uses pnpm.\nLook at the lock file first.",
        4,
    )
    assert error.signature and error.playbook["do"] == "Install Graphviz."


def test_claude_codes_skills_and_auto_memory(store, home, tmp_path):
    app = repository(tmp_path / "app", "https://git.invalid/a/app")
    sessions = home / ".claude/projects/-x-app"
    claude_transcript(sessions / "s1.jsonl", "hello", cwd=app)
    (sessions / "memory").mkdir()
    (sessions / "memory/MEMORY.md").write_text(
        "# Index\n- [Pnpm](pnpm.md) - tools\n- Lint first.\n"
    )
    (sessions / "memory/pnpm.md").write_text("---\ntype: feedback\n---\nUse pnpm.\n")
    (home / ".claude/skills").mkdir()
    (home / ".claude/skills/ship-docs").symlink_to(write_skill(tmp_path / "elsewhere"))
    skill, *notes = store.import_host("claude-code").staged
    assert skill.paths == ["skills/ship-docs/SKILL.md"] and texts(notes) == [
        "Lint first.",
        "Use pnpm.",
    ]
    assert {each.entry.project for each in notes} == {"git.invalid/a/app"}


def test_a_projects_store_leaves_other_projects_memory(project, home):
    folder = home / ".claude/projects/-other/memory"
    folder.mkdir(parents=True)
    (folder / "a.md").write_text("Use pnpm.")
    store = Store.init(project)
    assert "--all-projects" in store.import_host("claude-code").skipped[0].reason
    assert store.import_host("claude-code", all_projects=True).staged


def test_codexs_skills_and_an_empty_host(store, home, refl):
    assert "looked in" in json.dumps(refl("import", "codex", "--json").json["skipped"])
    write_skill(home / ".agents/skills/ship-docs")
    write_skill(store.root / ".agents/skills/local")
    assert len(store.import_host("codex").staged) == 2


def test_connecting_after_an_import_brings_the_host_up_to_date(store, home):
    copy = write_skill(home / ".hermes/skills/ship-docs") / "SKILL.md"
    patch = {"name": "ship-docs", "old_string": "stale", "new_string": "old"}
    record = queue_in_hermes("skills", action="patch", **patch)
    store.import_host("hermes")
    approve_all(store)
    assert not store.connect("hermes").staged
    assert "can be old" in copy.read_text() and not record.exists()
