"""A scratch copy of a store that can be set to how it was after any approved change."""

import os
import shutil
from pathlib import Path

from refl.errors import Failed
from refl.evaluate.sandbox import write_files
from refl.propose.workspace import Workspace
from refl.store import files, receipts
from refl.store.change import Change
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, MARKER, RECEIPTS


class Past:
    """It is made from the receipts, so it is also right after a squash or in a shallow clone."""

    def __init__(self, workspace: Workspace, root: Path, changes: list[Change]) -> None:
        """`changes` are oldest first."""
        self.root, self._workspace, self._changes = root, workspace, changes
        root.mkdir()
        self._copy_project()
        shutil.copyfile(workspace.root / MARKER, root / MARKER)
        Git(root).init()

    def set_to(self, number: int) -> None:
        """As after the first `number` changes. What the last command wrote there is gone."""
        for folder in (*CONTENT_FOLDERS, RECEIPTS, ".refl/local"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
        live = self._workspace.root
        newest = {f.path: (c, f.after) for c in self._changes[:number] for f in c.files}
        for path, (change, state) in newest.items():
            if state is None:
                continue
            content = change.content(state) if change.blobs else files.read(live, path)
            if content is None or content.state != state:
                raise Failed(
                    f"The text that {change.id} gave {path} is gone",
                    f"Restore {receipts.detail_path_of(change.id)} from git, or give --good.",
                )
            write_files(self.root, {path: content})
        for change in self._changes[:number]:
            for path in (receipts.path_of(change.id), receipts.detail_path_of(change.id)):
                if content := files.read(live, path):
                    write_files(self.root, {path: content})
        for folder in CONTENT_FOLDERS:
            (self.root / folder).mkdir(exist_ok=True)

    def _copy_project(self) -> None:
        """The other files of the store's folder, as they are now. Ignored ones are only linked."""
        live, git = self._workspace.root, self._workspace.git
        for is_ignored in (False, True):
            for path in git.work_files(ignored=is_ignored):
                source, copy = live / path, self.root / path
                is_ours = path.partition("/")[0] in (*CONTENT_FOLDERS, ".refl")
                if is_ours or not os.path.lexists(source) or os.path.lexists(copy):
                    continue
                if self.root.is_relative_to(source) or copy.parent.resolve() != copy.parent:
                    continue
                copy.parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir() or (is_ignored and not source.is_file()):
                    copy.symlink_to(source)
                elif source.is_file():
                    shutil.copy2(source, copy)
