"""Copies the sessions that a repository keeps with Entire into a folder, for rule_replay.py."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

BRANCH = "entire/checkpoints/v1"
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")


def git(clone: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", clone, *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(f"Cannot read {clone}. Fetch the branch {BRANCH}, or name it with --branch.")
    return done.stdout


def file_sizes(clone: Path, *tree: str) -> dict[str, int]:
    """Of the plain files. A partial clone gives no size for those that it lacks."""
    sizes = {}
    for entry in git(clone, "ls-tree", "-lz", *tree).decode().split("\0")[:-1]:
        fields, _, path = entry.partition("\t")
        mode, _, _, size = fields.split()
        if mode.startswith("100") and size.isdigit():
            sizes[path] = int(size)
    return sizes


def longest_copies(clone: Path, branch: str) -> list[str]:
    """Each checkpoint holds its whole session so far. In the order of the sessions' ids."""
    sizes = file_sizes(clone, "-r", branch)
    copies = {}
    for path in sorted(sizes, key=sizes.__getitem__):
        folder, _, name = path.rpartition("/")
        if name == "full.jsonl" and sizes[path] and f"{folder}/metadata.json" in sizes:
            metadata = json.loads(git(clone, "show", f"{branch}:{folder}/metadata.json"))
            copies[metadata.get("session_id", folder)] = path
    return [copies[session] for session in sorted(copies)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("folder", type=Path, help="named as the repository's labelled file is")
    parser.add_argument("--branch", default=BRANCH)
    parser.add_argument("--sessions", type=int, default=40, help="the most to copy")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in file_sizes(options.clone, "HEAD").keys() & INSTRUCTION_FILES:
        (options.folder / name).write_bytes(git(options.clone, "show", f"HEAD:{name}"))
    paths = longest_copies(options.clone, options.branch)[: options.sessions]
    for number, path in enumerate(paths):
        session = git(options.clone, "show", f"{options.branch}:{path}")
        (options.folder / f"{number:03}.jsonl").write_bytes(session)
    print(f"{options.folder}: {len(paths)} sessions")


if __name__ == "__main__":
    main()
