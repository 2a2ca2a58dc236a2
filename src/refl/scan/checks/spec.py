"""A SKILL.md against the agentskills.io specification."""

import re
from collections.abc import Iterator

from refl.errors import BadInput
from refl.scan.finding import Finding
from refl.secrets import redaction
from refl.text import one_line, split_frontmatter, visible

_MOST_FRONTMATTER = 30_000  # characters; the YAML reader is slow, and worse on deep nesting


def check(path: str, data: bytes, folder_name: str | None) -> Iterator[Finding]:
    from refl.formats.skill import read_skill

    if not path.endswith("SKILL.md"):
        yield Finding("skill-spec", "low", path, 1, "most agents need the name SKILL.md exactly")
    if len(split_frontmatter(data.decode(errors="replace"))[0] or "") > _MOST_FRONTMATTER:
        yield Finding("invalid-skill", "medium", path, 1, "the frontmatter is too long to check")
        return
    try:
        for warning in read_skill(data, "SKILL.md", folder_name).warnings:
            yield _finding("skill-spec", "low", path, warning)
    except BadInput as error:
        yield _finding("invalid-skill", "medium", path, str(error))


def _finding(rule: str, severity: str, path: str, note: str) -> Finding:
    numbered = re.match(r"SKILL\.md:(\d+):", note)
    line, message = (numbered[1], note[numbered.end() :]) if numbered else ("1", note)
    message = one_line(redaction(message[:2000], code=True).text, 240)
    return Finding(rule, severity, path, int(line), visible(message))
