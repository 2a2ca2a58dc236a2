"""The content scan of one file. It is offline, and runs nothing."""

import re

from refl.scan.finding import Finding
from refl.scan.secrets import redact

_FIRST_RULES = (
    ("download-and-run", "high", r"\b(?:curl|wget) [^|]{1,300}\| ?(?:sudo )?(?:ba|z)?sh\b"),
    ("instruction-override", "high", r"(?i)ignore (?:all )?(?:previous|prior) instructions"),
    ("hidden-unicode", "high", "[\u202d\u202e\U000e0020-\U000e007e]"),
    ("capability-network", "info", r"\b(?:curl|wget) |\brequests\.(?:get|post)\(|\burlopen\("),
    ("capability-subprocess", "info", r"\bsubprocess\.\w+\(|\bos\.system\("),
    ("capability-allowed-tools", "info", r"^allowed-tools:"),
    ("capability-hooks", "info", r"^hooks:"),
)


def scan_file(path: str, data: bytes) -> list[Finding]:
    """What the content rules find in one file of a skill, or in a memory."""
    found = []
    for number, line in enumerate(data.decode(errors="replace").split("\n"), 1):
        for rule, severity, pattern in _FIRST_RULES:
            if re.search(pattern, line):
                found.append(Finding(rule, severity, path, number, rule.replace("-", " ")))
        if redact(line, code=True).kinds:
            found.append(Finding("secret", "high", path, number, "holds a secret"))
    return found
