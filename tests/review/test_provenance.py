"""blame and verify."""

import pytest

from support import SHIP_DOCS, git


def kinds(store):
    return [problem.kind for problem in store.verify().problems]


def test_blame_answers_for_each_line(store, land, refl):
    first = land(author="bot")
    second = land(SHIP_DOCS + "- Links can rot.\n", author="ann", quote="the links broke again")
    file = store.root / "skills/ship-docs/SKILL.md"
    file.write_text(file.read_text() + "- By hand.\n")

    *old, added, by_hand = refl("blame", "skills/ship-docs/SKILL.md", "--json").json
    assert {(line["id"], line["author"]) for line in old} == {(first.id, "bot")}
    assert (added["line"], added["text"], added["id"]) == (12, "- Links can rot.", second.id)
    assert added["reviewer"].startswith("Tester")
    assert added["evaluator"]["kind"] == "none"
    assert added["evidence"][0]["quote"] == "the links broke again"
    assert by_hand["id"] is None
    assert "the links broke again" in refl("blame", "ship-docs").out


def test_a_restored_line_keeps_its_first_author(store, land):
    first = land()
    undo = store.rollback(land(SHIP_DOCS.replace("make docs", "make site")).id).change
    lines = store.blame("ship-docs")
    assert {line.change.id for line in lines} == {first.id}
    assert [line.text for line in lines if line.restored_by == undo.id] == ["1. Run `make docs`."]


def test_verify_sees_what_git_status_misses(store, ship_docs):
    git(store.root, "update-index", "--assume-unchanged", str(ship_docs))
    ship_docs.write_text(SHIP_DOCS + "- Hidden.\n")
    (store.root / ".git/info/exclude").write_text("vendor\n")
    (ship_docs.parent / "vendor").mkdir()
    (ship_docs.parent / "vendor/x.py").write_text("print(1)")
    assert git(store.root, "status", "--porcelain") == ""
    assert kinds(store) == ["modified", "unapproved"]


def test_verify_sees_a_committed_hand_edit_and_a_changed_mode(store, ship_docs):
    ship_docs.chmod(0o755)
    git(store.root, "commit", "-am", "By hand")
    assert kinds(store) == ["modified"]
    ship_docs.chmod(0o644)
    assert kinds(store) == ["uncommitted"]


@pytest.mark.parametrize(("suffix", "word"), [("json", "Tester"), ("detail.json", "quote")])
def test_verify_sees_an_altered_receipt(store, keep, suffix, word):
    change = keep("Use pnpm.")
    file = store.root / f".refl/receipts/{change.id[:2]}/{change.id}.{suffix}"
    file.write_text(file.read_text().replace(word, "Other"))
    git(store.root, "commit", "-am", "Tamper")
    assert "damaged-receipt" in kinds(store)


def test_verify_sees_a_missing_link_in_the_chain(store, land, ship_docs):
    middle = land(SHIP_DOCS + "- One.\n")
    land(SHIP_DOCS + "- Two.\n")
    git(store.root, "rm", f".refl/receipts/{middle.id[:2]}/{middle.id}.json")
    git(store.root, "commit", "-m", "Hide")
    assert "broken-chain" in kinds(store)


def test_undoing_a_reordering_restores_the_first_author(store, land):
    first = land(SHIP_DOCS + "a\nb\nc\n")
    store.rollback(land(SHIP_DOCS + "b\nc\na\n").id)
    assert {line.change.id for line in store.blame("ship-docs")} == {first.id}
