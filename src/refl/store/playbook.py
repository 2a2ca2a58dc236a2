"""A playbook's four parts. Its text has them as labelled lines, or as the clauses of a rule."""

import re

_LABELLED = r"(?m)^(When|Do|Avoid|Why): (.+)"
_CLAUSE = r"[.;!]\s+|[.!]$|, | (?=(?:because|otherwise|instead of|rather than|when(?:ever)?) )"
_OPENERS = {
    "when": r"(?:when(?:ever)?|if|every time|each time)\s+|(?=(?:before|after|unless|except) )",
    "avoid": r"(?:(?:we|you|and) )?(?:never|don'?t(?: ever)?|do not|avoid|not|no|instead of"
    r"|rather than)\s+",
    "why": r"(?:because|since)\s+|(?=otherwise |(?:it|that|they) |.*\bbreaks\b)",
}


def compose(when: str = "", do: str = "", avoid: str = "", why: str = "") -> str:
    labelled = {"When": when, "Do": do, "Avoid": avoid, "Why": why}
    return "\n".join(
        f"{label}: {' '.join(part.split())}" for label, part in labelled.items() if part.strip()
    )


def as_sentence(text: str) -> str:
    """Labelled lines as one line of prose. Any other text stays as it is."""
    labelled = re.findall(_LABELLED, text)
    if len(labelled) != len(text.splitlines()):
        return text
    openers = {"When": "when ", "Do": "", "Avoid": "avoid ", "Why": "because "}
    prose = ", ".join(openers[label] + part.removesuffix(".") for label, part in labelled)
    return f"{prose[:1].upper()}{prose[1:]}."


def parts(text: str) -> dict[str, str]:
    """Worked out on reading, so that an edit of the text cannot leave them behind."""
    if labelled := re.findall(_LABELLED, text):
        return {label.lower(): part.strip() for label, part in labelled}
    found: dict[str, str] = {}
    for clause in filter(None, map(str.strip, re.split(_CLAUSE, text))):
        name, part = "do", clause
        for label, opener in _OPENERS.items():
            if match := re.match(opener, clause, re.I):
                name, part = label, clause[match.end() :]
                break
        found[name] = f"{found[name]}, {part}" if name in found else part
    return found
