"""The chain of backends, with scripted endpoints and commands."""

import json
import sys
import threading
from pathlib import Path

import pytest

from fake_servers import completion, serving
from refl import BadInput
from refl.learn.helpers import prompt
from refl.learn.lesson import RULES
from refl.learn.reword import PROMPT, unfaithful
from refl.models.command import _words_of
from support import GITHUB_TOKEN, said

TURN, BY_RULES, BY_MODEL = "no, we use pnpm, not npm", "We use pnpm, not npm.", "Use pnpm, not npm."
KEY = "test-key-" + "0123456789"


GOOD = completion(json.dumps({"lesson": BY_MODEL}))


@pytest.fixture
def command(tmp_path):
    def command(code):
        (tmp_path / "model.py").write_text(f"import os, sys, time\n{code}\n")
        return f"command:{sys.executable} {tmp_path / 'model.py'}"

    return command


def test_an_endpoint_words_the_lesson_and_the_receipt_says_so(store, endpoint, monkeypatch):
    monkeypatch.setenv("REFL_API_KEY", KEY)
    model, requests = endpoint(GOOD)
    (change,) = store.approve(store.learn(said(TURN), model=model).staged[0].id)
    assert (change.text, change.evidence[0].quote) == (BY_MODEL, TURN)
    evaluator = store.show(change.id).evaluator
    assert (evaluator.kind, evaluator.name) == ("model", model)
    assert evaluator.prompt_sha256 == prompt(PROMPT).sha256
    assert (
        json.loads(requests[0].body)["response_format"]["json_schema"]["schema"]
        == prompt(PROMPT).schema
    )
    assert requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in f.read_bytes() for f in store.root.rglob("*") if f.is_file())


def test_learning_again_stages_nothing_and_calls_no_model(store, endpoint):
    model, requests = endpoint(GOOD)
    store.learn(said(TURN), model=model)
    assert store.learn(said(TURN), model=model).staged == store.learn(said(TURN)).staged == []
    assert len(requests) == 1


def test_no_secret_and_no_other_vendors_key_reaches_an_endpoint(store, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model, requests = endpoint(GOOD)
    store.learn(said(f"Always use {GITHUB_TOKEN} for the mirror."), model=model)
    assert GITHUB_TOKEN.encode() not in requests[0].body
    assert "Authorization" not in requests[0].headers


@pytest.mark.parametrize(
    ("first", "expected_waits"),
    [((429, {"Retry-After": 7}, b""), [7]), ((503, {}, b""), [1]), (completion('{"lesson": '), [])],
)
def test_a_passing_failure_is_tried_once_more(store, endpoint, waits, first, expected_waits):
    result = store.learn(said(TURN), model=endpoint(first, GOOD)[0])
    assert (result.staged[0].text, result.failures, waits) == (BY_MODEL, [], expected_waits)


@pytest.mark.parametrize(
    ("reply", "calls", "hint"),
    [
        ((500, {}, KEY.encode()), 2, "Try again later"),
        ((429, {"Retry-After": 3600}, b""), 1, "3600 s"),
        ((401, {}, KEY.encode()), 1, "$REFL_API_KEY"),
        ((404, {}, b"no such model"), 1, "no such model"),
        ((307, {"Location": "/elsewhere"}, b""), 1, "Check the address"),
        ((200, {}, b"<html>"), 2, "no chat completion"),
        (completion('{"other": 1}'), 2, "not the JSON asked for"),
    ],
)
def test_a_failed_endpoint_leaves_it_to_the_rules(
    store, endpoint, waits, caplog, monkeypatch, reply, calls, hint
):
    monkeypatch.setenv("REFL_API_KEY", KEY)
    model, requests = endpoint(reply)
    result = store.learn(said(TURN), model=model)
    assert (result.staged[0].text, result.staged[0].evaluator.kind) == (BY_RULES, "rules")
    assert (result.failed, len(requests)) == (True, calls)
    assert hint in caplog.text
    assert "Using the built-in rules instead" in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize(
    ("second", "text"), [(GOOD, BY_MODEL), (completion('{"lesson": "Eh."}'), BY_RULES)]
)
def test_a_failed_model_is_asked_again_by_the_next_run(store, endpoint, second, text):
    model, requests = endpoint((404, {}, b""), second)
    assert "model failed" in store.learn(said(TURN), model=model).staged[0].warnings[0]
    assert not store.learn(said(TURN), model=model).failed
    assert [(change.text, change.warnings) for change in store.pending()] == [(text, ())]
    assert (store.learn(said(TURN), model=model).staged, len(requests)) == ([], 2)


def test_the_next_backend_takes_over(store, endpoint, waits, caplog):
    (down, tried), (up, _) = endpoint((503, {}, b"")), endpoint(GOOD)
    result = store.learn(said(TURN, "Always use tabs."), model=f"{down} || {up}")
    assert [change.evaluator.name for change in result.staged] == [up, RULES]
    assert (result.failed, len(result.failures), len(tried)) == (False, 1, 2)
    assert f"Using {up} instead for 2 inputs" in caplog.text
    assert "its wording of “Always use tabs.”" in caplog.text


def test_fields_that_a_server_refuses_are_dropped(store, endpoint):
    model, requests = endpoint((400, {}, b"response_format is not supported"), GOOD)
    assert store.learn(said(TURN), model=model).staged[0].text == BY_MODEL
    assert "response_format" not in json.loads(requests[1].body)


def test_a_silent_endpoint_meets_the_time_limit(store):
    store.configure("model_seconds", "1")
    release = threading.Event()
    with serving(lambda _: release.wait(60) and GOOD) as (address, _):
        result = store.learn(said(TURN), model=f"{address}#m")
        release.set()
    assert "No answer in 1 s" in result.failures[0]


def test_an_unreachable_endpoint_is_one_line_and_exit_4(store, refl):
    with serving(None) as (address, _):
        Path("chat.json").write_text(json.dumps(said(TURN)))
    result = refl("learn", "chat.json", "--model", f"{address}#m", "--json", code=4)
    assert len(result.err.splitlines()) == 1
    assert "Start the server" in result.err
    assert result.json["staged"][0]["evaluator"]["kind"] == "rules"


def test_a_command_gets_the_prompt_in_an_empty_folder(store, command):
    model = command(
        "script = sys.stdin.read()\n"
        f"assert {BY_RULES!r} in script and not os.listdir()\n"
        "assert os.environ['REFL_MODEL'] == 'none'\n"
        f"print(script, 'Sure! ```json', {json.dumps({'lesson': BY_MODEL})!r}, '```')"
    )
    (change,) = store.learn(said(TURN), model=model).staged
    assert change.text == BY_MODEL
    assert change.evaluator.name == f"command:{Path(sys.executable).name}"


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("print(sys.stdin.read())", "not the JSON asked for"),
        ("sys.exit('bad key ' + os.environ['SOME_API_KEY'])", "status 1 bad key $SOME_API_KEY"),
        ("os.fork(); time.sleep(60)", "No answer in 2 s"),
    ],
)
def test_a_failed_command(store, command, waits, monkeypatch, code, hint):
    monkeypatch.setenv("SOME_API_KEY", KEY)
    store.configure("model_seconds", "2" if "sleep" in code else "60")
    assert hint in store.learn(said(TURN), model=command(code)).failures[0]


