import pytest

from refl.secrets import locate, redaction
from support import GITHUB_TOKEN, chat, ran, said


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
    text = redaction(template.format(secret)).text
    assert secret[-5:] not in text
    assert "[REDACTED:" in text
    assert redaction(text).kinds == []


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
    assert redaction(text).text == text


def test_secrets_in_commands_and_other_answers_are_redacted(store):
    answer = {"role": "assistant", "content": "No idea.", "shadow_content": f"Try {GITHUB_TOKEN}."}
    transcript = chat(
        "Publish it.",
        ran("pub push", "error: TOKEN is not set", 1),
        ran(f"TOKEN={GITHUB_TOKEN} pub push"),
        answer | {"expert_content": f"Log in to mirror 2 with {GITHUB_TOKEN} first."},
    )
    assert len(store.learn(transcript).staged) == 2
    files = [file for file in store.root.rglob("*") if file.is_file()]
    assert not any(GITHUB_TOKEN.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + "Q" * 16,
        "aws_secret_key = '" + "aB3/+cD4eF" * 4 + "'",
        "AccountKey=" + "aB3/+cD4eFg" * 8,
        "M" + "aB3_c" * 5 + ".aB3-cD." + "aB3-cD4_e" * 3,
        "glpat-" + "ab_c-" * 4,
        "eyJhbGciOiJub25lIn0" + ".eyJhIjoxfQ.c2ln",
        "a1" * 16 + "-us1",
        "SG." + "aB3_cD4-eFg" * 2 + "." + "a" * 43,
        "https://hooks.slack.com" + "/services/T01/B01/abc",
        "sq0csp-" + "aB3_cD4-eF" * 4 + "abc",
        "12345678:" + "aB3_cD-" * 5,
        "SK" + "a1" * 16,
    ],
)
def test_the_quick_look_lets_no_vendors_shape_past(secret):
    assert redaction(secret, code=True).kinds
    assert {line for line, _, _ in locate(f"a\n{'b ' * 2000}{secret}\n")} == {2}
