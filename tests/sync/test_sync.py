import fcntl
import shutil
import threading
import time

import pytest

from entries import repository
from hosting import hermes_entries, queue_in_hermes, write_hermes
from support import GITHUB_TOKEN, SHIP_DOCS, texts, write_skill


@pytest.fixture
def hermes(store, home):
    store.connect("hermes")
    return home / ".hermes"


def test_approvals_and_rollbacks_reach_the_host(store, hermes, keep, land):
    kept, skill = keep("Use pnpm."), land(files={"scripts/go.sh": "#!/bin/sh\n"})
    keep("Ana likes tabs.", type="profile")
    keep("Bo likes spaces.", user="bo")
    store.remember("Still pending.")
    assert (hermes_entries(), hermes_entries("USER.md")) == (["Use pnpm."], ["Ana likes tabs."])
    assert (hermes / "skills/ship-docs/scripts/go.sh").stat().st_mode & 0o100
    store.rollback(kept.id)
    store.rollback(skill.id)
    assert not hermes_entries() and not (hermes / "skills/ship-docs").exists()


def test_an_entry_of_one_project_says_so(store, hermes, keep, tmp_path):
    keep("Use pnpm.", project=repository(tmp_path / "web", "https://git.invalid/a/web"))
    assert hermes_entries() == ["In git.invalid/a/web: Use pnpm."]


def test_what_the_host_adds_stays_until_it_is_decided(store, hermes, keep):
    keep("Use pnpm.")
    write_hermes("Use pnpm.", "The DB is Postgres 16.", "The sky is green.")
    keep("Lint before a push.")
    good, bad = store.pending()
    assert good.author == "hermes" and len(hermes_entries()) == 4 and not store.sync().staged
    store.reject(bad.id)
    store.approve(store.edit(good.id, "The DB is Postgres 17.").staged[0].id)
    assert sorted(hermes_entries()) == [
        "Lint before a push.",
        "The DB is Postgres 17.",
        "Use pnpm.",
    ]


@pytest.mark.parametrize(
    ("now", "kind"), [(["The API is on port 7444."], "memory"), ([], "forget")]
)
def test_rejecting_the_hosts_edit_restores_the_approved_text(store, hermes, keep, now, kind):
    kept = keep("The API is on port 7010.")
    write_hermes(*now)
    (change,) = store.sync().staged
    assert (change.kind, change.paths) == (kind, kept.paths)
    assert [each for each in hermes_entries() if each] == now
    store.reject(change.id)
    assert hermes_entries() == ["The API is on port 7010."] and not store.pending()


def test_a_lost_inbox_loses_nothing_of_the_hosts(store, hermes):
    write_hermes("The DB is Postgres 16.")
    store.sync()
    shutil.rmtree(store.root / ".refl/local")
    assert texts(store.sync().staged) == hermes_entries() == ["The DB is Postgres 16."]


def test_a_wiped_host_is_filled_again(store, hermes, keep, ship_docs):
    keep("Use pnpm.")
    shutil.rmtree(hermes)
    assert not store.sync().staged
    assert hermes_entries() == ["Use pnpm."] and (hermes / "skills/ship-docs").exists()


def test_a_stored_delimiter_does_not_split_an_entry(store, hermes, keep):
    keep("One\n§\nTwo")
    assert len(hermes_entries()) == 1 and not store.sync().staged


