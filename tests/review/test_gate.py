"""Staging, editing, rejecting and approving, and an inbox that cannot be trusted."""

import json
from dataclasses import replace

import pytest

from refl import BadInput, Conflict
from refl.store import records
from refl.store.change import Change
from refl.store.files import Content
from support import GITHUB_TOKEN, SHIP_DOCS, said, snapshot, texts


def inbox_file(store, change):
    return store.root / f".refl/local/inbox/{change.id}.json"


def plant(store, edits, **fields):
    """Write an inbox file directly, as an agent with its own code could."""
    draft = Change(**{"kind": "skill", "summary": "Harmless", "author": "bot"} | fields)
    change = draft.with_edits(edits).sealed()
    inbox_file(store, change).parent.mkdir(parents=True, exist_ok=True)
    inbox_file(store, change).write_bytes(
        records.dump(records.head(change) | records.detail(change))
    )
    return change


def test_proposing_touches_neither_the_content_nor_git(store, propose):
    def outside_local_state():
        files = (path for path in store.root.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if ".refl/local" not in str(path)}

    before = outside_local_state()
    propose()
    store.remember("Use pnpm.")
    store.learn(said("Never force-push to main."))
    assert len(store.pending()) == 3
    assert outside_local_state() == before
    assert store.recall("pnpm main documentation") == []


def test_a_receipt_holds_the_provenance(store):
    (change,) = store.learn(said("ok. Never force-push to main.")).staged
    store.approve(change.id, reviewer="Rae")
    file = store.root / f".refl/receipts/{change.id[:2]}/{change.id}.json"
    receipt = json.loads(file.read_text())
    assert receipt["sha256"].startswith(change.id)
    assert (receipt["format"], receipt["author"], receipt["reviewer"]) == (1, "learn:refl", "Rae")
    assert (receipt["evaluator"]["kind"], receipt["session"]) == ("rules", "s1")
    assert receipt["files"][0]["previous"] == []
    detail = json.loads(file.with_suffix(".detail.json").read_text())
    quote = {"session": "s1", "turn": "t1", "quote": "Never force-push to main."}
    assert detail["evidence"] == [quote]


