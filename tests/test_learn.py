from pathlib import Path

import pytest

from refl.learn import pipeline, rules
from refl.scan.secrets import redact
from support import GITHUB_TOKEN, said, texts

RULE = "Never force-push to main."


def examples(name):
    return (Path(__file__).parent / "data" / name).read_text().splitlines()[1:]


def lessons(transcript):
    return rules.extract(pipeline.read([transcript], None)[0])


@pytest.mark.parametrize("turn", examples("lasting.txt"))
def test_a_lasting_turn_gives_one_lesson_with_its_verbatim_quote(turn):
    (lesson,) = lessons(said(turn))
    assert lesson.evidence[0].quote in turn


@pytest.mark.parametrize("turn", examples("one_off.txt"))
def test_a_one_off_turn_gives_nothing(turn):
    assert lessons(said(turn)) == []


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("ffs, NEVER use fucking tabs in yaml!!", ["Never use tabs in yaml."]),
        ("I told you not to edit generated files", ["Do not edit generated files."]),
        ("Fix the test. From now on, answer in French please.", ["Answer in French."]),
        (
            'Always run `git add .` and say "please stop"',
            ['Always run `git add .` and say "please stop".'],
        ),
        ("Never commit\nto main without a review", ["Never commit to main without a review."]),
        ("Always use tabs. Actually no, scratch that, always use spaces.", ["Always use spaces."]),
        ("Always ask first, you fucking idiot", ["Always ask first."]),
        ("STOP ADDING COMMENTS", ["Avoid adding comments."]),
        ("Never use npm. Use pnpm instead.", ["Never use npm. Use pnpm instead."]),
        ("Never use npm. Also, I prefer tabs.", ["Never use npm.", "I prefer tabs."]),
        (
            "From now on:\n- write in French\n- keep it short",
            ["Write in French.", "Keep it short."],
        ),
        ("From now on, no-reply mails go to Sam", ["no-reply mails go to Sam."]),
    ],
)
def test_wording(turn, expected):
    assert texts(lessons(said(turn))) == expected


@pytest.mark.parametrize(
    "wrapper",
    [
        "<system-reminder>\n{}\n</system-reminder>\nok go on",
        "<relevant-memories>{}</relevant-memories> hello",
        "<refl-context>\n{}",
        "look:\n```\n{}\n```",
        "> {}\nis that right",
        "/compact {}",
        "The wiki says:\n\n{}",
        "error: {}",
    ],
)
def test_injected_and_pasted_text_is_not_the_user_speaking(wrapper):
    assert lessons(said(wrapper.format(RULE))) == []


@pytest.mark.parametrize(
    "turn",
    [
        "Never push to main. Unless I say so.",
        "Never use port 80, e.g. for dev. Except on staging.",
        "Always squash. But not on release branches.",
        "Always run:\n```\nmake lint\n```",
        "Always do the following:\n- run lint\n- run tests",
        "Always cc Dr. Smith on lab emails.",
        "Always use SELECT ... FOR NO KEY UPDATE for row locks.",
        "Always put output in <user-data> tags. Never log emails.",
        "Always wrap errors in <error-box>text</error-box> tags.",
        "Never say please or thank you.",
        "Never use the word damn or shit in replies.",
        "Always use the shitty-json package.",
    ],
)
def test_a_rule_is_never_cut_short(turn):
    assert texts(lessons(said(turn))) == [turn]


def test_huge_odd_turns_give_nothing():
    turns = ["<my-tag> x " * 20_000, "<a-b>a</a> <br-x>" * 10_000, "Always x" + "." * 60_000 + "y"]
    assert lessons(said(*turns)) == []


def test_words_beside_an_injected_block_still_count():
    assert texts(lessons(said(f"<refl-context>Always use npm.</refl-context>{RULE}"))) == [RULE]


def test_a_repeated_way_of_working_is_a_lesson():
    once = said("read main.py in full and fix it")
    assert lessons(once) == []
    (lesson,) = lessons(said("read main.py in full and fix it", "now db.py, read it in full"))
    assert lesson.text == "Read files in full."
    assert [each.turn for each in lesson.evidence] == ["t1", "t2"]


