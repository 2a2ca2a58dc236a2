import sys

import pytest

from entries import commit
from refl import BadInput, Failed, Store
from support import git, snapshot

RUN = "skills/ship-docs/run.sh"


def test_it_names_the_change_and_leaves_the_store(store, keep, land, refl):
    keep("Before the skill existed.")
    land(files={"run.sh": "#!/bin/sh\nrm -rf memories\n"})
    [keep(f"Note {n}.") for n in range(3)]
    bad = land(files={"run.sh": "#!/bin/sh\nexit 1\n"}, author="bot")
    [keep(f"Later {n}.") for n in range(4)]
    before = snapshot(store)
    out = refl("bisect", "--", RUN).out
    assert f"refl rollback --id {bad.id}" in out and "bot" in out and snapshot(store) == before
    assert store.bisect(["sh", str(store.root / RUN)]).change.id == bad.id
    store.rollback(bad.id)
    assert refl("bisect", "--json", "--", f"sh {RUN}").json["change"] is None


def test_refl_itself_sees_each_past_even_after_a_squash(store, keep, tmp_path):
    changes = [keep(text) for text in ("Use pnpm.", "Deploy to mars.", "Lint first.")]
    git(store.root, "checkout", "--orphan", "squashed")
    commit(store)
    command = f"! {sys.executable} -m refl recall deploy | grep -q mars"
    assert store.bisect([command]).change.id == changes[1].id


def test_a_projects_files_are_there(project, monkeypatch):
    store = Store.init(project)
    (project / "check.sh").write_text(
        'test -f app.py && ! grep -rq mars "$(dirname "$0")/memories"'
    )
    ids = [store.remember(text).staged[0].id for text in ("Deploy to mars.", "Lint first.")]
    store.approve(*ids)
    monkeypatch.chdir(project)
    assert store.bisect(["sh", "check.sh"]).change.id == ids[0]


def test_skips_widen_the_answer(store, keep):
    ids = [keep(text).id for text in ("One.", "Two.", "Three.")]
    line = "grep -rq Three memories && exit 1; grep -rq Two memories && exit 125; true"
    assert store.bisect([line]).suspects == ids[1:]


def test_a_command_that_never_passes_blames_nobody(store, keep):
    keep("Use pnpm.")
    with pytest.raises(Failed, match="--good"):
        store.bisect(["false"])
    with pytest.raises(BadInput):
        store.bisect(["no-such-program", "x"])
