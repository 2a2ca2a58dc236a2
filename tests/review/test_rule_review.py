"""Rules as a reviewer sees them, with what they would have stopped."""

import json
import time

import pytest

from entries import repository
from refl import Store
from refl.propose.rule_changes import rule_changes
from refl.recall import episodes
from refl.recall.embedded import episode_file
from refl.review import recorded_calls, replay
from ruling import PNPM, VAGUE, only, programs, rules, worked
from suggesting import offer, suggestion
from support import GITHUB_TOKEN, git, user
from terminal import ENTER, Terminal


def replay_of(store, **fields):
    about = {key: fields.pop(key) for key in ("user", "project") if key in fields}
    change = only(store.enforce(only(store.remember(VAGUE, **about)).id, **fields))
    store.reject(change.id)
    with store._workspace() as workspace:
        workspace.inbox.move(change.id, "replaced", source="rejected")
    return store.replayer().of(change)[0].replay


def test_the_diff_says_what_the_rule_would_have_stopped(store, refl):
    change = only(store.remember(PNPM))
    assert "no calls are recorded" in refl("diff", change.id).out
    store.record(worked("ls", "git commit -m 'drop npm install'"))
    assert "would have stopped 0 of 2 calls" in refl("diff", change.id).out
    store.record(worked("cd web && npm install left-pad", ("a.js", "1"), session="s2"))
    out = refl("diff", change.id).out
    assert "Stops running `npm" in out and "stops: `npm" in out and "allows: " in out
    assert "would have stopped 1 of 4 calls" in out and "npm install left-pad" in out
    (rule,) = refl("diff", change.id, "--json").json["rules"]
    assert (rule["change"], rule["replay"]["stops"][0]["session"]) == ("added", "s2")
    assert "would have" not in refl("pending").out and "Stops running" in refl("pending").out
    store.approve(change.id)
    assert "left-pad" not in git(store.root, "log", "-p")


def test_archived_and_redacted_calls_are_replayed(backend, store):
    store.record(worked(f'TOKEN="{GITHUB_TOKEN}" npm ci', 'npm login --password "hunter2hunter2"'))
    with episodes.opened(store._layout) as kept:
        assert kept.compact(time.time() + 60).turns
    found = replay_of(store, commands="npm")
    assert (found.stopped, found.calls) == (2, 2) and GITHUB_TOKEN not in str(found)


def test_only_the_entrys_own_user_and_project_are_replayed(backend, store, tmp_path):
    shop, blog = (
        repository(tmp_path / n, f"https://example.invalid/{n}") for n in ("shop", "blog")
    )
    store.record(worked("npm i ana"), user="ana")
    store.record(worked("npm i bo"), user="bo")
    store.record(worked("npm i shop", session="s2", cwd=str(shop)))
    store.record(worked("npm i blog", session="s3", cwd=str(blog)))

    def stopped(**about):
        return {each.what for each in replay_of(store, commands="npm", **about).stops}

    assert stopped(user="ana") == {"npm i ana"}
    assert stopped(project=shop) == {"npm i shop"}
    assert stopped() == {"npm i shop", "npm i blog"}


def test_a_teams_change_is_replayed_over_the_persons_sessions(project, refl, monkeypatch, tmp_path):
    monkeypatch.chdir(project)
    team = Store.init(project)
    session = worked("npm install", cwd=str(project))
    (file := tmp_path / "s.json").write_text(json.dumps(session))
    refl("learn", file)
    change = only(team.remember(PNPM))
    assert "no calls are recorded" in refl("diff", change.id, "--store", project).out
    team.record(session)
    assert "would have stopped 1 of 1 call" in refl("diff", change.id).out


def test_edits_are_placed_in_their_project_or_that_is_said_to_be_a_guess(store, project):
    store.record(worked((project / "vendor/a.go", ""), (project / "b.go", ""), cwd=str(project)))
    gone = {"cwd": "/gone/shop", "repository": "https://example.invalid/shop"}
    store.record(worked(("/gone/shop/vendor/b.go", ""), session="s2", **gone))
    store.record(worked(("/gone/other/vendor/c.go", ""), session="s3"))
    found = replay_of(store, paths="/vendor/")
    assert {each.path for each in found.stops} == {"vendor/a.go", "vendor/b.go", "vendor/c.go"}
    assert (found.calls, found.guessed) == (4, 1)


