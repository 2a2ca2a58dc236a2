"""The approved skills that sandboxed code may call. Their bytes come from the receipts."""

import re
from collections.abc import Iterable

from refl.evaluate.sandbox import Files
from refl.propose.places import skill_folders
from refl.propose.skill_files import approved_files
from refl.propose.workspace import Workspace
from refl.store.files import Content


def module_of(name: str) -> str:
    return re.sub(r"\W", "_", name)


def named_in(workspace: Workspace, texts: Iterable[bytes]) -> list[str]:
    """The folders of the skills that these texts name, and of those that they name in turn."""
    by_name: dict[str, str] = {}
    for folder in sorted(skill_folders(workspace), reverse=True):
        name = folder.rpartition("/")[2]
        by_name |= {name: folder, module_of(name): folder}
    found, unread = [], list(texts)
    for text in unread:
        for word in set(re.findall(r"[\w-]+", text.decode(errors="replace"))) & by_name.keys():
            if by_name[word] not in found:
                found.append(by_name[word])
                unread += [each.data for each in approved_files(workspace, found[-1]).values()]
    return sorted(found)


def library_for(workspace: Workspace, command: str, work: Files, but: str | None = None) -> Files:
    """Each as `skills/NAME`, and again with underscores, for `import skills.NAME`."""
    contents: dict[str, Content] = {}
    for folder in named_in(workspace, [command.encode(), *(each.data for each in work.values())]):
        if folder == but:
            continue
        name = folder.rpartition("/")[2]
        for path, content in approved_files(workspace, folder).items():
            for spelling in (name, module_of(name)):
                contents[f"skills/{spelling}{path.removeprefix(folder)}"] = content
    return contents
