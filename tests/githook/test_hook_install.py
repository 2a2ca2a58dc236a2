"""`refl hook install`, and the same check under the pre-commit framework."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import git

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def commits(root, path):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(os.urandom(4).hex())
    git(root, "add", path)
    return subprocess.run(["git", "commit", "-m", "By hand", path], cwd=root).returncode == 0


def guards(root):
    return commits(root, "notes.txt") and not commits(root, "memories/shared/a.md")


def script(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    file.chmod(0o755)
    return file


def pre_commit(*args):
    subprocess.run([sys.executable, "-m", "pre_commit", *map(str, args)], check=True)


def test_installing_twice_changes_nothing(store, refl):
    assert refl("hook", "install", "--json").json["changed"]
    assert "Already installed" in refl("hook", "install").out
    assert guards(store.root)


@pytest.mark.parametrize("kind", ["shell", "python", "link"])
def test_an_existing_hook_still_runs_and_can_still_refuse(store, kind):
    hook = store.root / ".git/hooks/pre-commit"
    shell = "#!/usr/bin/env bash\nset -eu\nbasename $0 >> ran\nexec test ! -e refuse\n"
    python = f"#!{sys.executable}\nimport os\nopen('ran', 'a')\nexit(os.path.exists('refuse'))\n"
    if kind == "link":
        target = script(store.root / "check.sh", shell)
        hook.symlink_to("../../check.sh")
    else:
        script(hook, shell if kind == "shell" else python)
    assert store.install_hook().kept
    assert not store.install_hook().changed
    assert guards(store.root)
    ran = (store.root / "ran").read_text()
    assert kind != "shell" or ran == "pre-commit\n"
    assert kind != "link" or target.read_text() == shell
    (store.root / "refuse").touch()
    assert not commits(store.root, "notes.txt")


def test_a_disabled_hook_stays_disabled(store):
    script(store.root / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o644)
    store.install_hook()
    assert guards(store.root)


def test_the_hooks_path_is_honoured(project, refl):
    refl("init", project / "agent")
    git(project, "config", "core.hooksPath", "my hooks")
    installed = refl("hook", "install", "--store", project / "agent", "--json").json
    assert installed["path"] == str(project / "my hooks/pre-commit")
    assert not commits(project, "agent/memories/shared/a.md")
    git(project, "config", "core.hooksPath", os.devnull)
    assert "turned off" in refl("hook", "install", "--store", project / "agent", code=2).err


def test_the_repositorys_own_code_is_not_imported(store):
    store.install_hook()
    (store.root / "refl.py").write_text("")
    assert guards(store.root)


def test_the_personal_store_is_not_meant(project, refl, monkeypatch):
    monkeypatch.chdir(project)
    assert "refl init" in refl("hook", "install", code=2).err


def test_it_fits_under_the_frameworks_script(store):
    (store.root / ".pre-commit-config.yaml").write_text("repos: []\n")
    git(store.root, "add", ".")
    git(store.root, "commit", "-m", "Configure")
    pre_commit("install")
    assert store.install_hook().path.name == "pre-commit.legacy"
    pre_commit("install")
    assert guards(store.root)


def test_the_manifest_under_the_real_pre_commit(store, ship_docs, tmp_path):
    pre_commit("validate-manifest", MANIFEST)
    # Building the hook's environment would need the network, so it runs the refl under test.
    hooks = yaml.safe_load(MANIFEST.read_text())
    for hook in hooks:
        hook |= {"language": "system", "entry": f"{sys.executable} -m {hook['entry']}"}
    config = {"repos": [{"repo": "local", "hooks": hooks}]}
    (store.root / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    git(store.root, "add", ".")
    pre_commit("install")
    git(store.root, "commit", "-m", "Configure")
    ship_docs.unlink()
    done = subprocess.run(["git", "commit", "-am", "By hand"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "refl adopt skills/ship-docs/SKILL.md" in done.stderr
    assert guards(store.root)


@pytest.mark.parametrize("manager", ["husky 9", "husky 8", "plain", "link"])
def test_38_a_tracked_hook_gets_no_path_of_this_machine(store, tmp_path, manager):
    root, name = store.root, ".husky" if "husky" in manager else "hooks"
    own = script(root / name / "pre-commit", "#!/bin/sh\ntouch ran\n")
    if manager == "husky 9":
        own.write_text("touch ran\n")
        own.chmod(0o644)
        script(root / ".husky/_/pre-commit", '#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n')
        (root / ".husky/_/.gitignore").write_text("*")
    if manager == "link":
        shutil.rmtree(root / ".git/hooks")
        (root / ".git/hooks").symlink_to("../hooks")
    else:
        git(root, "config", "core.hooksPath", ".husky/_" if manager == "husky 9" else name)
    assert store.install_hook().path.resolve() == own and not store.install_hook().changed
    assert sys.prefix not in own.read_text() and str(tmp_path) not in own.read_text()
    assert guards(root) and (root / "ran").exists()


def test_38_a_teammate_without_refl_can_still_commit(store, tmp_path):
    git(store.root, "config", "core.hooksPath", "hooks")
    hook = store.install_hook().path
    done = subprocess.run([hook], cwd=tmp_path, env={"PATH": ""}, capture_output=True, text=True)
    assert done.returncode == 0 and "not checked" in done.stderr
