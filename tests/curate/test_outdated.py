"""Entries whose paths, scripts and targets are renamed or removed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hosting import event
from refl import Store
from refl.cli.shared import stores
from refl.enforce.examples import require_examples_hold
from refl.enforce.reading import rules_of
from support import SHIP_DOCS, git, texts, write_skill

MAKEFILE = "lint:\n\truff check\n\ndeploy:\n\t./ship\n"
SCRIPTS = {"test": "vitest", "e2e": "playwright test"}


def write(files):
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text if isinstance(text, str) else json.dumps({"scripts": text}))


def commit(files=None, message="Change"):
    write(files or {})
    git(".", "add", "-A")
    git(".", "commit", "-m", message)
    return git(".", "rev-parse", "HEAD")


def move(old, new):
    Path(new).parent.mkdir(parents=True, exist_ok=True)
    git(".", "mv", old, new)
    return commit(message=f"Move {old}")


def remove(path):
    git(".", "rm", "-r", path)
    return commit(message=f"Remove {path}")


def both():
    return stores.opened(None)


def keep(text, private=False):
    (change,) = both().remember_for(private, text, None).staged
    return both().approve(change.id)[0]


def doubt(query):
    (hit,) = both().recall(query, 1)
    return hit.doubt


def is_trusted(query):
    result = both().curate()
    return not (doubt(query) or result.staged or result.outdated or result.unchecked)


def forget_what_was_noted():
    """As if the last release had approved the entries."""
    for store in both().stores:
        (store.root / ".refl/local/approved-at.log").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def app(project, monkeypatch):
    monkeypatch.chdir(project)
    names = "tools/check.sh", "src/core/db.py", "src/core/api.py", "vendor/lib.js"
    files = {name: f"# {name}\n" * 5 for name in names}
    commit(files | {"Makefile": MAKEFILE, "package.json": SCRIPTS})
    Store.init(project)
    return project


@pytest.fixture
def clone(app, tmp_path, monkeypatch):
    def clone(*options):
        git(tmp_path, "clone", *options, app.as_uri(), "theirs")
        monkeypatch.chdir(tmp_path / "theirs")

    return clone


def test_a_renamed_file(refl):
    keep("Run tools/check.sh before pushing.")
    moved = move("tools/check.sh", "bin/verify.sh")
    why = f"may be out of date: tools/check.sh was renamed to bin/verify.sh in commit {moved[:7]}"
    assert why in refl("recall", "pushing").out
    assert refl("recall", "pushing", "--json").json[0]["doubt"] == why
    (change,) = refl("curate", "--json").json["staged"]
    assert change["text"] == "Run bin/verify.sh before pushing."
    assert f"commit {moved}: Move tools/check.sh" in refl("diff", change["id"]).out
    assert doubt("pushing") == why
    refl("approve", change["id"])
    assert is_trusted("pushing")


def test_a_removed_script(refl):
    kept = keep("Run `npm run e2e` before a release.")
    removed = commit({"package.json": {"test": "vitest"}})
    out = refl("curate").out
    assert f"{kept.id}  the script e2e was removed in commit {removed[:7]}" in out
    (change,) = refl("pending", "--json").json
    assert (change["kind"], removed in change["evidence"][0]["quote"]) == ("forget", True)
    assert not any("also" in each for each in change["warnings"])


def test_a_removed_make_target_in_a_private_entry(refl):
    keep("Ship with make deploy. Keep secrets in the vault, and run tools/check.sh.", private=True)
    commit({"Makefile": "lint:\n\truff check\n"})
    (change,) = refl("curate", "--json").json["staged"]
    assert (change["kind"], change["audience"]) == ("forget", "private")
    shown = refl("diff", change["id"]).out
    assert "it also says “Keep secrets in the vault … run tools/check.sh”" in shown
    assert "still there: tools/check.sh" in shown


def test_chains_folders_and_short_names():
    keep("Queries go in db.py, routes in core/api.py, and nothing else in `src/core/`.")
    move("src/core/db.py", "src/core/sql.py")
    move("src/core/sql.py", "src/core/queries.py")
    move("src/core", "src/base")
    write({"src/core/__pycache__/db.pyc": ""})
    (change,) = both().curate().staged
    assert change.text == (
        "Queries go in src/base/queries.py, routes in base/api.py, and nothing else in `src/base/`."
    )
    assert len(change.evidence) == 3


def test_a_bare_name_is_still_true_after_a_move_and_no_anchor_if_there_are_two():
    commit({"tests/api.py": "tests\n"})
    keep("Queries go in db.py, and routes in api.py.")
    move("src/core/db.py", "lib/db.py")
    remove("src/core/api.py")
    assert is_trusted("queries")
    remove("lib/db.py")
    assert "db.py was removed" in doubt("queries")


def test_a_file_that_was_copied_first_and_one_that_was_moved_and_rewritten():
    keep("Run tools/check.sh after editing src/core/db.py or src/core/api.py.")
    commit({"bin/verify.sh": Path("tools/check.sh").read_text()})
    git(".", "rm", "tools/check.sh", "src/core/db.py", "src/core/api.py")
    commit({"lib/db.py": "# src/core/db.py\n" + "new\n" * 50, "web/api.py": "unrelated\n"})
    assert texts(both().curate().staged) == [
        "Run bin/verify.sh after editing lib/db.py or src/core/api.py."
    ]


def test_the_last_file_to_leave_a_folder_does_not_rename_it():
    commit({"src/core/more.py": "more\n"})
    keep("Keep src/core/ free of IO.")
    git(".", "rm", "src/core/db.py", "src/core/more.py")
    commit()
    move("src/core/api.py", "vendor/api.py")
    assert "src/core was removed" in doubt("free")


def test_scripts_renamed_with_the_same_body():
    keep("Run make lint and `npm test`, and make lint errors visible.")
    commit({"Makefile": MAKEFILE.replace("lint", "check"), "package.json": {"unit": "vitest"}})
    (change,) = both().curate().staged
    assert change.text == "Run make check and `npm run unit`, and make lint errors visible."


def test_a_target_that_moves_to_an_included_makefile_is_followed_there():
    keep("Run `make lint` often.")
    commit({"Makefile": "include mk/*.mk\n", "mk/all.mk": MAKEFILE})
    assert is_trusted("often")
    removed = commit({"mk/all.mk": "deploy:\n"})
    assert doubt("often").endswith(f"the make target lint was removed in commit {removed[:7]}")


def test_a_script_of_one_package_among_several():
    commit({f"apps/{each}/package.json": {"dev": each} for each in ("web", "api")})
    keep("Start with `pnpm --filter web dev`.")
    commit({"apps/api/package.json": {}})
    assert is_trusted("start")
    commit({"apps/web/package.json": {"serve": "web"}})
    assert texts(both().curate().staged) == ["Start with `pnpm --filter web serve`."]


def test_rules_and_their_examples_get_the_new_names():
    rules = """
