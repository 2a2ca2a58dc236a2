"""The offer of a model: which one, when it is made, and that nothing is sent without a yes."""

import json
import os
import shutil

import pytest

import fake_agents
from fake_agents import claude_session, codex_session, work_on
from fake_servers import serving
from refl.learn import candidates
from refl.learn.offer import Offers
from refl.store import settings
from terminal import Terminal

QUESTION = "Let it read them"
TO_CLAUDE, TO_CODEX = "Look at the red page.", "Look at the blue page."


@pytest.fixture(autouse=True)
def no_real_agents(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    kept = [f for f in folders if not any(shutil.which(n, path=f) for n in ("claude", "codex"))]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))


@pytest.fixture
def claude(tmp_path, home, monkeypatch):
    claude_session(home, "a", TO_CLAUDE)
    return fake_agents.install(tmp_path / "bin", "claude", monkeypatch)


@pytest.fixture
def codex(tmp_path, home, monkeypatch):
    codex_session(home, "b", TO_CODEX)
    return fake_agents.install(tmp_path / "bin", "codex", monkeypatch)


def asking(*args, **env):
    terminal = Terminal(*args, size=(200, 60), **env)
    return terminal, terminal.shows(QUESTION)


def ends_unasked(*args, **env):
    terminal = Terminal(*args, **env)
    return terminal.wait() == 0 and QUESTION.encode() not in terminal.child.before


def offered(store, host):
    return [each.model for each in Offers(store.settings()).offer(host).candidates]


def test_a_first_learn_says_where_and_how_much_and_a_yes_is_kept(store, claude):
    terminal, screen = asking("learn", "--from", "claude-code")
    assert "To: Anthropic" in screen and "tokens for 1 session" in screen and "500,000" in screen
    assert claude() == []
    assert "changes it. " in terminal.press("y\n", "Nothing staged")
    assert terminal.wait() == 0
    assert settings.personal_file().read_text() == "claude_code_reader: claude\n"
    assert ends_unasked("learn", "--from", "claude-code")


def test_enter_means_no_and_only_models_choose_asks_again(store, home, claude):
    terminal, _ = asking("learn", f"{home}/.claude/projects/app/a.jsonl")
    terminal.press("\n", "One would find more: `refl models choose`")
    assert terminal.wait() == 0 and ends_unasked("learn", "--from", "claude-code")
    assert (store.settings()["claude_code_reader"], claude()) == ("none", [])
    terminal, _ = asking("models", "choose")
    terminal.press("y\n", "Saved")
    assert store.settings()["claude_code_reader"] == "claude"


def test_ctrl_c_is_no_answer(store, claude):
    terminal, _ = asking("learn", "--from", "claude-code")
    terminal.child.sendintr()
    assert terminal.wait() != 0
    assert (store.settings()["claude_code_reader"], claude()) == (None, [])


def test_connect_asks_too_but_its_yes_flag_is_not_that_yes(store, claude):
    assert ends_unasked("connect", "claude-code", "--yes")
    assert store.settings()["claude_code_reader"] is None
    store.connect("claude-code", undo=True)
    terminal = Terminal("connect", "claude-code", size=(200, 60))
    terminal.shows("Go ahead?")
    terminal.press("y\n", QUESTION)
    terminal.press("y\n", "Connected claude-code")
    assert (store.settings()["claude_code_reader"], claude()) == ("claude", [])


def test_outside_a_terminal_nothing_is_asked_or_sent(store, home, refl, claude):
    for line in ("connect claude-code", "learn --from claude-code", "doctor"):
        assert QUESTION not in refl(*line.split(), stdin="y\ny\n").out
    assert "refl config claude_code_reader" in refl("models", "choose", stdin="y\n", code=2).err
    work_on(store, claude_session(home, "later", TO_CLAUDE))
    assert (store.settings()["claude_code_reader"], claude()) == (None, [])


@pytest.mark.parametrize("flags", ["--json", "--dry-run", "--model none"])
def test_these_runs_do_not_ask(store, claude, flags):
    assert ends_unasked("learn", "--from", "claude-code", *flags.split())
    assert claude() == []


@pytest.mark.parametrize(
    ("key", "value"), [("reflection_model", "none"), ("model", "codex"), ("model_reads", "lessons")]
)
def test_a_setting_that_already_decides_is_not_questioned(store, claude, key, value):
    assert Offers(store.settings()).for_host("claude-code")
    store.configure(key, value)
    assert Offers(store.settings()).for_host("claude-code") == []


@pytest.mark.parametrize("line", ["claude_code_reader: claude", "daily_tokens: 9999999"])
def test_a_cloned_store_cannot_say_yes(store, refl, claude, line):
    with open(store.root / "refl.yaml", "a") as file:
        file.write(f"{line}\n")
    assert "personal setting" in refl("learn", "--from", "claude-code", code=2).err
    assert claude() == []


