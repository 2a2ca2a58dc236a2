"""`refl enforce`."""

import sys

import pytest

from refl.api.proposer import Proposer
from refl.errors import BadInput
from ruling import PNPM, VAGUE, only, programs, pulled, rules
from support import snapshot


def editor_that(tmp_path, code):
    (script := tmp_path / "editor.py").write_text(
        f"import sys, pathlib\nf = pathlib.Path(sys.argv[1])\nf.write_text({code})\n"
    )
    return {"EDITOR": f"{sys.executable} {script}"}


def test_alone_it_proposes_shows_or_explains(store, keep, refl):
    entry = keep(PNPM, enforce=False)
    assert "Stops running `npm" in refl("enforce", entry.id).out
    assert "already pending" in refl("enforce", entry.id).out
    store.approve(store.pending()[0].id)
    shown = refl("enforce", entry.id, "--json").json
    assert not shown["staged"] and shown["rules"][0]["rule"]["kind"] == "command"
    assert "--command" in refl("enforce", keep(VAGUE).id).out and not store.pending()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--command", "helm", "--command", "kubectl delete", "--unless", "helm list"],
            {"kind": "command", "commands": ["helm", "kubectl delete"], "unless": ["helm list"]},
        ),
        (
            ["--command", "git push", "--first", "make lint", "--allows", "make lint && git push"],
            {"kind": "order", "first": ["make lint"], "allows": "make lint && git push"},
        ),
        (
            ["--path", "vendor/", "--action", "ask", "--stops", "vendor/a.go"],
            {"kind": "path", "action": "ask", "stops": {"file": "vendor/a.go"}},
        ),
        (
            ["--content", "print(", "--files", "src/*.py", "--instead", "Use the logger."],
            {"kind": "content", "text": ["print("], "instead": "Use the logger."},
        ),
    ],
)
def test_each_kind_is_written_with_options(store, keep, refl, options, expected):
    (change,) = refl("enforce", keep(VAGUE).id, *options, "--json").json["staged"]
    (rule,) = rules(store.approve(change["id"])[0])
    assert rule.items() >= expected.items() and rule["stops"] and rule["allows"]


def test_options_change_the_rule_of_their_kind_and_keep_its_other_fields(store):
    change = only(store.remember(VAGUE))
    for options in (
        {"commands": "helm", "instead": "Ask Bo.", "allows": "which helm"},
        {"paths": "charts/"},
        {"commands": "kubectl"},
        {"action": "warn"},
    ):
        change = only(store.enforce(change.id, **options))
    command, path = rules(change)
    assert (command["stops"], command["allows"]) == ("kubectl", "which helm")
    assert (command["instead"], command["action"], path["action"]) == ("Ask Bo.", "warn", "warn")
    change = only(store.enforce(change.id, commands="helm", add=True))
    change = only(store.enforce(change.id, remove=True, rule=1))
    assert programs(change) == {"helm"} and len(rules(change)) == 2 and len(store.pending()) == 1


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"action": "block"}, "unknown action"),
        ({"commands": "npm", "paths": "a"}, "different kinds"),
        ({"files": "*.py"}, "what to stop"),
        ({"add": True}, "what to stop"),
        ({"commands": "npm && x"}, "shell syntax"),
        ({"stops": "ls"}, "does not stop"),
        ({"allows": "npm install"}, "should allow"),
        ({"rule": 3, "action": "ask"}, "no rule 3"),
        ({"rule": 3}, "no rule 3"),
        ({"remove": True, "action": "ask"}, "do not combine"),
        ({"rules": "enforce: ["}, "not valid YAML"),
        ({"rules": [{"kind": "path", "files": {"a"}}]}, "plain data"),
    ],
)
def test_bad_input_stages_nothing(store, keep, options, problem):
    entry, before = keep(PNPM), snapshot(store)
    with pytest.raises(BadInput, match=problem):
        store.enforce(entry.id, **options)
    assert snapshot(store) == before


def test_only_a_memory_has_rules(store, propose, keep):
    for change in (propose(), only(store.forget(keep(PNPM).id))):
        with pytest.raises(BadInput, match="one memory"):
            store.enforce(change.id, commands="npm")


def test_an_agent_weakens_nothing_by_itself(store, keep):
    agent, entry = Proposer.open(store.root).as_user(None), keep(PNPM)
    file = store.root / entry.paths[0]
    was = file.read_bytes()
    assert "removes a rule" in only(agent.enforce(entry.id, remove=True)).warnings
    assert file.read_bytes() == was
    pending = only(store.remember("Never force-push."))
    (note,) = only(agent.enforce(pending.id, action="warn", author="agent")).warnings
    assert note.startswith(f"agent weakened the rule that {pending.id} proposed: Stops")
    with pytest.raises(BadInput):
        agent.enforce(keep(PNPM, user="ana").id, remove=True)


def test_a_rule_is_undone_and_reopened_alone(store, keep):
    entry = keep(PNPM, enforce=False)
    added = store.approve(only(store.enforce(entry.id)).id)[0]
    assert store.rollback(added.id).change.entry == entry.entry
    assert programs(only(store.reopen(added.id))) == {"npm"}


def test_an_editor_mends_a_broken_rule_and_a_refused_edit_is_kept(store, refl, tmp_path):
    entry = pulled(store, VAGUE, "enforce: {kind: comand, commands: [helm]}")
    assert "--edit" in refl("enforce", entry.id, code=2).err
    worse = editor_that(tmp_path, "f.read_text().replace('comand', 'regex')")
    assert "is kept in" in refl("enforce", entry.id, "--edit", env=worse, code=2).err
    mended = editor_that(tmp_path, "f.read_text().replace('comand', 'command')")
    refl("enforce", entry.id, "--edit", env=mended)
    assert programs(store.pending()[0]) == {"helm"}
    emptied = editor_that(tmp_path, "'enforce:'")
    refl("enforce", store.pending()[0].id, "--edit", env=emptied)
    assert store.pending()[0].summary == f"Stop enforcing: {VAGUE}"


def test_a_rule_can_be_narrowed_to_a_branch_which_weakens_it(store, keep, refl):
    entry = keep(VAGUE)
    refl("enforce", entry.id, "--command", "git commit")
    store.approve(store.pending()[0].id)
    shown = refl("enforce", entry.id, "--branch", "release/*").out
    assert "`git commit` on release/" in shown
    (rule,) = refl("diff", store.pending()[0].id, "--json").json["rules"]
    assert (rule["change"], rule["rule"]["branches"]) == ("weakened", ["release/*"])