def test_an_order_is_replayed_with_what_ran_and_what_was_asked_for(store):
    steps = "make lint", "git push", "sed -i s/a/b/ a.py", "git push origin one"
    store.record(worked(*steps))
    assert [e.what for e in replay_of(store, commands="git push", first="make lint").stops] == [
        "git push origin one"
    ]
    store.record(worked(user("Please run git push now."), "git push", session="s2"))
    found = replay_of(store, commands="git push")
    assert (found.stopped, found.asked_for) == (3, 1)


@pytest.mark.parametrize("module", [replay, recorded_calls])
def test_a_replay_that_runs_out_of_time_says_so(store, monkeypatch, module):
    store.record(worked("npm install"))
    monkeypatch.setattr(module, "MOST_SECONDS", -1)
    (found,) = store.replayer().of(only(store.remember(PNPM)))[:1]
    assert not found.replay.complete and "time ran out" in found.replay.in_words(found.change.rule)


def test_a_damaged_history_does_not_stop_the_review(store, refl):
    change = only(store.remember(PNPM))
    (store._layout.state / episode_file.FILE).write_bytes(b"not a database" * 100)
    assert "replay: not run. " in refl("diff", change.id).out


@pytest.mark.parametrize(
    ("was", "now", "fates"),
    [
        ({"commands": "npm"}, {"action": "warn"}, ["weakened"]),
        ({"commands": "npm"}, {"commands": "npm publish"}, ["weakened"]),
        ({"commands": "npm"}, {"unless": "npm view"}, ["weakened"]),
        ({"commands": "npm publish"}, {"commands": "npm|yarn"}, ["changed"]),
        ({"commands": "npm"}, {"instead": "pnpm"}, ["changed"]),
        ({"commands": "npm"}, {"commands": "yarn"}, ["added", "removed"]),
        ({"commands": "npm"}, {"paths": "a/"}, ["kept", "added"]),
        ({"content": "any"}, {"files": "*.ts"}, ["weakened"]),
        ({"content": "any", "files": "src/*.ts"}, {"files": "*.{ts,js}"}, ["changed"]),
        ({"paths": "gen/"}, {"paths": "gen/api/"}, ["weakened"]),
    ],
)
def test_a_rule_that_may_stop_less_is_called_weakened(store, keep, was, now, fates):
    entry = keep(VAGUE)
    store.approve(only(store.enforce(entry.id, **was)).id)
    assert [each.fate for each in rule_changes(only(store.enforce(entry.id, **now)))] == fates


def test_forgetting_an_entry_shows_that_its_rule_goes(store, keep, refl):
    change = only(store.forget(keep(PNPM).id))
    assert "No longer: Stops running" in refl("diff", change.id).out
    assert refl("diff", change.id, "--json").json["rules"][0]["change"] == "removed"


def test_a_rules_text_cannot_redraw_the_terminal(store, refl):
    change = only(
        store.enforce(only(store.remember(VAGUE)).id, commands="x", instead="a\x1b[2J\nb")
    )
    store.record(worked("x '\x1b[2J'"))
    for out in (refl("diff", change.id).out, refl("pending").out):
        assert "\x1b" not in out and "a\\x1b[2J\\nb" in out


def test_the_list_shows_the_rule_and_one_key_omits_it(store):
    store.record(worked("npm install left-pad", "ls"))
    store.remember(PNPM)
    store.remember(VAGUE)
    terminal = Terminal("review", size=(140, 24))
    terminal.shows("rule: Stops running `npm", "would have stopped 1 of 2 calls", "[o]mit rule")
    terminal.press(ENTER, "npm install left-pad", "enforce: as in words above", f"+ {PNPM}")
    assert "Stops running" not in terminal.press("o", "Now only a lesson")
    terminal.press("a", "Approved")
    terminal.press("q", "1 approved")
    assert (store.log()[0].text, rules(store.log()[0])) == (PNPM, [])


def test_the_list_approves_a_weakened_rule_only_as_such(store, keep):
    store.enforce(keep(PNPM).id, action="warn")
    store.remember(VAGUE)
    terminal = Terminal("review")
    assert "[o]mit" not in terminal.shows("weakened: Warns about", "was: Stops running")
    terminal.press("a", "Approved")
    assert rules(store.log()[0])[0]["action"] == "warn"


def test_a_suggestion_lands_at_once_only_with_the_rule_that_was_shown(store):
    offer(store, suggestion(PNPM, 0.9), suggestion("Never use yarn", 0.5))
    terminal = Terminal("review", "--suggestions")
    terminal.shows("Stops running `npm")
    terminal.press("t", "Approved")
    assert programs(store.log()[0]) == {"npm"}
    terminal.press("e", "take")
    terminal.press(".", "yarn.")
    terminal.press(ENTER, "needs a closer look", "Stops running `yarn")
    assert len(store.log()) == 1
