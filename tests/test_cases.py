"""Faults that users of similar tools report."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fake_servers import completion
from hosting import claude_transcript, event, hermes_entries, wait_for_worker
from refl import BadInput, Conflict
from support import SHIP_DOCS, changed_lines, chat, git, ran, said, snapshot, texts, user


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


@pytest.mark.parametrize(
    "repair", [user("I installed Graphviz, try again."), ran("sudo apt-get install -y graphviz")]
)
def test_a_missing_tool_is_never_a_reason_to_avoid_it(store, ship_docs, repair):
    render = "dot -Tsvg docs/flow.dot -o docs/flow.svg"
    failure = ran(render, "bash: dot: command not found", 127)
    transcript = chat("Render the docs diagram.", failure, "dot is missing.", repair, ran(render))
    staged = store.learn(transcript).staged
    assert [change.kind for change in staged] == ["memory"] * ("command" in repair)
    for change in staged:
        assert "graphviz" in change.entry.playbook["do"]
        assert "avoid" not in change.text.lower()


@pytest.mark.parametrize(
    "news",
    [
        "We moved the staging API to port 7444 today.",
        "The staging API moved from port 7010 to 7444.",
        "No, the staging API is on port 7444 now, not 7010.",
    ],
)
def test_a_changed_value_supersedes_its_entry_alone(store, keep, news):
    staging = keep("The staging API runs on port 7010.")
    metrics = keep("The metrics API runs on port 7020.")

    def recalled():
        return sorted(texts(store.recall("API port")))

    (change,) = store.learn(said(news)).staged
    assert (change.paths, change.supersedes) == (staging.paths, staging.text)
    assert recalled() == [metrics.text, staging.text]
    store.approve(change.id)
    assert recalled() == [metrics.text, "The staging API runs on port 7444."]
    assert store.learn(said(news)).staged == []
    store.rollback(change.id)
    assert recalled() == [metrics.text, staging.text]


@pytest.mark.parametrize("reads", ["lessons", "windows"])
def test_a_half_written_file_and_a_broken_model_are_tried_again(store, home, endpoint, refl, reads):
    rule, worded = "no, we use pnpm, not npm", "Use pnpm, not npm."
    claim = {"turn": 0, "quote": rule, "type": "playbook", "text": worded, "confidence": "high"}
    good = {"lessons": [claim], "outcome": "unknown", "shadows": []}
    broken = completion('{"lesson": ')
    model, requests = endpoint(
        broken, broken, completion(json.dumps(good if reads == "windows" else {"lesson": worded}))
    )
    store.configure("model_reads", reads)
    file = home / ".claude/projects/app/s1.jsonl"
    file.parent.mkdir(parents=True)
    lines = [{"type": "user", "sessionId": "s1", "message": user(each)} for each in (rule, "go on")]
    whole = "".join(json.dumps(line) + "\n" for line in lines)

    def learn(code=0):
        return refl("learn", "--from", "claude-code", "--model", model, "--json", code=code)

    file.write_text(whole[:-20])
    first = learn(code=4)
    assert "broken JSON" in first.err
    assert first.json["failed"]
    assert "not the JSON asked for" in first.json["failures"][0]

    file.write_text(whole)
    assert [change["text"] for change in learn().json["staged"]] == [worded]
    assert [(c.text, c.evaluator.kind, c.warnings) for c in store.pending()] == [
        (worded, "model", ())
    ]

    assert (learn().json["staged"], len(requests)) == ([], 3)
    assert store.learn(file, model=model).staged == []
    assert len(requests) == 3


def test_a_long_queue_stays_reviewable(store, refl):
    rules = [f"Never restart worker-{number} without draining it." for number in range(200)]
    assert len(store.learn(said(*rules), user="bob").staged) == 200
    wordings = ["Never push straight to main.", "don't ever push to main", "Never push to main!"]
    for number, wording in enumerate(wordings):
        store.learn(chat(wording, session=f"day-{number}"), user="alice")
    best, *rest = store.pending()
    assert ([each.quote for each in best.evidence], len(rest)) == (wordings, 200)
    assert "[3 sessions]" in refl("pending").out.splitlines()[0]
    assert "201 changes" in refl("status").out

    refl("reject", "--all", "--user", "bob")
    again = chat("Do not ever restart worker-7 without draining it.", session="later")
    assert "rejected earlier" in store.learn(again, user="bob").skipped[0].reason
    approved = refl("approve", "--all", "--session", "day-2", "--json").json["approved"]
    assert ([each["id"] for each in approved], store.pending()) == ([best.id], [])


@pytest.mark.parametrize("remote", [None, "git@example.invalid:team/{}.git"])
def test_project_scope_follows_the_repository(store, tmp_path, monkeypatch, remote):
    one, other, tree = tmp_path / "a/app", tmp_path / "b/app", tmp_path / "feature"
    for folder in (one, other):
        folder.mkdir(parents=True)
        git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", "Start")
        if remote:
            git(folder, "remote", "add", "origin", remote.format(folder.parent.name))
    git(one, "worktree", "add", str(tree))
    git(tmp_path, "clone", str(one), "clone")
    (tree / "src").mkdir()

    def learn(rule, folder):
        return store.learn(chat(rule, session=str(folder), cwd=str(folder))).staged

    pnpm, yarn = "This repo uses pnpm.", "This repo uses yarn."
    store.approve(learn(pnpm, one)[0].id)
    assert learn(pnpm, tree / "src") == []
    (change,) = learn(yarn, other)
    assert (change.supersedes, change.warnings) == (None, ())
    store.approve(change.id)
    for folder, rule in ((one, pnpm), (tree, pnpm), (Path(tmp_path, "clone"), pnpm), (other, yarn)):
        monkeypatch.chdir(folder)
        assert texts(store.recall("pnpm or yarn")) == [rule]


def test_11_more_memory_than_the_cap_holds(store, keep, home, refl):
    (home / ".hermes").mkdir()
    (home / ".hermes/config.yaml").write_text("memory:\n  memory_char_limit: 100\n")
    kept = [keep(f"Service {n} is restarted by the night job.", importance=n) for n in range(1, 5)]
    told = refl("connect", "hermes").out
    assert hermes_entries() == [kept[3].text, kept[2].text]
    assert [each.id in told for each in kept] == [True, True, False, False]
    left_out = refl("sync", "--json").json["left_out"]
    assert [each["id"] for each in left_out] == [kept[1].id, kept[0].id]
    long = store.remember("A long entry. " * 10).staged[0]
    assert long.id in refl("approve", long.id).err and len("\n§\n".join(hermes_entries())) <= 100


def test_15_twenty_hooks_at_once(store, tmp_path, refl):
    """The model notes which process asked it, and then outlasts the worker's time limit."""
    askers, model = tmp_path / "askers", tmp_path / "model.sh"
    model.write_text(f"echo $PPID >> {askers}; exec sleep 600\n")
    store.configure("model", f"command:sh {model}")
    store.configure("worker_seconds", "15")
    files = [
        claude_transcript(
            tmp_path / f"{n}.jsonl", f"Always deploy service{n} to us-west-2.", session=f"s{n}"
        )
        for n in range(20)
    ]

    def end(file):
        refl("hook", "claude-code", stdin=event("SessionEnd", transcript_path=str(file)))

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(end, files))
    wait_for_worker(store)
    assert len(set(askers.read_text().split())) == 1
    assert "stopped after 15 s" in refl("status").out
    store.configure("model", None)
    store.configure("worker_seconds", None)
    refl("hook", "claude-code", stdin=event("SessionStart"))
    wait_for_worker(store)
    assert len(store.sessions()) == 20 and not list(store.root.glob(".refl/local/queue/*"))
