"""`refl init` in someone's repository."""

import pytest

from refl import Store
from support import git, write_skill
from terminal import Terminal


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project)


def commit(root, contents):
    for name, text in contents.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(text.encode())
    git(root, "add", ".")
    git(root, "commit", "-m", "By hand")


def test_32_it_says_what_it_commits_and_where(project, refl):
    out = refl("init").out
    assert "one commit on the branch main" in out and "no terminal" in out
    assert all(name in out for name in git(project, "show", "--name-only", "--format=").split())
    assert "one commit" not in refl("init").out


def test_32_in_a_terminal_it_asks(project):
    terminal = Terminal("init", "deep/agent")
    terminal.shows("main", "Go ahead?")
    terminal.press("n\r", "Nothing was altered")
    assert terminal.wait() == 0
    assert {each.name for each in project.iterdir()} == {".git", "app.py"}
    Terminal("init", "--yes").shows("Store ready")


@pytest.mark.parametrize("folder", ["skills", "memories"])
def test_32_a_projects_own_code_gets_the_store_a_subfolder(project, refl, folder):
    attributes = f"{folder}/*.py text eol=lf\n"
    commit(project, {f"{folder}/greet.py": "print(2)\n", ".gitattributes": attributes})
    assert refl("init", "--json").json["store"] == str(project / "refl-store")
    assert (project / ".gitattributes").read_text() == attributes
    assert Store.open().root == project / "refl-store" and Store.open().verify().ok
    assert refl("init", "--json").json["written"] == []
    assert not git(project, "status", "--porcelain")


def test_32_the_subfolder_can_be_declined(project):
    commit(project, {"skills/greet.py": "print(2)\n"})
    terminal = Terminal("init")
    terminal.shows("refl-store/ instead?")
    terminal.press("n\r", "Go ahead?")
    terminal.press("y\r", "Store ready")
    assert not Store.init(project).pending()
    assert git(project, "check-attr", "text", "skills/greet.py").endswith("unspecified")


def test_32_real_skills_are_no_reason_for_a_subfolder(project, refl):
    write_skill(project / "skills/ship-docs", files={"scripts/run.py": "print(2)\n"})
    commit(project, {"skills/README.md": "Our skills\n"})
    made = refl("init", "--json").json
    assert made["store"] == str(project) and made["staged"]


def test_36_formatters_are_kept_off_the_store(project, refl):
    own = {".prettierignore": "dist\r\nbuild", ".markdownlint.json": "{}", "biome.json": "{}"}
    commit(project, own)
    assert "biome.json" in refl("init", "agent").err
    assert (project / ".prettierignore").read_bytes().startswith(b"dist\r\nbuild\r\n#")
    for name in (".prettierignore", ".markdownlintignore"):
        for path in ("agent/.refl/receipts/a.json", "agent/skills/a.md", "agent/memories/a.md"):
            git(project, "-c", f"core.excludesFile={name}", "check-ignore", path)
    assert not git(project, "status", "--porcelain")
