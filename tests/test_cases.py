"""Faults that users of similar tools report."""

import pytest

from refl import BadInput, Conflict
from support import SHIP_DOCS, changed_lines, git, said, snapshot, texts


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_bom_and_crlf_survive_an_edit_and_its_rollback(store, land, propose, tmp_path, autocrlf):
    git(store.root, "config", "--global", "core.autocrlf", autocrlf)
    original = b"\xef\xbb\xbf" + SHIP_DOCS.replace("\n", "\r\n").encode()
    assert "byte-order mark" in land(original).warnings[0]

    change = propose(original + b"- Links can rot.\r\n")
    assert changed_lines(store.diff(change.id)) == ["+- Links can rot."]
    store.approve(change.id)
    store.rollback(change.id)

    git(tmp_path, "clone", str(store.root), "clone")
    for root in (store.root, tmp_path / "clone"):
        assert (root / "skills/ship-docs/SKILL.md").read_bytes() == original
        assert git(root, "status", "--porcelain") == ""
    assert store.verify().ok


def test_an_unquoted_colon_is_read_as_text(store, land):
    description = "Clean exports. Use when: headers repeat."
    text = SHIP_DOCS.replace("Build and publish the documentation.", description)
    (warning,) = land(text).warnings
    assert f'description: "{description}"' in warning
    assert "SKILL.md:3" in warning
    assert description in store.recall("headers")[0].text
    assert (store.root / "skills/ship-docs/SKILL.md").read_text() == text


def test_unreadable_yaml_is_refused_with_file_and_line(store, propose):
    with pytest.raises(BadInput, match=r"SKILL\.md:3: .*YAML"):
        propose(SHIP_DOCS.replace("Build and", "[Build and"))
    assert store.pending() == []


def test_four_changes_to_one_skill(store, propose, ship_docs):
    first, second, third, fourth = (
        propose(SHIP_DOCS + "- Links can rot.\n"),
        propose(SHIP_DOCS + "- Images need alt text.\n"),
        propose(SHIP_DOCS.replace("make docs", "make site")),
        propose(SHIP_DOCS.replace("make docs", "mkdocs build")),
    )
    landed = store.approve(first.id)
    for change in (second, third):
        with pytest.raises(Conflict, match="refresh"):
            store.approve(change.id)
        (fresh,) = store.refresh(change.id).staged
        assert fresh.id != change.id
        landed += store.approve(fresh.id)
    assert ship_docs.read_text() == (
        SHIP_DOCS.replace("make docs", "make site") + "- Links can rot.\n- Images need alt text.\n"
    )

    before = snapshot(store)
    with pytest.raises(Conflict) as conflict:
        store.refresh(fourth.id)
    assert [each.id in str(conflict.value) for each in landed] == [False, False, True]
    assert snapshot(store) == before


def test_a_to_do_note_is_no_skill(propose, ship_docs):
    with pytest.raises(BadInput, match=r"SKILL\.md:1: there is no frontmatter"):
        propose("TODO: write up how to ship the docs\n")


def test_a_large_removal_is_flagged_and_the_summary_stays_out(store, propose, ship_docs, refl):
    gutted = SHIP_DOCS.partition("## Steps")[0]
    change = propose(gutted, summary="Tidy up a little")
    assert "large removal" in refl("pending").out
    assert "large removal" in refl("diff", change.id).out
    store.approve(change.id)
    assert ship_docs.read_text() == gutted


def test_a_hand_edit_under_a_pending_change(store, propose, ship_docs, refl):
    change = propose(SHIP_DOCS.replace("make docs", "make site"))
    ship_docs.write_text(SHIP_DOCS + "- By hand.\n")
    assert "skills/ship-docs/SKILL.md was edited by hand" in refl("status").out
    assert "skills/ship-docs/SKILL.md was edited by hand" in refl("verify", code=1).out

    before = snapshot(store)
    assert "refl adopt" in refl("approve", change.id, code=3).err
    assert "refl adopt" in refl("refresh", change.id, code=3).err
    assert snapshot(store) == before

    (adoption,) = store.adopt().staged
    assert changed_lines(store.diff(adoption.id)) == ["+- By hand."]
    store.approve(adoption.id)
    store.approve(store.refresh(change.id).staged[0].id)
    assert ship_docs.read_text() == SHIP_DOCS.replace("make docs", "make site") + "- By hand.\n"
    assert store.verify().ok


def test_the_middle_memory_is_rolled_back(store, keep):
    _, second, _ = (keep(f"The {name} service is in Go.") for name in ("auth", "mail", "cart"))
    undo = store.rollback(second.id).change
    assert sorted(texts(store.recall("service"))) == [
        "The auth service is in Go.",
        "The cart service is in Go.",
    ]
    log = store.log()
    assert (log[0].id, log[0].reverts) == (undo.id, second.id)
    assert (log[2].id, log[2].reverted_by) == (second.id, undo.id)


def test_refls_own_block_teaches_nothing(store, keep):
    memory = keep("Always deploy to us-west-2.")
    block = store.context("deploy")
    assert memory.text in block
    transcript = said(f"{block}\nWhat is on my list?")
    transcript["messages"].append({"role": "assistant", "content": memory.text})

    before = snapshot(store)
    result = store.learn(transcript)
    assert result.staged == []
    assert "no lasting" in result.skipped[0].reason
    assert snapshot(store) == before
    assert store.show(memory.id).evidence == memory.evidence
