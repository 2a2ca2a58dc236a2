"""A change arrives without the receipt that it follows."""

import subprocess

import pytest

from refl.store import receipts
from support import SHIP_DOCS, git

FIRST = SHIP_DOCS.replace("# Ship docs", "# Ship the docs")
SECOND = FIRST + "- Two.\n"
FILE = "skills/ship-docs/SKILL.md"


def adopt_and_approve(store):
    problem = next(each for each in store.verify().problems if each.kind == "broken-chain")
    assert f"refl adopt {FILE}" in problem.message
    (change,) = store.adopt(FILE).staged
    assert any("is not here" in each for each in change.warnings)
    store.approve(change.id)
    assert store.verify().ok
    assert not store.adopt().staged


def test_37_the_second_of_two_edits(store, land, refl):
    land()
    git(store.root, "switch", "-c", "side")
    _, second = land(FIRST), land(SECOND)
    git(store.root, "switch", "main")
    git(store.root, "cherry-pick", second.commit)
    adopt_and_approve(store)
    for command in (["log"], ["blame", FILE], ["show", store.log()[0].id], ["status"]):
        refl(*command)
    git(store.root, "merge", "side")
    assert "broken-chain" not in [each.kind for each in store.verify().problems]


@pytest.mark.parametrize("text", [SECOND, SECOND + "- Three.\n"])
def test_37_an_edit_without_the_creation_passes_the_hook(store, land, refl, text):
    git(store.root, "switch", "-c", "side")
    _, second = land(FIRST), land(SECOND)
    git(store.root, "switch", "main")
    subprocess.run(["git", "cherry-pick", second.commit], capture_output=True)
    (store.root / FILE).write_text(text)
    git(store.root, "add", "--all")
    refl("hook", "pre-commit")
    git(store.root, "commit", "--no-edit")
    adopt_and_approve(store)


def test_37_a_removal_without_what_it_removes(store, land):
    git(store.root, "switch", "-c", "side")
    store.rollback(id=land().id)
    git(store.root, "switch", "main")
    git(store.root, "cherry-pick", "side")
    adopt_and_approve(store)


def test_37_an_earlier_adoption_excuses_no_later_loss(store, land):
    first, _ = land(), land(FIRST)
    (store.root / FILE).write_text(SECOND)
    store.approve(store.adopt().staged[0].id)
    git(store.root, "rm", receipts.path_of(first.id))
    git(store.root, "commit", "-m", "Lose a receipt")
    assert [each.kind for each in store.verify().problems] == ["broken-chain"]
