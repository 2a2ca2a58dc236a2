"""A made-up host, which the contract suite adds to a copy of refl."""

from pathlib import Path

from refl.formats.transcripts.model import Part, Turn
from refl.hosts.hooks import Dialect, Event, Subscription
from refl.hosts.interface import Host, Places, Sessions


class Logs(Sessions):
    def find(self, home):
        yield home / "logs", list(home.glob("logs/*.jsonl"))

    def read(self, first, records, path):
        if "quill" not in first:
            return None
        return (
            Part("quill", each["quill"], turns=[Turn(f"L{line}", each["who"], each["says"])])
            for line, each in records
        )


class QuillDialect(Dialect):
    events = {  # noqa: RUF012
        "asked": Subscription("prompt", 5000),
        "saving": Subscription("before tool", 5000, "save"),
    }
    most_tokens = 1000
    name_field, folder_field = "on", "in"

    def event(self, fields):
        file = Path(fields["to"]) if "to" in fields else None
        return Event(text=fields.get("question", ""), file=file, change=fields.get("body"))

    def reply(self, name, reply):
        return {key: value for key, value in reply._asdict().items() if value}


class Quill(Host):
    name, title = "quill", "Quill"

    def home(self):
        return Path.home() / ".quill"

    def sessions(self):
        return Logs()

    def places(self, project):
        folder = project / ".quill" if project else self.home()
        settings = folder / "hooks.json", folder / "servers.json"
        return Places(folder / "skills", folder / "RULES.md", *settings)

    def hook(self):
        return QuillDialect()


HOST = Quill()
