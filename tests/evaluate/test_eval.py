import json

import pytest

from refl import Blocked, Conflict, Failed
from refl.store import receipts
from scripted import Scripted
from support import SHIP_DOCS, needs_bubblewrap

pytestmark = needs_bubblewrap

GOOD = {
    "add.py": "def add(a, b):\n    return a + b\n",
    "test_add.py": "from add import add\nassert add(1, 2) == 3\n",
    "checks.yaml": "- name: adds\n  run: python test_add.py\n",
}
BROKEN = GOOD | {"add.py": "def add(a, b):\n    return a - b\n"}


def trials(result):
    return [(each.origin, each.before, each.after) for each in result.evaluation.trials]


def test_a_pass_is_shown_and_goes_into_the_receipt(store, propose, refl):
    change = propose(files=GOOD, tested="works for me")
    assert "claimed by the proposer: works for me" in refl("diff", change.id).out
    assert "1 of 1 self-written" in refl("eval", change.id).out
    assert "[eval: pass]" in refl("pending").out and "run by refl" in refl("diff", change.id).out
    store.approve(change.id)
    receipt = json.loads((store.root / receipts.path_of(change.id)).read_text())
    assert (receipt["evaluator"]["kind"], receipt["evaluator"]["result"]) == ("tests", "pass")
    assert receipt["evaluation"]["sha256"] == change.sha256
    assert receipt["claimed"]["result"] == "works for me"
    assert refl("log", "--json").json[0]["evaluator"]["run_by"] == "refl" and store.verify().ok
    assert not list(store.root.glob("skills/**/__pycache__"))


def test_a_regression_exits_1_and_shows_both_sides(store, land, propose, refl):
    land(files=GOOD)
    change = propose(files=BROKEN)
    out = refl("eval", change.id, code=1).out
    assert "pass     FAIL   approved" in out and "AssertionError" in out
    assert "its evaluation failed: adds" in refl("pending").out


@pytest.mark.parametrize(
    "weakening",
    [
        {"checks.yaml": "- name: adds\n  run: true\n"},
        {"checks.yaml": "[]"},
        {"test_add.py": "pass\n"},
    ],
)
def test_a_change_cannot_pass_by_weakening_its_test(store, land, propose, weakening):
    land(files=GOOD)
    result = store.evaluate(propose(files=BROKEN | weakening).id)
    assert not result.passed and trials(result)[0] == ("approved", True, False)


def test_a_fix_with_a_new_test_and_a_given_check(store, land, propose):
    land(files={"add.py": BROKEN["add.py"]})
    result = store.evaluate(propose(files=GOOD).id, check="grep -q + add.py")
    assert trials(result) == [("self-written", False, True), ("given", False, True)]


def test_the_result_does_not_follow_an_edit_or_a_change_beneath_it(store, land, propose):
    land(files=GOOD)
    change = propose(SHIP_DOCS + "- More.\n", GOOD)
    store.evaluate(change.id)
    edited = store.edit(change.id, SHIP_DOCS + "- Other.\n").staged[0]
    assert store.show(edited.id).evaluator.kind == "none"
    store.evaluate(edited.id)
    land(files=BROKEN)
    shown = store.show(edited.id)
    assert not shown.evaluation and "out of date" in shown.warnings[0]


def test_the_policy_needs_refls_own_pass(store, propose, keep, land):
    store.configure("require_eval", "checks")
    keep("Memories need none.")
    change = propose(files=GOOD)
    file = store.root / f".refl/local/inbox/{change.id}.json"
    record = json.loads(file.read_text())
    record["evaluator"] |= {"kind": "tests", "name": "refl eval", "result": "pass"}
    file.write_text(json.dumps(record | {"evaluation": {"result": "pass"}}))
    assert store.pending()[0].to_json()["evaluator"]["run_by"] == "proposer"
    with pytest.raises(Blocked, match="requires a pass"):
        store.approve(change.id)
    store.evaluate(change.id)
    store.approve(change.id)
    bad = propose(files={"add.py": BROKEN["add.py"]})  # it deletes the checks too
    assert not store.evaluate(bad.id).passed
    with pytest.raises(Blocked):
        store.approve(bad.id)
    (approved,) = store.approve(bad.id, reason="subtraction is wanted")
    assert approved.evaluator.result == "fail" and store.rollback(bad.id).change
    assert not store.reopen(bad.id).staged[0].evaluation


def test_nothing_to_run_is_not_a_pass(store, propose, land, refl):
    assert "no checks.yaml" in refl("eval", propose().id, code=4).err
    mistyped = propose(files={"checks.yaml": "- name: a\n  cmd: b\n"})
    assert "`cmd`" in mistyped.warnings[0] and "`cmd`" in refl("eval", mistyped.id, code=2).err
    land(files=GOOD)
    with pytest.raises(Conflict):
        store.evaluate(mistyped.id)


def test_a_memory_is_replayed_with_and_without_it(store, keep, tmp_path):
    keep("Add packages with the --save-exact flag.")
    change = store.remember("Use pnpm, not npm.").staged[0]
    tasks = tmp_path / "tasks.yaml"
    tasks.write_text(
        "- {task: Add the packages, check: grep -q pnpm}\n- {task: Add one, forbid: ^npm}\n"
    )
    model = Scripted(lambda prompt: "pnpm add x" if "pnpm" in prompt else "npm i x")
    result = store.evaluate(change.id, tasks=tasks, model=model)
    assert trials(result) == [("given", False, True)] * 2
    assert all("--save-exact" in prompt for prompt in model.asked[:2])
    assert store.approve(change.id)[0].evaluation.model == "scripted"


def test_a_failing_model_records_nothing(store):
    change = store.remember("Use pnpm.").staged[0]
    with pytest.raises(Failed):
        store.evaluate(change.id, task="x", check="true", model=Scripted(Failed("Down", "Wait.")))
    assert not store.show(change.id).evaluation