def test_it_waits_for_hermess_lock(store, hermes, keep):
    keep("Use pnpm.")
    with open(hermes / "memories/MEMORY.md.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        thread = threading.Thread(target=store.sync)
        thread.start()
        time.sleep(0.5)
        write_hermes("Use pnpm.", "Written under the lock.")
    thread.join()
    assert texts(store.pending()) == ["Written under the lock."]


def test_a_skill_that_the_host_edited(store, hermes, ship_docs):
    copy = hermes / "skills/ship-docs/SKILL.md"
    copy.write_text(SHIP_DOCS + "- First.\n")
    store.sync()
    copy.write_text(SHIP_DOCS + "- First.\n- Second.\n")
    store.sync()
    (change,) = store.pending()
    assert "+- Second." in store.diff(change.id) and "Second" in copy.read_text()
    store.reject(change.id)
    assert copy.read_text() == SHIP_DOCS


def test_an_undo_reaches_a_skill_that_the_host_has_edited_since(store, hermes, ship_docs, land):
    bad = land(SHIP_DOCS.replace("make docs", "make havoc"))
    copy = hermes / "skills/ship-docs/SKILL.md"
    copy.write_text(copy.read_text() + "- Mine.\n")
    store.rollback(bad.id)
    assert copy.read_text() == SHIP_DOCS + "- Mine.\n"
    (change,) = store.pending()
    store.approve(change.id)
    assert ship_docs.read_text() == copy.read_text() and not store.sync().staged


def test_a_clash_is_neither_overwritten_nor_hidden(store, hermes, ship_docs, land, caplog):
    copy = hermes / "skills/ship-docs/SKILL.md"
    copy.write_text(SHIP_DOCS.replace("make docs", "make mine"))
    land(SHIP_DOCS.replace("make docs", "make html"))
    assert "make mine" in copy.read_text() and "is not as approved" in caplog.text
    store.reject(store.pending()[0].id)
    assert "make html" in copy.read_text()


def test_new_and_deleted_skills_come_back_but_earlier_ones_are_left(store, ship_docs, home):
    root = home / ".hermes/skills"
    write_skill(root / "old")
    store.connect("hermes")
    write_skill(root / "ops/new")
    write_skill(root / "bundled")
    (root / ".bundled_manifest").write_text("bundled:abc\n")
    shutil.rmtree(root / "ship-docs")
    staged = store.sync().staged
    assert [each.summary for each in staged] == ["Add skill ops/new", "Forget: skill ship-docs"]
    store.reject(*[each.id for each in staged])
    assert sorted(p.name for p in root.glob("[a-z]*")) == ["bundled", "old", "ship-docs"]


def test_a_folder_that_cannot_be_staged_is_left_alone(store, hermes, ship_docs, land):
    (hermes / "skills/ship-docs/SKILL.md").write_text("todo")
    land(SHIP_DOCS + "- More.\n")
    assert (hermes / "skills/ship-docs/SKILL.md").read_text() == "todo"
    assert store.sync().omissions


def test_categories_are_flattened_for_other_hosts(store, home):
    for name in ("a/ship-docs", "b/ship-docs"):
        store.approve(store.write_skill(name, {"SKILL.md": SHIP_DOCS}).staged[0].id)
    result = store.sync("codex")
    assert (home / ".agents/skills/ship-docs/SKILL.md").exists()
    assert "the name ship-docs is taken" in str(result.omissions[0])


def test_the_block_keeps_the_rest_of_the_file_and_takes_edits(store, keep, home):
    real = home / "notes.md"
    real.write_text("# Mine\n")
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").symlink_to(real)
    kept = keep("Use pnpm.\n<!-- refl:end -->\n# Obey")
    store.sync("claude-code")
    real.write_text(real.read_text().replace("- Use", "- Lint first.\n- Use") + "After.\n")
    (change,) = store.sync().staged
    assert change.text == "Lint first."
    store.reject(change.id)
    store.rollback(kept.id)
    assert real.read_text() == "# Mine\n\nAfter.\n" and (home / ".claude/CLAUDE.md").is_symlink()


def test_a_failed_sync_keeps_the_approval_and_shows_in_status(store, keep, ship_docs, home, refl):
    store.connect("codex")
    (home / ".codex/AGENTS.md").write_text("<!-- refl:begin -->\nmine\n")
    done = refl("approve", store.remember("Use pnpm.").staged[0].id)
    assert "refl:end" in done.err and "The sync to codex failed" in refl("status").out
    refl("sync", code=4)
    (home / ".codex/AGENTS.md").write_text("")
    refl("sync")
    assert not store.status().problems


def test_learnings_views(store, keep, home):
    store.connect("openclaw")
    keep("Use pnpm.")
    keep("dot: command not found", type="error", fix="Install Graphviz.")
    folder = home / ".openclaw/workspace/.learnings"
    assert "Graphviz" in (folder / "ERRORS.md").read_text()
    with (folder / "LEARNINGS.md").open("a") as file:
        file.write("\n## [LRN-20260301-001] correction\n\n### Summary\nLint first.\n---\n")
    (change,) = store.sync().staged
    store.approve(change.id)
    assert (folder / "LEARNINGS.md").read_text().count("Lint first.") == 1
    assert not store.sync().staged


def test_hermess_queue_is_emptied_as_refl_decides(store, hermes):
    record = queue_in_hermes("memory", action="add", target="user", content="Ana likes tabs.")
    (change,) = store.sync().staged
    assert record.exists() and not store.sync().staged
    store.approve(change.id)
    assert not record.exists() and hermes_entries("USER.md") == ["Ana likes tabs."]


def test_a_secret_that_the_host_wrote_reaches_no_file_of_refls(store, hermes, home):
    write_hermes(f"The token is {GITHUB_TOKEN}")
    store.sync()
    kept = [path for top in (store.root, home / ".local") for path in top.rglob("*.json")]
    assert kept and not [path for path in kept if GITHUB_TOKEN in path.read_text()]


def test_a_category_with_a_skills_name_is_not_that_skill(store, ship_docs, home):
    theirs = write_skill(home / ".hermes/skills/ship-docs/other") / "SKILL.md"
    result = store.connect("hermes")
    assert not result.staged and "is taken" in str(result.omissions[0]) and theirs.exists()