def test_a_host_is_offered_only_its_own_vendor(store, claude, codex):
    hosts = ("claude-code", "codex", "hermes", "other")
    assert [offered(store, host) for host in hosts] == [["claude"], ["codex"], [], []]


def test_a_yes_holds_for_that_hosts_sessions_alone(store, home, claude, codex):
    store.configure("claude_code_reader", "claude")
    assert store.learn(host="all").without_model == ["codex"]
    work_on(store, claude_session(home, "c", "Look at the green page."))
    first, second = (call["input"] for call in claude())
    assert (TO_CLAUDE in first, "green page" in second, codex()) == (True, True, [])
    assert TO_CODEX not in first + second


def test_a_later_yes_reads_what_only_the_rules_had_read(store, claude):
    store.learn(host="claude-code")
    store.configure("claude_code_reader", "claude")
    assert [store.learn(host="claude-code").user_turns for _ in range(2)] == [1, 0]
    assert len(claude()) == 1


def test_the_variable_that_turns_models_off_overrides_a_yes(store, claude, monkeypatch):
    store.configure("claude_code_reader", "claude")
    monkeypatch.setenv("REFL_MODEL", "none")
    assert (store.learn(host="claude-code").user_turns, claude()) == (1, [])


def test_a_local_server_is_offered_for_any_host_and_is_sent_no_key(store, claude, monkeypatch):
    names = ["qwen3:8b", "qwen3:1b", "embed-8b", "gpt-oss:120b-cloud", "9b || command:rm"]
    listing = json.dumps({"data": [{"id": name} for name in names]}).encode()
    monkeypatch.setenv("REFL_API_KEY", "a-key-for-elsewhere")
    with serving(lambda _: (200, {}, listing)) as (address, requests):
        monkeypatch.setenv("REFL_LOCAL_SERVERS", f"{address}/v1")
        assert offered(store, "other") == [f"{address}/v1#qwen3:8b"]
        assert offered(store, "claude-code") == ["claude", f"{address}/v1#qwen3:8b"]
    assert not any("Authorization" in each.headers for each in requests)


@pytest.mark.parametrize("body", [b"<html>", b"[]", b'{"data": [1]}', b'{"data": null}'])
def test_another_program_on_a_usual_port_is_no_model(monkeypatch, body):
    with serving(lambda _: (200, {}, body)) as (address, requests):
        monkeypatch.setenv("REFL_LOCAL_SERVERS", address)
        assert (candidates.on_this_machine(), len(requests)) == ([], 1)


@pytest.mark.parametrize(
    ("file", "text", "models"),
    [
        (
            ".hermes/config.yaml",
            "model: {provider: openrouter, default: acme/large}",
            ["https://openrouter.ai/api/v1#acme/large"],
        ),
        (
            ".hermes/config.yaml",
            "model: {provider: custom, default: m, base_url: 'https://llm.invalid/v1/'}",
            ["https://llm.invalid/v1#m"],
        ),
        (
            ".hermes/config.yaml",  # the address is left from a former provider
            "model: {provider: nous, default: m, base_url: 'https://openrouter.ai/api/v1'}",
            [],
        ),
        (".hermes/config.yaml", "model: {default: m, base_url: 'https://u:key@llm.invalid'}", []),
        (".hermes/config.yaml", "model: [", []),
        (
            ".openclaw/openclaw.json",
            '{ // mine\n\tagents: {defaults: {model: {primary: "anthropic/large"},},},\n}',
            ["https://api.anthropic.com/v1#large"],
        ),
        (
            ".openclaw/openclaw.json",
            '{agents: {defaults: {model: "own/m"}},'
            ' models: {providers: {own: {baseUrl: "https://llm.invalid/v1"}}}}',
            ["https://llm.invalid/v1#m"],
        ),
        (".openclaw/openclaw.json", "{}", []),
    ],
)
def test_the_endpoint_that_a_host_is_set_to_use(store, home, file, text, models):
    (home / file).parent.mkdir()
    (home / file).write_text(text)
    assert offered(store, file[1:].partition("/")[0]) == models


def test_the_amount_leaves_out_what_would_not_be_read(store, home, claude):
    before = Offers(store.settings()).offer("claude-code").amount
    script = claude_session(home, "script", TO_CLAUDE)
    script.write_text(script.read_text().replace("{", '{"entrypoint": "sdk-cli", ', 1))
    claude_session(home, "broken").write_text("not JSON\n")
    assert Offers(store.settings()).offer("claude-code").amount == before
    assert Offers(store.settings(), scripted=True).offer("claude-code").amount.sessions == 2