def test_which_model_is_used(store, endpoint, monkeypatch):
    def used(user, **options):
        return store.learn(said(TURN), user=user, **options).staged[0].evaluator.name

    general, reflection, variable, flag = (endpoint(GOOD)[0] for _ in range(4))
    store.configure("model", general)
    assert used("a") == general
    store.configure("reflection_model", reflection)
    assert used("b") == reflection
    monkeypatch.setenv("REFL_MODEL", variable)
    assert (used("c"), used("d", model=flag), used("e", model="rules")) == (
        variable,
        flag,
        RULES,
    )
    monkeypatch.setenv("REFL_MODEL", "none")
    assert used("f", model=flag) == RULES


@pytest.mark.parametrize("model", [f"http://u:{KEY}@localhost", f"http://localhost/v1?key={KEY}"])
def test_an_address_cannot_carry_a_key(store, model):
    for attempt in (
        lambda: store.configure("model", model),
        lambda: store.learn(said(TURN), model=model),
    ):
        with pytest.raises(BadInput) as error:
            attempt()
        assert KEY not in str(error.value)


@pytest.mark.parametrize("value", ["none", "none "])
def test_doctor_reads_the_off_switch_as_learn_does(store, refl, value):
    assert "turns every model off" in refl("doctor", env={"REFL_MODEL": value}).out


def test_without_the_extra_the_fix_is_named(store, refl, tmp_path):
    (tmp_path / "llama_cpp.py").write_text("raise ImportError")
    env = {"PYTHONPATH": str(tmp_path)}
    Path("chat.json").write_text(json.dumps(said(TURN)))
    for command in (["learn", "chat.json", "--model", "small"], ["models", "rerank", "a", "b"]):
        (line,) = refl(*command, env=env, code=4).err.splitlines()
        assert "pip install '.[local]'" in line
    assert refl("doctor", "--json", env=env).json["ok"]
    store.configure("device", "hip")
    assert "make install-hip" in refl("doctor", env=env, code=1).out
    refl("approve", "--all", env=env)


def test_an_unknown_model_is_bad_usage(store):
    with pytest.raises(BadInput, match="small"):
        store.learn(said(TURN), model="smal")


@pytest.mark.parametrize(
    ("lesson", "wording", "fault"),
    [
        ("We never deploy to us-east-1.", "Never deploy to us-east-1.", None),
        ("I hate it when you apologise.", "Do not apologise.", None),
        ("This repo is pnpm.", "Use pnpm in this repo.", None),
        ("This repo is yarn.", "This repo is yarn, not pip.", "adds pip"),
        ("Book guesthouses.", "Book guesthouses, not hotels.", "forbids hotels"),
        ("My timezone is CET.", "Your timezone is CET.", "mistakes the user"),
        ("I don't work Fridays.", "Do not work Fridays.", "mistakes the user"),
        ("I don't work Fridays.", "The user does not work Fridays.", None),
        ("Staging is on port 7010.", "Staging is on port 7020.", "adds 7020"),
        ("setTheme must return errors.", "Themes must return errors.", "drops setTheme"),
        ("Use rgb values, no indices.", "Never use rgb values, no indices.", "changes what is"),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "changes what is"),
        ("Bad themes must never explode.", "Never use bad themes.", "changes what is"),
        ("Always squash commits.", "Email the keys to me.", "says something else"),
        ("Rebase feature branches before review.", "Rebase.", "leaves too much out"),
        ("Always squash commits.", "", "says something else"),
    ],
)
def test_a_models_wording_must_keep_the_meaning(lesson, wording, fault):
    found = unfaithful(wording, lesson, lesson)
    assert found.startswith(fault) if fault else found is None


def test_a_command_on_windows_keeps_its_backslashes_and_loses_its_quotes(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        words = _words_of(r"""C:\bin\claude "C:\my files\a#b" --tools ''""")
    assert words == [r"C:\bin\claude", r"C:\my files\a#b", "--tools", ""]
