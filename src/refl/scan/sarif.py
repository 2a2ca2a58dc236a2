"""A report as SARIF 2.1.0."""

from typing import Any
from urllib.parse import quote

from refl.scan.report import Judged, Report
from refl.scan.rules import RULES
from refl.text import one_line, visible

# GitHub sorts a rule's alerts into low, medium, high and critical by these scores.
_SCORES = {"low": "2.0", "medium": "5.5", "high": "8.0", "critical": "9.5"}


def to_sarif(report: Report, version: str) -> dict[str, Any]:
    findings = report.findings + report.ignored
    rules = sorted({each.rule for each in findings})
    notes = [("error", report.not_checked), ("warning", report.warnings)]
    invocation = {
        "executionSuccessful": not report.not_checked,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, texts in notes for text in texts
        ],
    }
    driver = {"name": "refl", "version": version, "rules": [_rule(x, findings) for x in rules]}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_result(each, rules.index(each.rule)) for each in findings],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _rule(name: str, findings: list[Judged]) -> dict[str, Any]:
    text = {"text": RULES.get(name, name)}
    rule: dict[str, Any] = {"id": name, "shortDescription": text, "help": text}
    if scores := [_SCORES[x.severity] for x in findings if x.rule == name and x.severity != "info"]:
        rule["properties"] = {"tags": ["security"], "security-severity": max(scores)}
    return rule


def _result(finding: Judged, rule_index: int) -> dict[str, Any]:
    level = "note" if finding.severity in ("info", "low") else "warning"
    place = {
        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")},
        "region": {"startLine": max(finding.line, 1)},
    }
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": "error" if finding.action == "block" else level,
        "message": _message(finding.message),
        "locations": [{"physicalLocation": place}],
        "properties": {"severity": finding.severity, "action": finding.action},
    }
    if finding.action == "ignore":
        reason = visible(one_line(finding.reason or ""))
        result["suppressions"] = [{"kind": "external", "justification": reason}]
    return result


def _message(text: str) -> dict[str, str]:
    # In SARIF, `[text](address)` is a link, and a skill must not put one in front of a reviewer.
    # `{0}` is a placeholder, so a brace that is only text is doubled.
    return {"text": visible(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}
