"""Making the person's own store. An agent's first private proposal may need it."""

from refl.notices import notify
from refl.store import files, locks, set_up
from refl.store.files import Content
from refl.store.git import Git
from refl.store.layout import CONTENT_FOLDERS, MARKER, Layout


def make_personal(layout: Layout) -> None:
    """Unless it exists. The marker is written last, so a run that is killed can be repeated."""
    root = layout.root
    if (root / MARKER).is_file():
        return
    with locks.holding(root.with_name("store.lock")):
        if (root / MARKER).is_file():
            return
        plan = set_up.plan(root, own_repository=True)
        for folder in CONTENT_FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)
        git = Git(root)
        git.init()
        contents = {path: Content(text.encode()) for path, text in plan.texts.items()}
        git.commit(contents, "Set up the refl store\n")
        for path in sorted(contents, key=lambda path: path == MARKER):
            files.write(root / path, contents[path].data)
    notify(f"Made your personal store at {root}.")
