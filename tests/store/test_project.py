"""Which project a store serves, and which entries are in view there."""

import shutil

import pytest

from refl import Store
from refl.errors import BadInput
from refl.store import project as projects
from refl.store import standing
from support import git, texts

ADDRESS, NAME = "git@example.invalid:acme/app.git", "example.invalid/acme/app"
FORK = "https://example.invalid/bob/app"
PORT = "The staging port is 7010."


def add(root, *names):
    for name in names:
        (root / name).write_text("text\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "By hand")


def repository(root, *names):
    root.mkdir()
    git(root, "init")
    add(root, *names)
    return root


def keep(store, text, folder):
    store.approve(store.remember(text, project=folder).staged[0].id)


def as_released(root):
    """The release wrote no record."""
    git(root, "rm", standing.RECORD)
    git(root, "commit", "-m", "Drop the record")


def test_33_a_dedicated_store_stays_one_whatever_it_gains(store):
    add(store.root, "LICENSE", "tool.py")
    assert projects.served_by(store.root) is None


def test_33_a_project_with_only_a_readme_is_one(tmp_path):
    store = Store.init(repository(tmp_path / "new", "README.md"))
    assert projects.served_by(store.root) == projects.names_of(store.root)


def test_33_init_can_be_told_and_told_again(project, refl):
    assert not refl("init", project, "--standalone", "--json").json["in_project"]
    refl("init", project)
    assert not projects.belongs_to_project(project)
    (project / standing.RECORD).write_text("[")
    with pytest.raises(BadInput, match="--standalone"):
        projects.belongs_to_project(project)
    refl("init", project, "--project")
    assert projects.belongs_to_project(project)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (None, "LICENSE", False),
        (None, "app.py", True),
        ("README.md", "LICENSE", True),
        ("app.py", "LICENSE", True),
    ],
)
def test_33_an_older_store_is_judged_once(tmp_path, before, after, expected):
    root = repository(tmp_path / "old", before) if before else tmp_path / "old"
    Store.init(root)
    as_released(root)
    add(root, after)
    assert projects.belongs_to_project(root) is expected
    add(root, "later.py")
    head = git(root, "rev-parse", "HEAD")
    Store.init(root)
    assert projects.belongs_to_project(root) is expected
    assert git(root, "rev-parse", "HEAD") == head and not git(root, "status", "--porcelain")


def test_33_an_older_store_for_many_projects_may_have_begun_with_a_readme(tmp_path, project):
    store = Store.init(repository(tmp_path / "memory", "README.md"))
    keep(store, PORT, project)
    as_released(store.root)
    assert not projects.belongs_to_project(store.root)


@pytest.mark.parametrize(
    "commands",
    [
        [f"remote add mirror {FORK}", "remote rename origin github"],
        ["remote rename origin old", f"remote add origin {FORK}"],
        ["remote set-url origin https://example.invalid/acme/renamed"],
        ["remote remove origin"],
    ],
)
def test_33_a_project_keeps_its_entries_when_its_remotes_change(store, project, commands):
    git(project, "remote", "add", "origin", ADDRESS)
    keep(store, PORT, project)
    for command in commands:
        git(project, *command.split())
    assert texts(store.recall("port", project=project)) == [PORT]


def test_33_a_shorthand_and_a_mirror_give_the_real_name(project, home):
    git(project, "remote", "add", "origin", "work:acme/app")
    (home / "more").write_text('[url "ssh://git@example.invalid/"]\n  insteadOf = work: # short\n')
    git(project, "config", "--global", "include.path", "more")
    assert projects.names_of(project)[0] == NAME
    git(project, "remote", "set-url", "origin", ADDRESS)
    git(project, "config", "url.https://mirror.invalid/.insteadOf", "git@example.invalid:")
    assert projects.names_of(project)[0] == NAME


def test_33_a_fork_has_its_upstreams_name_and_no_other_remotes(project):
    git(project, "remote", "add", "origin", FORK)
    git(project, "remote", "add", "vendored", ADDRESS)
    assert NAME not in projects.names_of(project)
    git(project, "remote", "rename", "vendored", "upstream")
    assert NAME in projects.names_of(project)


def test_33_a_later_repository_in_the_same_place_inherits_no_address(project):
    git(project, "remote", "add", "origin", ADDRESS)
    assert NAME in projects.names_of(project)
    shutil.rmtree(project)
    assert NAME not in projects.names_of(repository(project, "other.py"))


def test_33_a_clone_of_a_fork_is_served_the_projects_entries(project, tmp_path):
    git(project, "remote", "add", "origin", ADDRESS)
    keep(Store.init(project), PORT, project)
    git(tmp_path, "clone", str(project), "fork")
    git(fork := tmp_path / "fork", "remote", "set-url", "origin", FORK)
    assert texts(Store.open(fork).recall("port", project=fork)) == [PORT]


def test_31_another_projects_entry_is_not_served_and_status_says_so(
    project, tmp_path, refl, monkeypatch
):
    other = repository(tmp_path / "other", "main.go")
    git(other, "remote", "add", "origin", ADDRESS)
    store = Store.init(project)
    keep(store, PORT, other)
    keep(store, "The metrics port is 7020.", project)
    monkeypatch.chdir(project)
    store.connect("codex", instructions=project / "AGENTS.md")
    for served in (refl("recall", "port").out, store.context("port"), store.context()):
        assert "7010" not in served
    exported = (project / "AGENTS.md").read_text()
    assert "7020" in exported and "7010" not in exported
    assert f"1 entry of {NAME}" in refl("status").err
    refl("init", "--known-as", ADDRESS)
    assert "7010" in refl("recall", "port").out and NAME not in refl("status").err