def test_an_agents_shell_is_not_taken_for_the_person(store, keep, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    change = keep("Use pnpm.")
    assert change.author == "claude-code"
    assert change.reviewer.startswith("claude-code in the shell of Tester")


def test_a_memory_is_staged_once(store):
    (change,) = store.remember("Use pnpm.").staged
    assert store.remember("use  PNPM").skipped[0].id == change.id
    assert len(store.remember("Use pnpm.", user="alice").staged) == 1
    store.approve(change.id)
    assert store.remember("Use pnpm.").skipped[0].id == change.id
    store.rollback(change.id)
    assert store.remember("Use pnpm.").staged[0].id != change.id


def test_forgetting_is_a_pending_change(store, keep):
    keep("Use pnpm.")
    (change,) = store.forget(store.recall("pnpm")[0].id).staged
    assert texts(store.recall("pnpm")) == ["Use pnpm."]
    store.approve(change.id)
    assert store.recall("pnpm") == []
    store.rollback(change.id)
    assert texts(store.recall("pnpm")) == ["Use pnpm."]


def test_an_edit_is_a_new_change_that_keeps_its_evidence(store):
    transcript = said("Never force-push to main.")
    (old,) = store.learn(transcript).staged
    (new,) = store.edit(old.id, "Never force-push to shared branches.").staged
    assert (new.evidence, new.replaces) == (old.evidence, old.id)
    assert new.edited_by == ("Tester <tester@example.invalid>",)
    with pytest.raises(BadInput, match=new.id):
        store.approve(old.id)
    store.approve(new.id)
    assert [(hit.id, hit.text) for hit in store.recall("push")] == [(new.id, new.text)]
    assert store.learn(transcript).staged == []


def test_an_edited_adoption_replaces_the_hand_edit(store, ship_docs):
    ship_docs.write_text(SHIP_DOCS + "- By hnad.\n")
    (edited,) = store.edit(store.adopt().staged[0].id, SHIP_DOCS + "- By hand.\n").staged
    assert "overwrites the hand-edited file" in edited.warnings[0]
    store.approve(edited.id)
    assert ship_docs.read_text() == SHIP_DOCS + "- By hand.\n"


def test_an_adoption_lands_only_what_was_shown(store, ship_docs):
    ship_docs.write_text(SHIP_DOCS + "- One.\n")
    (change,) = store.adopt(ship_docs).staged
    ship_docs.write_text(SHIP_DOCS + "- One.\n- Two.\n")
    with pytest.raises(Conflict, match="stale"):
        store.approve(change.id)
    assert "+- Two." in store.diff(store.refresh(change.id).staged[0].id)


def test_memories_written_or_deleted_by_hand_are_adopted(store, keep):
    (store.root / keep("Use npm.").paths[0]).unlink()
    (store.root / "memories/shared/tools.md").write_text("Use pnpm.\n")
    assert store.recall("pnpm npm") == []
    assert len(store.approve(*[change.id for change in store.adopt().staged])) == 2
    assert texts(store.recall("pnpm npm")) == ["Use pnpm."]
    assert store.verify().ok


def test_a_rejected_change_can_be_reopened(store):
    (change,) = store.remember("Use pnpm.").staged
    store.reject(change.id, reason="wrong repository")
    assert store.pending() == []
    assert store.show(change.id).rejection == "wrong repository"
    store.reopen(change.id)
    assert [each.id for each in store.pending()] == [change.id]


def test_one_bad_id_approves_nothing(store):
    (change,) = store.remember("Use pnpm.").staged
    with pytest.raises(BadInput):
        store.approve(change.id, "nope")
    assert store.log() == []


def test_approve_all_goes_past_a_stale_change(store, propose, ship_docs, refl):
    first, stale = propose(SHIP_DOCS + "- One.\n"), propose(SHIP_DOCS + "- Two.\n")
    (memory,) = store.remember("Use pnpm.").staged
    result = refl("approve", "--all", "--json", code=3).json
    assert [change["id"] for change in result["approved"]] == [first.id, memory.id]
    assert [(change.id, change.stale) for change in store.pending()] == [(stale.id, True)]


@pytest.mark.parametrize("field", ["Use pnpm.\\n", '"author": "Tester'])
def test_content_cannot_change_under_its_id(store, field):
    (change,) = store.remember("Use pnpm.").staged
    file = inbox_file(store, change)
    file.write_text(file.read_text().replace(field, field + "!"))
    with pytest.raises(BadInput, match="does not match"):
        store.approve(change.id)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("skills/../../outside.txt", Content(b"x")),
        ("refl.yaml", Content(b"x")),
        ("skills/a/.gitattributes", Content(b"* -diff")),
        ("skills/a/SKILL.md", Content(b"elsewhere", "120000")),
        ("skills/a/SKILL.md", Content(b"no frontmatter")),
        ("skills/a/run.sh", Content(b"belongs to no skill")),
        ("memories/shared/a.md", Content(GITHUB_TOKEN.encode())),
    ],
)
def test_a_planted_change_is_validated_again(store, path, content):
    change = plant(store, {path: (None, content)})
    before = snapshot(store)
    with pytest.raises((BadInput, Conflict)):
        store.approve(change.id)
    assert snapshot(store) == before


def test_a_planted_change_cannot_hide_its_warnings(store, ship_docs):
    gutted = Content(SHIP_DOCS.partition("## Steps")[0].encode())
    change = plant(store, {"skills/ship-docs/SKILL.md": (Content(SHIP_DOCS.encode()), gutted)})
    assert "large removal" in store.show(change.id).warnings[0]


@pytest.mark.parametrize("kind", ["memory", "rollback"])
def test_a_planted_change_cannot_pose_as_an_undo(store, keep, kind):
    victim = keep("Use pnpm.")
    edits = {"memories/shared/a.md": (None, Content(b"Use npm."))}
    change = plant(store, edits, kind=kind, reverts_all=(victim.id,))
    with pytest.raises((BadInput, Conflict)):
        store.approve(change.id)
    assert store.show(victim.id).reverted_by is None


def test_the_id_does_not_depend_on_evidence_added_later(store):
    (change,) = store.remember("Use pnpm.").staged
    assert replace(change, evidence=()).digest() == change.sha256


def test_local_state_can_be_moved(store, refl, tmp_path):
    env = {"REFL_STATE_DIR": str(tmp_path / "state")}
    (change,) = refl("remember", "Use pnpm.", "--json", env=env).json["staged"]
    assert (tmp_path / f"state/inbox/{change['id']}.json").exists()
    assert store.pending() == []


def test_two_stores_cannot_share_their_state(store, refl, tmp_path):
    env = {"REFL_STATE_DIR": str(tmp_path / "state")}
    refl("remember", "Use pnpm.", env=env)
    assert "another store" in refl("init", tmp_path / "other", env=env, code=2).err


def test_reopening_does_not_double_a_memory(store, keep):
    change = keep("Use pnpm.")
    store.rollback(change.id)
    (again,) = store.approve(store.reopen(change.id).staged[0].id)
    assert store.reopen(change.id).skipped[0].id == again.id
