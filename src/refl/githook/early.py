"""Whether a commit concerns a store at all. Every commit pays for this, so it imports only `os`.

That is also why it starts git itself: `refl.store.git` takes longer to load than this to run.
"""

import os

# As in refl.store.layout, which loads pathlib and dataclasses. A test keeps the two in step.
MARKER = "refl.yaml"
GUARDED = ("memories", "skills", ".refl/receipts", MARKER)
OWN_STORE = "refl/store"  # in the folder for the user's data

SKIP_RULES = "REFL_SKIP_RULES"


def possible_stores(path: str) -> list[str]:
    """The folders, each empty or ending in a slash, that would guard `path` if they were stores."""
    padded = f"/{path}/"
    return [
        path[:start]
        for name in GUARDED
        if f"/{name}/" in padded
        for start in range(len(path))
        if padded.startswith(f"/{name}/", start)
    ]


def nothing_to_check() -> bool:
    """True only if no store path is staged and no rule is about files. In doubt, it is False."""
    # A merge can drop the other side's receipts without differing from HEAD.
    if _git("rev-parse", "--quiet", "--verify", "MERGE_HEAD") is not None:
        return False
    staged = _git("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z")
    if staged is None:
        return False
    paths = staged.split("\0")
    markers = {folder + MARKER for path in paths for folder in possible_stores(path)}
    return not _may_have_rules() and all(
        marker not in paths and _git("rev-parse", "--quiet", "--verify", f":0:{marker}") is None
        for marker in markers
    )


def _may_have_rules() -> bool:
    if os.environ.get(SKIP_RULES):
        return False
    search = "--quiet", "--extended-regexp", "-e", "kind.?: *.?(content|path)", "--"
    if _git("grep", "--cached", *search, ":(top,glob)**/memories/**") is not None:
        return True
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    own = os.path.join(data, OWN_STORE)
    return (
        os.path.isdir(own)
        and _git("-C", own, "grep", "--no-index", *search, "memories") is not None
    )


def _git(*args: str) -> str | None:
    """Git's output, or None if it fails. It keeps GIT_INDEX_FILE, which names what is committed."""
    reader, writer = os.pipe()
    with open(reader, "rb") as output:
        try:
            streams = [
                (os.POSIX_SPAWN_DUP2, writer, 1),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ]
            child = os.posix_spawnp("git", ["git", *args], os.environ, file_actions=streams)
        except (AttributeError, OSError):  # Windows, or no git
            return None
        finally:
            os.close(writer)
        text = os.fsdecode(output.read())
    return None if os.waitpid(child, 0)[1] else text
