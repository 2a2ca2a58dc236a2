import pytest
import yaml

from refl import BadInput
from refl.scan.finding import Finding
from refl.scan.policy import Policy


def action(policy, rule="secret", severity="high", path="skills/a/x.md", message="", **options):
    finding = Finding(rule, severity, path, 1, message)
    return Policy.of(yaml.safe_load(policy), **options).action(finding)


def test_the_level():
    assert [action("", severity=each) for each in ("medium", "high")] == ["warn", "block"]
    assert action("fail_on: critical") == "warn"
    assert action("fail_on: critical", fail_on="LOW") == "block"
    assert action("", severity="critical", fail_on="none") == "warn"
    assert action("", "skill-spec", "low", strict=True) == "block"


@pytest.mark.parametrize("rule", ["vulnerable-dependency", "not-scanned"])
def test_some_rules_count_as_high_whatever_their_severity(rule):
    assert action("", rule, "low") == action("fail_on: high", rule, "low") == "block"
    assert action("fail_on: critical", rule, "low") == "warn"


def test_the_narrower_entry_wins_and_then_the_stricter():
    policy = "{block: [secret], warn: [high, {rule: secret, path: skills/a}]}"
    assert action(policy) == action(policy, "link") == "warn"
    assert action(policy, path="skills/ab/x.md") == "block"
    assert action("{warn: [secret], block: [secret]}") == "block"
    assert action("block: ['capability-*']", "capability-root", "info") == "block"


def test_fail_on_overrules_entries_that_name_only_a_severity():
    assert action("warn: [high]", fail_on="high") == "block"
    assert action("warn: [secret]", fail_on="high") == "warn"


def test_one_advisory_can_be_ignored():
    policy = "ignore: [{advisory: PYSEC-1, reason: Not reachable.}]"
    assert action(policy, "vulnerable-dependency", message="by PYSEC-1 (") == "ignore"
    assert action(policy, "vulnerable-dependency", message="by PYSEC-12 (") == "block"
    assert action(policy, "secret", message="PYSEC-1") == "block"


def test_an_ignore_expires():
    policy = "ignore: [{rule: secret, reason: A fake., expires: %s}]"
    assert action(policy % "2999-01-01") == "ignore"
    assert action(policy % "2020-01-01") == "block"
    assert "expired on 2020-01-01" in Policy.of(yaml.safe_load(policy % "2020-01-01")).expired()[0]


@pytest.mark.parametrize(
    ("policy", "error"),
    [
        ("fail-on: low", "Did you mean `fail_on`"),
        ("fail_on: hihg", "Did you mean `high`"),
        ("block: [secrets]", "Did you mean `secret`"),
        ("block: secret", "not a list"),
        ("ignore: [secret]", "has no reason"),
        ("ignore: [{reason: Why not.}]", "does not say which"),
        ("ignore: [{rule: secret, reason: ' '}]", "`reason`.* is empty"),
        ("ignore: [{rule: secret, path: null, reason: R}]", "`path`.* is empty"),
        ("warn: [{rule: secret, expires: soon}]", "not a date"),
        ("[secret]", "does not hold keys"),
    ],
)
def test_a_mistake_is_explained(policy, error):
    with pytest.raises(BadInput, match=error):
        action(policy)
