"""Reading an approved skill, and proposing a change to single files of one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from refl.errors import BadInput
from refl.formats.skill import read_skill
from refl.propose import skills
from refl.propose.origin import Origin
from refl.propose.places import find_approved, skill_folders
from refl.propose.staging import Staging
from refl.propose.workspace import Workspace
from refl.store.files import EXECUTABLE, PLAIN, Content
from refl.store.paths import SKILL_FILE, check_path
from refl.text import as_text, encodable


@dataclass(frozen=True)
class SkillInfo:
    name: str
    description: str
    path: str
    files: list[str]

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def listed(workspace: Workspace) -> list[SkillInfo]:
    found = []
    for folder in sorted(skill_folders(workspace)):
        content = workspace.ledger.content(f"{folder}/{SKILL_FILE}")
        assert content
        description = read_skill(content.data, f"{folder}/{SKILL_FILE}").description
        names = [path.removeprefix(f"{folder}/") for path in workspace.ledger.approved(folder)]
        found.append(SkillInfo(folder.rpartition("/")[2], description, folder, names))
    return found


def approved_files(workspace: Workspace, folder: str) -> dict[str, Content]:
    """By their paths in the store."""
    contents = {path: workspace.ledger.content(path) for path in workspace.ledger.approved(folder)}
    return {path: content for path, content in contents.items() if content}


def read(workspace: Workspace, name: str, file: str) -> str:
    folder = find_approved(workspace, name)
    if not folder:
        raise BadInput(f"No approved skill is called {name!r}", "List the skills to find its name.")
    return text_in(workspace.ledger.content(f"{folder}/{file}"), f"{folder}/{file}")


def write(
    workspace: Workspace, name: str, texts: Mapping[str, str | None], origin: Origin
) -> Staging:
    """The skill's other files stay as they are. None removes a file."""
    folder = find_approved(workspace, name) or new_folder(name)
    old = approved_files(workspace, folder)
    return skills.propose_files(workspace, folder, with_texts(old, folder, texts), origin)


def new_folder(name: str) -> str:
    if not re.fullmatch(r"(?:\w[\w.-]{0,63}/)*\w[\w.-]{0,63}", name):
        raise BadInput(f"{name!r} cannot name a skill", "Use lower-case words joined by hyphens.")
    return f"skills/{name}"


def with_texts(
    contents: Mapping[str, Content], folder: str, texts: Mapping[str, str | None]
) -> dict[str, Content]:
    result = dict(contents)
    for name, text in texts.items():
        check_path(path := f"{folder}/{name}")
        if text is None:
            result.pop(path, None)
        else:
            usual = EXECUTABLE if text.startswith("#!") else PLAIN
            mode = result[path].mode if path in result else usual
            result[path] = Content(encodable(text).encode(), mode)
    if f"{folder}/{SKILL_FILE}" not in result:
        raise BadInput(f"{folder} would have no {SKILL_FILE}", "Write that file first.")
    return result


def text_in(content: Content | None, path: str) -> str:
    text = as_text(content.data) if content else None
    if text is None:
        problem = "is not text" if content else "does not exist"
        raise BadInput(f"{path} {problem}", "Name one of the skill's text files.")
    return text


def patched(text: str, old: str, new: str, replace_all: bool = False) -> str:
    """`old` must occur literally, but for the file's own line endings."""
    if "\r\n" in text:
        old, new = (re.sub(r"\r?\n", "\r\n", each) for each in (old, new))
    times = text.count(old) if old else 0
    if not times:
        raise BadInput("The text to replace was not found", "Read the file, and quote it exactly.")
    if times > 1 and not replace_all:
        raise BadInput(f"The text to replace occurs {times} times", "Quote more of it.")
    return text.replace(old, new)