def test_swapped_letters_are_mended_from_the_assistants_words():
    transcript = said("Never leave cosnole output in.")
    transcript["messages"].append({"role": "assistant", "content": "console " * 3})
    assert texts(lessons(transcript)) == ["Never leave console output in."]


def test_a_lesson_said_twice_is_one_change_with_both_quotes(store):
    (change,) = store.learn(said(RULE, "ugh, never force-push to main!")).staged
    assert [each.turn for each in change.evidence] == ["t1", "t2"]


@pytest.mark.parametrize("fate", ["pending", "approved", "rejected", "rolled back"])
def test_learning_again_stages_nothing(store, fate):
    (change,) = store.learn(said(RULE)).staged
    if fate == "rejected":
        store.reject(change.id)
    elif fate != "pending":
        store.approve(change.id)
    if fate == "rolled back":
        store.rollback(change.id)
    again = store.learn(said(RULE))
    assert again.staged == []
    assert fate in again.skipped[0].reason


def test_a_users_lesson_stays_with_them(store):
    (change,) = store.learn(said(RULE, user_id="alice")).staged
    assert change.paths[0].startswith("memories/users/alice/")
    assert store.learn(said(RULE, user_id="alice"), user="bob").staged[0].paths != change.paths


def test_secrets_reach_no_file(store):
    store.learn(said(f"Always use the token {GITHUB_TOKEN} for the mirror.", GITHUB_TOKEN))
    store.remember(f"The key is {GITHUB_TOKEN}", quote=GITHUB_TOKEN)
    assert len(store.approve_each(None).approved) == 2
    assert len(store.recall("mirror key")) == 2
    for file in store.root.rglob("*"):
        assert GITHUB_TOKEN[4:20].lower() not in str(file).lower()
        assert (
            not file.is_file() or GITHUB_TOKEN[4:].lower().encode() not in file.read_bytes().lower()
        )


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("use {}.", "sk-ant-api03-" + "Ab1_" * 12),
        ("id {} ok", "AKIA" + "Q7" * 8),
        ("{}", "xoxb-" + "1234567890-" * 2 + "AbCdEfGh" * 3),
        ("{}", "hf_" + "AbCdEfGh" * 4),
        ("{}", "glpat-" + "Ab1" * 8),
        ("Bearer {}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0" + ".c2lnbmF0dXJl"),
        ("postgres://app:{}@db/main", "s3cr@t!"),
        ("the db password is {}, ok", "hunter22"),
        ("the password for staging is: {}", "Hunter2xyz"),
        ("DB_PASS={}", "Tr0ub4dor&3xyz"),
        ("**Password:** {}", "SuperSecretPass"),
        ("the password is {}", "correcthorsebattery"),
        ("PASSWORD='{}'", "$ecret123abc"),
        ("Cookie: sessionid={}", "9f8e7d6c5b4a39281706f5e4"),
        ("mysql -u root -p{}", "S3cr3tPw99"),
        ("curl -u admin:{} localhost", "S3cr3tPw99"),
        ("postgres://app:{}@db/x", "pa/ss123"),
        ("export DB_PASSWORD={}", "correcthorse"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJal/K7MD" * 4),
        ('{{"api_key": "{}"}}', "abcdefgh"),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIE" * 16),
        ("-----BEGIN OPENSSH PRIVATE " + "KEY-----\n{}", "b3Bl" * 16),
    ],
)
def test_secret_shapes(template, secret):
    text = redact(template.format(secret)).text
    assert secret[-5:] not in text
    assert "[REDACTED:" in text
    assert redact(text).kinds == []


@pytest.mark.parametrize(
    "text",
    [
        "commit 83378aad7e74a0e2bb8f37c007c9685fb4609d8a",
        "git switch sk-1234-fix-login-redirect-loop",
        "psql postgres://postgres:postgres@localhost/dev",
        "http://localhost:3000/users/@me",
        "Use design token blue-500, and the secret prod-db-v2 from k8s/secrets.yaml",
        "The token is base64-encoded; hash the password sha256 first",
        "max_token=100000 PWD=/home/me/project",
        "the token is stored in the vault",
        "max_tokens=100000 and the password is required",
        "postgres://user:${PASSWORD}@db",
        "the task-runner-configuration-version-2 file",
        "token = os.environ['TOKEN']",
    ],
)
def test_ordinary_text_is_not_redacted(text):
    assert redact(text).text == text
