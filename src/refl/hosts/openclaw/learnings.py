"""OpenClaw's `.learnings/` files."""

import re
import time
from dataclasses import dataclass

from refl.formats import failure
from refl.formats.entry_list import Form, Served
from refl.store import playbook
from refl.store.entry import Entry

# A template's id spells out YYYYMMDD, so it starts no entry.
_HEADING = re.compile(r"(?m)^(?=#{2,3} \[(?:LRN|ERR|FEAT)-\d{8}-\w+\])")
_IMPORTANCE = {"low": 2, "medium": 3, "high": 4, "critical": 5}
_NOT_THE_LESSON = ("metadata", "complexity estimate")
_FIXES = ("suggested fix", "suggested action")


@dataclass(frozen=True)
class Learnings(Form):
    file: str
    prefix: str
    type: str
    cap = 400  # the plugin that appends here stops at 500
    unit = f"{cap} entries"

    def cost(self, item: str) -> int:
        return 1

    def takes(self, type: str, is_personal: bool) -> bool:
        return self.type == (type if type in ("error", "feature-request") else "learning")

    def item(self, entry: Served) -> str:
        when = time.gmtime(entry.changed)
        category = " best_practice" if self.type == "learning" else ""
        text = re.sub(r"(?m)^(?=#|---)", " ", entry.text)  # no stored line may start a section
        return (
            f"## [{self.prefix}-{time.strftime('%Y%m%d', when)}-{entry.id[:6]}]{category}\n\n"
            f"**Logged**: {time.strftime('%Y-%m-%dT%H:%M:%SZ', when)}\n**Status**: approved\n\n"
            f"### Summary\n{text}\n\n### Metadata\n- Source: refl {entry.id}\n---"
        )

    def read(self, item: str) -> Entry:
        head, *parts = re.split(r"(?m)^### +(?!\[)(.+)\n?", item.removesuffix("---"))
        sections = {
            title.strip().lower(): text
            for title, body in zip(parts[::2], parts[1::2], strict=True)
            if (text := body.strip()) not in ("", "-")
        }
        said = [text for title, text in sections.items() if title not in _NOT_THE_LESSON]
        plain = re.sub(r"(?m)^\*\*.+\*\*:.*|^#+ \[.*?\]", "", head).strip()
        priority = re.search(r"(?im)^\*\*priority\*\*: *(\w+)", head)
        importance = _IMPORTANCE.get(priority[1].lower(), 3) if priority else 3
        text = "\n".join(said) or plain
        line = failure.error_line(sections.get("error") or text) if self.type == "error" else None
        fix = next((sections[title] for title in _FIXES if title in sections), None)
        if line and fix:
            text = playbook.compose(when=line, do=fix, why=sections.get("summary", ""))
        signature = failure.signature(line) if line else None
        return Entry(text, self.type, importance=importance, signature=signature)

    def is_closed(self, item: str) -> bool:
        return bool(re.search(r"(?im)^\*\*status\*\*: *(?:wont_fix|rejected|superseded)", item))

    def split(self, text: str) -> list[str]:
        return [each.strip() for each in _HEADING.split(text)[1:]]

    def join(self, text: str, items: list[str]) -> str:
        title = f"# {self.file.removesuffix('.md').replace('_', ' ').capitalize()}"
        preamble = _HEADING.split(text)[0].strip() or title
        return "\n\n".join([preamble, *items]) + "\n" if items or preamble != title else ""


FILES = (
    Learnings("LEARNINGS.md", "LRN", "learning"),
    Learnings("ERRORS.md", "ERR", "error"),
    Learnings("FEATURE_REQUESTS.md", "FEAT", "feature-request"),
)
