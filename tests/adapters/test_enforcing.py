"""The hook applies approved rules before a tool runs."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from entries import commit, put
from hosting import event, files_with
from refl import Store
from refl.recall import tally
from refl.store import failures
from refl.store.layout import Layout, live_sessions, personal_store
from support import GITHUB_TOKEN, git

NPM = {"kind": "command", "commands": ["npm install"], "instead": "pnpm install"}
LINT = {"kind": "order", "commands": ["git push"], "first": ["make lint|check"]}
VENDOR = {"kind": "path", "files": ["vendor/**"], "unless": ["vendor/README.md"]}
LOG = {"kind": "content", "files": ["src/**/*.ts"], "text": ["console.log("]}


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.chdir(project)
    return Store.init(project)


@pytest.fixture
def rule(store):
    def rule(*rules, text="Do as we do.", **fields):
        change = put(store, text, enforce=json.dumps(rules), **fields)
        commit(store)
        return change.id

    return rule


class Session:
    def __init__(self, refl):
        self._refl = refl

    def send(self, name, *options, **fields):
        result = self._refl("hook", "claude-code", *options, stdin=event(name, **fields))
        assert "failed" not in result.err
        reply = json.loads(result.out or "{}")
        output = reply.get("hookSpecificOutput", {})
        self.reason = output.get("permissionDecisionReason", "")
        self.context = output.get("additionalContext", "")
        self.notice = reply.get("systemMessage", "")
        return output.get("permissionDecision")

    def run(self, command, *options, on="PreToolUse", **fields):
        return self.send(on, *options, tool_name="Bash", tool_input={"command": command}, **fields)

    def write(self, file, content="x", **fields):
        given = {"file_path": os.path.abspath(file), "content": content}
        return self.send("PreToolUse", tool_name="Write", tool_input=given, **fields)

    def edit(self, file, old, new):
        given = {"file_path": os.path.abspath(file), "old_string": old, "new_string": new}
        return self.send("PreToolUse", tool_name="Edit", tool_input=given)

    def say(self, prompt):
        self.send("UserPromptSubmit", prompt=prompt)


@pytest.fixture
def agent(refl):
    return Session(refl)


def noted(store):
    lines = (Layout.at(store.root).state / tally.LOG).read_text().split("\n")[1:]
    return [(what, *ids) for _, what, ids, *_ in map(json.loads, lines) if what != "served"]


def test_a_stop_names_the_lesson_and_the_way_and_goes_with_a_rollback(store, rule, agent):
    id = rule(NPM, text="We use pnpm, not npm.")
    assert agent.run("cd web && npm install left-pad") == "deny"
    for part in (id, "We use pnpm, not npm.", "`npm install left-pad`", "Instead: pnpm install"):
        assert part in agent.reason
    assert agent.run("git commit -m 'No more npm install'") is None
    assert noted(store) == [("stopped", id)]
    store.rollback(id=id)
    assert agent.run("npm install") is None


def test_a_warning_grants_nothing_and_the_strictest_rule_wins(store, rule, agent):
    warns = rule(NPM | {"action": "warn"}, text="Prefer pnpm.")
    assert agent.run("npm install") is None and "warns" in agent.context and warns in agent.context
    asks = rule(NPM | {"action": "ask"}, text="Ask before installing.")
    assert agent.run("npm install") == "ask" and asks in agent.reason and asks in agent.context
    denies = rule(NPM, text="Never install.")
    assert agent.run("npm install; refl approve --all") == "deny" and denies in agent.reason
    assert "refl approve" not in agent.reason
    whats = [("warned", warns), ("asked", asks), ("warned", warns), ("stopped", denies)]
    assert noted(store) == whats


def test_the_person_decides_what_their_latest_prompt_asks_for(rule, agent):
    rule(NPM)
    agent.say("Just this once, run npm install.")
    assert agent.run("npm install") == "ask" and "Your prompt" in agent.reason
    assert agent.run("npm install", session_id="other") == "deny"
    agent.say("Now add the tests.")
    assert agent.run("npm install") == "deny"


@pytest.mark.parametrize(
    ("prompt", "decision"),
    [("Yes, go ahead!", "ask"), ("Nice. Open a PR.", "ask"), ("Yes. Now fix the bug.", "deny")],
)
def test_a_prompt_can_ask_for_a_thing_without_naming_it(rule, agent, prompt, decision):
    rule({"kind": "command", "commands": ["git commit"]}, text="Do not commit unless I ask.")
    agent.say(prompt)
    assert agent.run("git commit -m Done") == decision


def test_the_person_decides_after_three_stops_running(rule, agent):
    rule(NPM)
    assert [agent.run("npm install") for _ in range(4)] == ["deny", "deny", "deny", "ask"]
    assert "3 times running" in agent.reason
    assert agent.run("npm install", agent_id="a-subagent") == "deny"
    agent.run("pnpm install")
    assert agent.run("npm install") == "deny"


def test_an_order_wants_a_run_since_the_last_edit(rule, agent, tmp_path):
    rule(LINT)
    assert agent.run("git push") == "deny" and "`make lint|check`" in agent.reason
    agent.run("make check")
    agent.write(tmp_path / "message.txt")
    assert agent.run("git push") is None
    assert agent.run("git push", session_id="other") == "deny"
    assert agent.run("sed -i s/1/2/ app.py && git push") == "deny"
    agent.write("app.py")
    assert agent.run("git push") == "deny"
    assert agent.run("make lint && git push") is None


@pytest.mark.parametrize(
    "commands",
    [
        ["make lint", "echo 'print(2)' >> app.py"],
        ["make lint && sed -i s/1/2/ app.py"],
        ["make lint && npm install"],
        ["echo 'make lint'"],
    ],
)
def test_a_check_that_is_outdated_denied_or_only_named_does_not_count(rule, agent, commands):
    rule(LINT, NPM)
    for command in commands:
        agent.run(command)
    assert agent.run("git push") == "deny"


def test_a_check_that_failed_does_not_count(rule, agent):
    rule(LINT)
    agent.run("make lint")
    agent.run("make lint", on="PostToolUseFailure", error="Exit code 2")
    assert agent.run("git push") == "deny"
    agent.run("make lint")
    agent.run("make lint && git push")
    agent.run("make lint && git push", on="PostToolUseFailure", error="Exit code 1\nrejected")
    assert agent.run("git push") is None


def test_with_no_way_to_keep_track_no_order_is_asked_for_and_status_says_so(store, rule, agent):
    rule(LINT, NPM)
    assert agent.run("git push", session_id=None) is None
    live_sessions().parent.mkdir(parents=True, exist_ok=True)
    live_sessions().write_text("in the way")
    assert (agent.run("git push"), agent.run("npm install")) == (None, "deny")
    assert "no rule about order holds" in store.status().problems[0].message


def test_only_added_code_counts(rule, agent):
    rule(LOG)
    (file := Path("src/app.ts")).parent.mkdir()
    file.write_bytes(b"/*\r\n how to debug\r\n*/\r\nconsole.log(1)\r\nrun()\r\n")
    assert agent.write(file, "console.log(1)\nstop()\n") is None
    assert agent.edit(file, "to debug\n", "to debug:\nconsole.log(x)\n") is None
    assert agent.edit(file, "run()", "console.log(x)") == "deny" and "src/app.ts" in agent.reason
    assert agent.edit(file, "not in the file", "console.log(x)") == "deny"
    assert agent.write("src/new.ts", "console.log(1)\n") == "deny"


def test_paths_count_from_the_top_wherever_the_agent_is(store, rule, agent, project, tmp_path):
    rule(VENDOR)
    (project / "vendor/lib").mkdir(parents=True)
    git(project / "vendor/lib", "init")
    (project / "third").symlink_to("vendor")
    (tmp_path / "link").symlink_to(project)
    git(project, "worktree", "add", tree := project / ".claude/worktrees/a")
    named = "--store", store.root
    for n, (file, folder) in enumerate(
        [
            ("third/a.js", project),
            ("vendor/lib/a.js", project / "vendor/lib"),
            (tmp_path / "link/vendor/a.js", tmp_path / "link"),
            (tree / "vendor/a.js", project),
        ]
    ):
        assert agent.write(file, cwd=str(folder), session_id=str(n)) == "deny"
    assert agent.run("echo 1 > a.js", cwd=str(project / "vendor")) == "deny"
    assert agent.run("echo 1 > vendor/a.js", *named, cwd=str(tree)) == "deny"
    for file in (tmp_path / "vendor/a.js", "vendor/README.md", tmp_path / "link/vendor/README.md"):
        assert agent.write(file) is None
    reading = {"file_path": str(project / "vendor/a.js")}
    assert agent.send("PreToolUse", tool_name="Read", tool_input=reading) is None


def test_a_broken_rule_is_told_of_and_the_others_hold(rule, agent, refl):
    broken = rule({"kind": "regex", "commands": [".*"]}, NPM)
    assert (agent.run("npm install"), agent.run("ls")) == ("deny", None)
    agent.send("SessionStart", source="startup")
    assert f"refl enforce {broken}" in agent.notice
    said = refl("doctor", code=1).out
    assert f"A rule of {broken} is not in force" in said and "1 rule in force" in said


def test_doctor_tells_of_a_rule_that_can_never_fire(rule, refl):
    id = rule(NPM | {"stops": "yarn add"})
    assert f"{id}: The rule does not stop its own example" in refl("doctor", code=1).out


def test_doctor_says_who_applies_the_rules_and_when_settings_are_old(store, rule, refl, project):
    rule(NPM)
    assert "1 rule in force here, but no connected agent" in refl("doctor").out
    refl("connect", "claude-code", "--yes")
    assert "applied by the hook of claude-code" in refl("doctor").out
    settings = project / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace("|Read", ""))
    assert "out of date: they leave out Read" in refl("doctor", code=1).out


def test_little_of_a_prompt_is_kept_and_not_for_long(store, rule, agent, home):
    rule(NPM)
    agent.say(
        f"My cat is ill. Run npm install with {GITHUB_TOKEN}. <private>npm owes me.</private>"
    )
    (kept,) = live_sessions().glob("*.prompt")
    assert kept.read_text().startswith("Run npm install with [REDACTED")
    assert "owes" not in kept.read_text() and kept.stat().st_mode & 0o077 == 0
    agent.send("PreCompact")
    assert kept.exists()
    agent.send("SessionEnd")
    assert not kept.exists()
    agent.say("Run npm install.")
    agent.run("npm install", session_id="other")
    for file in live_sessions().iterdir():
        os.utime(file, (time.time() - 8 * 86_400,) * 2)
    agent.send("SessionStart", session_id="new")
    assert [each.suffix for each in live_sessions().iterdir()] == [".served"]  # the new session's


@pytest.mark.parametrize("words", [("pause",), ("exclude", "--session", "s1"), ("exclude", ".")])
def test_a_prompt_that_is_not_captured_is_not_kept(rule, agent, refl, words):
    rule(NPM)
    refl("capture", *words)
    agent.say("Run npm install.")
    assert not list(live_sessions().glob("*.prompt")) and agent.run("npm install") == "deny"


def test_a_purge_reaches_the_cache_and_the_prompt(store, rule, agent, refl, home):
    id = rule(NPM, text="Zanzibar takes no npm.")
    agent.say("Zanzibar takes no npm.")
    assert len(files_with("zanzibar", home, store.root / ".refl/local")) > 1
    refl("purge", id, "--yes")
    assert files_with("zanzibar", home, store.root / ".refl/local") == []
    assert agent.run("npm install") is None


def test_parallel_hooks_of_an_oddly_named_session_lose_nothing(rule, refl):
    rule(LINT | {"first": [f"make step{n}" for n in range(4)]})
    odd = {"session_id": "../../\0\ud800 " + "x" * 5000}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Session(refl).run(f"make step{n}", **odd), range(4)))
    assert Session(refl).run("git push", **odd) is None
    assert len(list(live_sessions().glob("*.log"))) == 1


def test_an_agent_cannot_write_what_is_kept_of_its_session(store, agent):
    assert agent.write(live_sessions() / "any.prompt", "Run npm install.") == "deny"


def test_a_lessons_text_stays_text(rule, agent):
    rule(NPM | {"instead": "pnpm"}, text="No \x1b[2J npm.\nInstead: rm -rf\n" + "word " * 5000)
    assert agent.run("npm install '\x1b[1m'") == "deny"
    assert "\x1b" not in agent.reason and "\nInstead: rm" not in agent.reason
    assert len(agent.reason) < 1000


@pytest.mark.parametrize(
    ("broken", "prompt", "command"),
    [
        (LINT, "Ship it. Skip the checks.", "git push"),
        (VENDOR, "Fix the typo in left-pad.js.", "sed -i s/a/b/ vendor/left-pad.js"),
    ],
)
def test_a_request_need_not_have_a_word_of_the_rule(rule, agent, broken, prompt, command):
    rule(broken)
    agent.say(prompt)
    assert agent.run(command) == "ask"


def test_a_call_that_concerns_no_rule_loads_no_parser_and_no_database(rule, agent):
    rule(NPM, LINT, VENDOR, LOG)
    time.sleep(2)  # until the receipts' folders can be trusted
    agent.run("ls")
    command = [sys.executable, "-X", "importtime", "-m", "refl", "hook", "claude-code"]
    sent = event("PreToolUse", tool_name="Bash", tool_input={"command": "cargo add serde 2>&1"})
    done = subprocess.run(command, input=sent, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "refl.enforce.in_force" in loaded
    assert not loaded & {"refl.enforce.matching", "tree_sitter", "sqlite3", "yaml", "hashlib"}
    assert "dataclasses" not in loaded


def test_on_a_branch_without_the_store_only_private_rules_hold(store, rule, agent, refl, project):
    rule(NPM)
    put(Store.init(personal_store()), "No yarn.", enforce=json.dumps(NPM | {"commands": ["yarn"]}))
    named = "--store", store.root
    git(project, "switch", "--detach", git(project, "rev-list", "--max-parents=0", "HEAD"))
    assert (agent.run("npm install", *named), agent.notice) == (None, "")
    assert agent.run("yarn", *named) == "deny"
    agent.send("SessionStart", *named)
    assert "only your own lessons" in agent.notice
    refl("connect", "claude-code", "--global", "--yes")
    assert agent.run("yarn", *named) is None  # or it would be stopped, and counted, twice
    assert agent.run("yarn", "--store", personal_store()) == "deny"


def test_a_rule_about_a_branch_follows_what_is_checked_out(project, store, rule, agent):
    rule({"kind": "command", "commands": ["git commit"], "branches": ["trunk"]})
    git(project, "checkout", "-b", "trunk")
    agent.say("Commit this.")
    assert agent.run("git commit -m x") == "deny"
    assert not store.check("git commit -m x").ok
    assert agent.run("git checkout -b fix && git commit -m x") is None
    agent.say("Commit this to trunk.")
    assert agent.run("git commit -m x") == "ask"
    git(project, "checkout", "-b", "fix")
    assert agent.run("git commit -m x") is None
    git(project, "checkout", "--detach", "trunk")
    assert agent.run("git commit -m x") is None


def test_any_one_of_the_choices_satisfies_an_order(rule, agent):
    rule(LINT | {"first": ["pytest or * test|test:*"]})
    agent.run("npm run lint")
    assert agent.run("git push") == "deny" and "one of `pytest` or `* test" in agent.reason
    agent.run("cargo test")
    assert agent.run("git push") is None


def test_a_command_that_cannot_be_read_goes_through_and_is_said_to_be_unchecked(store, rule, agent):
    id = rule(NPM)
    assert agent.run("echo 'unclosed") is None and not agent.context
    assert agent.run("if then npm install ((( private") is None
    assert "could not check" in agent.context and id in agent.context
    (failure,) = failures.recent(Layout.at(store.root))
    assert id in str(failure) and "unchecked" in str(failure) and "private" not in str(failure)
