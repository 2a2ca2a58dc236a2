"""The share of made-up secrets that are redacted, and the real user turns that redaction changes.

python benchmark/redaction.py benchmark/data/secrets-dev.jsonl FOLDER...

A file has lines such as {"text": "... {secret} ...", "secret": ["pie", "ces"]}. The pieces are
joined, so that no scanner takes the file for a leak. A line with no secret must stay as it is.
A folder holds labelled sessions.
"""

import argparse
import difflib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from labelled import repositories
from refl.secrets import redact
from scratch import share

LEAK = 6  # characters in a row
# What every secret of a kind has tells nothing about this one.
PUBLIC = re.compile(
    r"-{4,5} ?(?:BEGIN|END) [A-Za-z0-9 ]+-{4,5}"
    r"|\A(?:github_pat_|[sr]k_(?:live|test)_|sk-(?:proj|ant-api\d\d)-|[a-z]{2,8}[_-](?=[\w-]{20}))"
)
MARK = re.compile(r"\[REDACTED:[a-z-]+\]")


def is_leaked(template: str, secret: str) -> bool:
    left = MARK.sub("\0", redact(template.replace("{secret}", secret)))
    around = template.replace("{secret}", "\0")
    size = min(LEAK, len(secret))
    pieces = (
        part[at : at + size]
        for part in PUBLIC.split(secret.strip())
        for at in range(len(part) - size + 1)
    )
    # The text around a secret may share a word with it.
    return any(left.count(piece) > around.count(piece) for piece in pieces)


def report_file(file: Path) -> None:
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]
    secrets = [(each["text"], "".join(each["secret"])) for each in cases if each.get("secret")]
    harmless = [each["text"] for each in cases if not each.get("secret")]
    leaked = [text for text, secret in secrets if is_leaked(text, secret)]
    changed = [text for text in harmless if redact(text) != text]
    print(f"{file}: redacted {share(len(secrets) - len(leaked), len(secrets))}")
    for text in leaked:
        print(f"  leaked: {text!r}")
    if harmless:
        print(f"{file}: harmless texts changed {share(len(changed), len(harmless))}")
    for text in changed:
        print(f"  changed: {text!r} to {redact(text)!r}")


def report_sessions(folder: Path) -> None:
    turns = [turn for each in repositories([folder]) for turn in each.user_turns]
    changed = [turn for turn in turns if redact(turn) != turn]
    print(f"{folder}: {len(changed)} of {len(turns):,} user turns changed")
    for turn in changed:
        print("  " + "\n    ".join(changes(turn)))


def changes(turn: str) -> Iterator[str]:
    before, after = turn.split(), redact(turn).split()
    for action, start, end, *_ in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if action != "equal":
            context, words = " ".join(before[max(start - 6, 0) : start]), before[start:end]
            yield f"{context[-60:]} «{' '.join(words)[:200]}»"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    for path in parser.parse_args().paths:
        if not path.exists():
            parser.error(f"{path} does not exist")
        (report_sessions if path.is_dir() else report_file)(path)


if __name__ == "__main__":
    main()
