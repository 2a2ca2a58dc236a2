import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refl.secrets import ALLOWLIST, locate, redact, redaction
from refl.secrets.structures import redact_data

DEVELOPMENT_SET = Path(__file__).parents[2] / "benchmark/data/secrets-dev.jsonl"
CASES = [json.loads(line) for line in DEVELOPMENT_SET.read_text("utf-8").splitlines()]
PASSWORD, TOKEN = "Tr0ub4dor&3x", "q7Lm2Xv9" + "Rt4Bn8Kc" + "3Wz6Hd1J"
BEGIN, LINE = "-----BEGIN RSA PRIVATE " + "KEY-----", "MIIEv+Q2" * 8


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ('db_password   = "{}"', PASSWORD),
        ("'password' => '{}',", PASSWORD),
        ("<password>{}</password>", PASSWORD),
        (r"{\"password\": \"{}\", \"port\": 1}", PASSWORD),
        ("- name: DB_PASSWORD\n  value: {}\n- name: PORT", PASSWORD),
        ("- value: {}\n  name: DB_PASSWORD", PASSWORD),
        ("SECRET_KEY_BASE={}", "9f8e7d6c" * 8),
        ("password: {}", "%Xk29fjq8"),
        ("     1\t{}", f"{BEGIN}\n     2\t{LINE}\n     3\t{LINE}"),
        ("$ tail key\n{}\n$ ls", f"{LINE}\nAb3=\n{BEGIN.replace('BEGIN', 'END')}"),
        ("sshpass -p {} ssh deploy@web", PASSWORD),
        ("curl -u {}: https://api.example.com", TOKEN),
        ("https://hooks.example.com/services/T01/{}", TOKEN),
        ("Cookie: theme=dark; _session={}; lang=en", TOKEN),
        ("Charge {} today.", "4111 1111 " + "1111 1111"),
        ("Server=db;Password={};Encrypt=true", "maplewalnut"),
        ("name,password\nbob,{}\n", PASSWORD),
        ("INSERT INTO users (name, password) VALUES ('bob', '{}');", PASSWORD),
        ("I made a new key, {}, so use that.", TOKEN),
        ("DB_PASSWORD={}", "{" + TOKEN),
        ("密码是{}", PASSWORD),
        ("Deploy with {} now.", "dckr_pat_" + TOKEN),
    ],
)
def test_28_the_secret_goes_and_nothing_else(template, secret):
    text, (kind,) = redaction(template.replace("{}", secret))
    assert text == template.replace("{}", f"[REDACTED:{kind}]")


@pytest.mark.parametrize(
    "shown",
    [
        lambda text: "Bash " + json.dumps({"command": f"cd app\n{text}"}),
        lambda text: "".join(f"    12→{line}\n" for line in text.split("\n")),
        lambda text: "".join(f"deploy/app.yml:12:{line}\n" for line in text.split("\n")),
        lambda text: "".join(f"+{line}\n" for line in text.split("\n")),
    ],
    ids=["as an argument", "numbered", "by grep", "in a diff"],
)
@pytest.mark.parametrize(
    "template",
    ['get(url, auth=("me", "{}"))', "- name: DB_PASS\n  value: {}", "<password>\n {}\n</password>"],
)
def test_28_however_a_tool_shows_it(shown, template):
    assert redact(shown(template.format(PASSWORD))) == shown(template.format("[REDACTED:secret]"))


def test_28_nearly_all_of_the_development_set_is_redacted():
    cases = [(each["text"], "".join(each["secret"])) for each in CASES if "secret" in each]
    leaks = [text for text, x in cases if x[-6:] in redact(text.replace("{secret}", x))]
    assert len(leaks) <= 0.04 * len(cases), leaks


def test_29_prose_and_code_that_only_speak_of_secrets_are_unchanged():
    harmless = [each["text"] for each in CASES if "secret" not in each]
    assert "To reset a password: contact the helpdesk." in harmless
    assert list(map(redact, harmless)) == harmless


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(CASES), st.sampled_from(["", " ", "\n", '"'])), max_size=5),
    st.booleans(),
)
def test_a_redacted_text_stays_as_it_is(parts, code):
    text = "".join(
        x["text"].replace("{secret}", "".join(x.get("secret", ""))) + y for x, y in parts
    )
    once = redaction(text, code=code).text
    assert redaction(once, code=code) == (once, [])


@pytest.mark.parametrize(
    "line",
    [
        f'password = "{PASSWORD}"',
        f"sshpass -p {PASSWORD} ssh web",
        "card = '4111 1111 " + "1111 1111'",
        f'DB_TOKEN="{TOKEN}"  # {ALLOWLIST}',
        f'HEADER = "{BEGIN}"',
    ],
)
def test_in_code_a_name_or_a_place_is_not_enough(line):
    assert redaction(line, code=True).text == line
    assert not list(locate(line))


def test_28_in_parsed_data_a_value_is_read_with_its_name_or_its_command():
    def data(secret):
        return {
            "env": {"DB_PASS": secret, "PORT": 5432, "HOME": "/home/me"},
            "pairs": [{"name": "API_KEY", "value": secret}],
            "command": ["sshpass", "-p", secret, "ssh", "web"],
            "kept": {"password": PASSWORD},
        }

    assert redact_data(data(PASSWORD), opaque=["kept"]) == data("[REDACTED:secret]")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ('password: "{}"', "purple kettle on tuesday"),
        ('new NetworkCredential("scanner01", "{}", "CORP");', PASSWORD),
        ("jwt.sign({ id: user(1) }, '{}', { expiresIn: '7d' })", TOKEN),
        ("dana: what is the pw for the jump box?\nluis: {}", PASSWORD),
        ("Das Passwort für den Server lautet {}, danke", "Grünkohl#2024"),
        ("Hasło do bazy to {}", PASSWORD),
        ('name="password"\n\n{}\n--boundary--', PASSWORD),
        ("*:*:*:postgres:{}", "maplewalnut"),
        ('gh secret set HOOK --body "{}" --repo acme/site', "9f8e7d6c" * 5),
        ("kind: Secret\nmetadata:\n  name: app\nstringData:\n  upstream: {}\n", TOKEN),
        ('accounts: ["{}"]', "0x" + "9f8e7d6c" * 8),
        ("my wallet, keep this offline: {}", "orbit maple canyon " * 3 + "frost humble glove"),
    ],
)
def test_28_a_secret_is_known_by_the_place_it_stands_in(template, secret):
    assert redact(template.replace("{}", secret)) == template.replace("{}", "[REDACTED:secret]")


def test_28_a_text_crowded_with_names_still_loses_its_secrets():
    crowd = "key=" * 3000 + "\n"
    text = f'{crowd}password: maplewalnut\nthe token is {TOKEN}\npw = "salty blue anchor"\n'
    once = redact(text)
    assert once == crowd + 'password: {0}\nthe token is {0}\npw = "{0}"\n'.format(
        "[REDACTED:secret]"
    )
    assert redact(once) == once