- {kind: path, files: [vendor/**], stops: {file: vendor/lib.js}, allows: {file: my-vendor/a}}
- {kind: order, commands: [git push], first: [make lint], instead: Run make lint first.,
   allows: {command: git push, ran: [make lint]}}
"""
    write({"memories/shared/a.md": f"---\nenforce:{rules}importance: 4\n---\nRun make lint.\n"})
    both().approve(*(each.id for each in both().adopt("memories/shared/a.md").staged))
    git(".", "mv", "vendor", "third_party")
    commit({"Makefile": MAKEFILE.replace("lint", "check")})
    (change,) = both().curate().staged
    path, order = rules_of(change.entry.enforce)
    assert (path.files, path.stops.file) == (("third_party/**",), "third_party/lib.js")
    assert (path.allows.file, change.entry.importance) == ("my-vendor/a", 4)
    assert order.first == order.allows.ran == ("make check",)
    assert order.instead == "Run make check first."
    require_examples_hold(order)


def test_a_skill_is_reworded_but_never_retired(tmp_path):
    text = SHIP_DOCS.replace("make docs", "make lint` and `tools/check.sh")
    both().approve(both().propose(write_skill(tmp_path / "ship-docs", text)).staged[0].id)
    commit({"Makefile": MAKEFILE.replace("lint", "check")})
    remove("tools")
    (change,) = both().curate().staged
    both().approve(change.id)
    assert "`make check`" in Path("skills/ship-docs/SKILL.md").read_text()
    result = both().curate()
    assert not result.staged and "tools/check.sh was removed" in result.outdated[0].reason


def test_a_removal_is_not_forgotten_after_a_rewording_or_a_pin():
    kept = keep("Run tools/check.sh after editing src/core/db.py.")
    move("src/core/db.py", "src/core/sql.py")
    remove("tools")
    both().approve(both().pin(kept.id).staged[0].id)
    (change,) = both().curate().staged
    assert "still out of date: tools/check.sh was removed" in change.warnings[-1]
    both().approve(change.id)
    assert [each.kind for each in both().curate().staged] == ["forget"]


@pytest.mark.parametrize("undo", ["reject", "rollback"])
def test_what_was_turned_down_is_not_proposed_again(undo):
    kept = keep("Run tools/check.sh first.")
    move("tools/check.sh", "tools/verify.sh")
    (change,) = both().curate().staged
    if undo == "rollback":
        both().approve(change.id)
    getattr(both(), undo)(change.id)
    both().approve(both().pin(kept.id).staged[0].id)
    assert both().curate().staged == []
    move("tools/verify.sh", "tools/gate.sh")
    assert texts(both().curate().staged) == ["Run tools/gate.sh first."]


def test_a_file_that_comes_back_ends_the_doubt_and_the_proposal():
    keep("Run tools/check.sh first.")
    remove("tools")
    assert doubt("first") and both().curate().staged
    git(".", "revert", "--no-edit", "HEAD")
    assert is_trusted("first") and both().pending() == []


def test_a_deletion_is_told_at_once_and_proposed_once_it_is_committed():
    keep("Queries go in db.py.")
    assert doubt("queries") is None
    os.remove("src/core/db.py")
    assert doubt("queries") == "may be out of date: db.py is gone from the work tree"
    result = both().curate()
    assert result.outdated and not result.staged
    removed = commit()
    assert removed[:7] in doubt("queries")


@pytest.mark.parametrize("private", [False, True])
def test_what_did_not_exist_at_approval_is_no_anchor(private):
    remove("tools")
    keep("Keys belong in secrets.json, not in tools/check.sh.", private)
    commit({"secrets.json": "{}"})
    remove("secrets.json")
    assert is_trusted("keys")


def test_an_entry_that_got_what_it_asked_for_is_true():
    commit({"secrets.json": "{}"})
    keep("Never create secrets.json. Use bin/verify.sh, not tools/check.sh.")
    remove("secrets.json")
    move("tools/check.sh", "bin/verify.sh")
    assert is_trusted("never")


def test_build_folders_sparse_checkouts_and_older_branches_are_no_removals():
    git(".", "branch", "older")
    commit({"docs/guide.md": "a\n", "out/a.js": "a\n", "docs/Makefile": "html:\n"})
    write({"dist/a.js": ""})
    keep("Never edit dist/ or out/. Read docs/guide.md, and run `make -C docs html`.", private=True)
    shutil.rmtree("dist")
    git(".", "rm", "-r", "out")
    commit({".gitignore": "out/\n"})
    assert is_trusted("guide")
    git(".", "sparse-checkout", "set", "src")
    assert not Path("docs").exists() and is_trusted("guide")
    git(".", "sparse-checkout", "disable")
    git(".", "checkout", "older")
    assert is_trusted("guide")


def test_a_file_that_was_not_yet_committed_at_approval():
    write({"tools/new.sh": "new\n"})
    keep("Run tools/new.sh first.")
    commit()
    move("tools/new.sh", "tools/newer.sh")
    assert "renamed to tools/newer.sh" in doubt("first")


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("is_noted", [False, True])
def test_a_rename_that_was_made_earlier_but_pulled_later(private, is_noted, monkeypatch):
    git(".", "checkout", "-b", "theirs")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        moved = move("tools/check.sh", "tools/verify.sh")
    git(".", "checkout", "main")
    keep("Run tools/check.sh first.", private)
    if not is_noted:
        forget_what_was_noted()
    git(".", "merge", "--no-edit", "theirs")
    assert moved[:7] in doubt("first")


def test_a_fresh_clone_after_a_squash_merge(clone):
    git(".", "checkout", "-b", "work")
    keep("Run tools/check.sh first.")
    move("tools/check.sh", "tools/verify.sh")
    git(".", "checkout", "main")
    git(".", "merge", "--squash", "work")
    squash = commit()
    clone()
    (change,) = both().curate().staged
    assert (change.text, squash in change.evidence[0].quote) == ("Run tools/verify.sh first.", True)


def test_a_shallow_clone_is_not_checked_until_it_has_the_history(clone, refl):
    keep("Run tools/check.sh first.")
    keep("Queries go in db.py.")
    remove("tools")
    clone("--depth=1")
    assert "Not checked: 1 entry, since this clone is shallow" in refl("curate").out
    assert doubt("first") is None
    git(".", "fetch", "--unshallow")
    assert "was removed" in doubt("first")


def test_a_partial_clone_tells_what_is_gone_and_fetches_nothing(clone):
    keep("Run tools/check.sh first.")
    git(".", "rm", "tools/check.sh")
    commit({"tools/verify.sh": "# tools/check.sh\n" * 6})
    git(".", "config", "uploadpack.allowFilter", "true")
    clone("--filter=blob:none")
    objects = git(".", "count-objects", "-v")
    assert "tools/check.sh is gone" in doubt("first")
    result = both().curate()
    assert not result.staged and "partial clone" in result.unchecked[0].reason
    assert git(".", "count-objects", "-v") == objects


def test_another_project_is_not_checked(tmp_path, monkeypatch):
    kept = keep("Run tools/check.sh first.", private=True)
    git(tmp_path, "init", "other")
    monkeypatch.chdir(tmp_path / "other")
    ((id, reason),) = both().curate().unchecked
    assert id == kept.id and reason.endswith("is not here")


def test_the_private_twin_of_a_shared_entry_is_left_alone():
    kept = keep("Run tools/check.sh first.", private=True)
    shared = both().share(kept.id, takes_quotes=bool, confirm=bool).staged
    both().approve(shared[0].id)
    move("tools/check.sh", "tools/verify.sh")
    (change,) = both().curate().staged
    both().approve(change.id)
    assert texts(both().recall("first")) == ["Run tools/verify.sh first."]


def test_rules_are_proposed_but_not_from_an_entry_that_is_out_of_date():
    lessons = {"a": "Never force-push.", "b": "Run `make lint` before pushing."}
    write({f"memories/shared/{name}.md": text for name, text in lessons.items()})
    both().approve(*(each.id for each in both().adopt("memories/shared").staged))
    assert len(both().curate().staged) == 2
    commit({"Makefile": ""})
    both().curate()
    rule, retirement = both().pending()
    assert (retirement.kind, rule.summary) == ("forget", "Enforce: Never force-push.")
    both().reject(retirement.id)
    assert both().curate().staged == []


def test_the_agent_is_told_at_its_prompt(refl):
    keep("Run tools/check.sh first.", private=True)
    move("tools/check.sh", "tools/verify.sh")
    prompt = event("UserPromptSubmit", prompt="Which check do I run first?")
    out = refl("hook", "claude-code", stdin=prompt).out
    assert "out of date: tools/check.sh was renamed to tools/verify.sh" in out


def test_index_covers_both_stores(refl):
    keep("Use tabs.")
    keep("Sign commits.", private=True)
    assert refl("index", "--json").json["entries"] == 2


def test_git_is_asked_only_once_and_only_about_what_is_absent():
    def asks_git():
        code = """if True:
            import sys
            from pathlib import Path
            from refl.recall.joined import with_joined
            from refl.store.layout import Layout
            every = lambda entries, _: entries.select()
            job = lambda all: [all.doubt(e, all.text(e)) for e in all.find(every)]
            assert with_joined([Layout.at(Path())], None, Path(), job)
            print("git" in sys.modules)"""
        return subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"

    keep("Run make lint, npm run e2e and tools/check.sh on src/.")
    assert not asks_git()
    keep("No console.log in db.py.")
    move("tools/check.sh", "tools/verify.sh")
    assert asks_git()
    commit({"app.py": ""})
    assert not asks_git()
