"""Approved memories as the files under `/memories` that Anthropic's memory tool works with."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from refl.api.proposer import Proposer, for_agent
from refl.api.serving import new_session
from refl.errors import BadInput
from refl.formats import memory
from refl.propose.memories import draft_edit
from refl.propose.origin import stated
from refl.propose.skill_files import patched
from refl.propose.staging import restage, stage
from refl.propose.workspace import Workspace
from refl.recall import tally, usage
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.recall.user_scope import UserScope
from refl.store.change import Change
from refl.store.entry import Entry, entry_bytes
from refl.store.entry_text import text_of
from refl.store.layout import Layout
from refl.store.paths import refusal
from refl.text import encodable

_ROOT = "/memories"
_MOST_LISTED = 300


class MemoryFiles:
    """Each method returns what the model is told. `/memories/a.md` is `<scope>/a.md`."""

    def __init__(self, store: Proposer, user: str | None, author: str, session: str | None) -> None:
        self._layout, self._user = (
            Layout.at(store.root, store._layout.database),
            for_agent(store, user).user,
        )
        self._author, self._session = author, session
        self._reader = session or new_session(author)
        self._mine: dict[str, str] = {}  # for a name, the change that this object last staged

    def view(self, path: str, lines: Sequence[int] | None = None) -> str:
        name = _name(path)
        with self._opened() as (workspace, files):
            if name in files:
                usage.note(self._layout, [files[name].usage_key])
                tally.note(self._layout, "served", [files[name].id], self._reader, user=self._user)
                return _numbered(path, self._text(workspace, files[name].path), lines)
            inside = _under(name, files)
            if name and not inside:
                raise self._missing(workspace, name)
            rows = [f"{files[each].size}B\t{_ROOT}/{each}" for each in inside[:_MOST_LISTED]]
            if unlisted := inside[_MOST_LISTED:]:
                rows.append(f"and {len(unlisted)} more")
            return "\n".join([f"The approved files in {path}:", *rows])

    def create(self, path: str, text: str) -> str:
        name = _name(path)
        with self._opened() as (workspace, files):
            if not name or _under(name, files):
                raise BadInput(f"{path} already exists", "Edit it, or choose another name.")
            return self._write(workspace, files, name, text)

    def replace(self, path: str, old: str, new: str) -> str:
        name = _name(path)
        with self._opened() as (workspace, files):
            text = patched(self._latest(workspace, files, name), old, new)
            return self._write(workspace, files, name, text)

    def insert(self, path: str, after: int, text: str) -> str:
        name = _name(path)
        with self._opened() as (workspace, files):
            lines = self._latest(workspace, files, name).split("\n")
            if not 0 <= after <= len(lines):
                raise BadInput(f"There is no line {after}", f"Give 0 to {len(lines)}.")
            lines.insert(after, text.rstrip("\n"))
            return self._write(workspace, files, name, "\n".join(lines))

    def delete(self, path: str) -> str:
        if not (name := _name(path)):
            raise BadInput(f"{_ROOT} itself cannot be deleted", "Name a file or a folder in it.")
        with self._opened() as (workspace, files):
            if not (inside := _under(name, files)):
                raise self._missing(workspace, name)
            return self._stage(workspace, name, {files[each].path: None for each in inside})

    def rename(self, path: str, to: str) -> str:
        name, new = _name(path), _name(to)
        with self._opened() as (workspace, files):
            if not name or not (inside := _under(name, files)):
                raise self._missing(workspace, name)
            if not new or _under(new, files):
                raise BadInput(f"{to} already exists", "Choose another name.")
            contents: dict[str, bytes | None] = {}
            for each in inside:
                content = workspace.ledger.content(files[each].path)
                contents[files[each].path] = None
                target = _stored(files[each].scope, new + each.removeprefix(name))
                contents[target] = content.data if content else None
            return self._stage(workspace, name, contents)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Workspace, dict[str, Indexed]]]:
        with Workspace(self._layout, UserScope(self._user)) as workspace:
            view = View(workspace.root, self._user, workspace.root)
            with workspace.entries() as entries:
                rows = entries.select(entries.in_view(view, skills=False))
            # A user's own file hides a shared one of the same name.
            yield workspace, {_shown(row): row for row in sorted(rows, key=lambda row: row.path)}

    def _text(self, workspace: Workspace, path: str) -> str:
        content = workspace.ledger.content(path)
        return text_of(content.data, path) if content else ""

    def _latest(self, workspace: Workspace, files: Mapping[str, Indexed], name: str) -> str:
        """An edit builds on this object's own pending version of the file, if there is one."""
        if (mine := self._pending(workspace, name)) and mine.kind == "memory" and mine.text:
            return mine.text
        if name not in files:
            raise self._missing(workspace, name)
        return self._text(workspace, files[name].path)

    def _write(
        self, workspace: Workspace, files: Mapping[str, Indexed], name: str, text: str
    ) -> str:
        scope, text = memory.folder_for(self._user), encodable(text).strip()
        path = files[name].path if name in files else _stored(scope, name)
        if old := workspace.ledger.content(path):
            return self._stage(workspace, name, {path: memory.with_text(old.data, text)})
        return self._stage(workspace, name, {path: entry_bytes(Entry(text, user=self._user))})

    def _stage(self, workspace: Workspace, name: str, contents: Mapping[str, bytes | None]) -> str:
        origin = stated(workspace, self._author, self._session)
        draft, mine = draft_edit(workspace, contents, origin), self._pending(workspace, name)
        result = restage(workspace, mine, draft) if mine else stage(workspace, draft)
        id = self._mine[name] = result.staged[0].id if result.staged else str(result.skipped[0].id)
        return f"Staged for review as {id}. {_ROOT}/{name} changes when a person approves that."

    def _pending(self, workspace: Workspace, name: str) -> Change | None:
        id = self._mine.get(name)
        return workspace.inbox.load(id) if id and workspace.inbox.has(id) else None

    def _missing(self, workspace: Workspace, name: str) -> BadInput:
        if mine := self._pending(workspace, name):
            return BadInput(f"{_ROOT}/{name} waits for review as {mine.id}", "Leave it as it is.")
        return BadInput(f"{_ROOT}/{name} does not exist", f"View {_ROOT} to see what does.")


def _name(path: str) -> str:
    name = path.removeprefix(_ROOT).strip("/")
    if not f"{path}/".startswith(f"{_ROOT}/") or (name and refusal(f"memories/{name}")):
        raise BadInput(f"{path} is not a path in {_ROOT}", "Give a plain path below it.")
    return name


def _stored(scope: str, name: str) -> str:
    """Recall reads .md files only, so any other name gets a suffix that is not shown."""
    return f"{scope}/{name}" if name.endswith(".md") else f"{scope}/{name}~.md"


def _shown(row: Indexed) -> str:
    return row.path.removeprefix(f"{row.scope}/").removesuffix("~.md")


def _under(name: str, files: Mapping[str, Indexed]) -> list[str]:
    return sorted(each for each in files if not name or f"{each}/".startswith(f"{name}/"))


def _numbered(path: str, text: str, wanted: Sequence[int] | None) -> str:
    lines = list(enumerate(text.split("\n"), 1))
    if wanted:
        lines = lines[max(wanted[0], 1) - 1 : None if wanted[-1] == -1 else wanted[-1]]
    return "\n".join([f"{path}, with line numbers:", *(f"{n:>6}\t{line}" for n, line in lines)])
