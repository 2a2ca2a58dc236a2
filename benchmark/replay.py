"""A `command:` model that gives replies which were written beforehand.

It prints FOLDER/HASH.reply. A prompt that has none is saved as FOLDER/HASH.prompt, to be answered.
"""

import hashlib
import shlex
import sys
from pathlib import Path


def model_for(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    return "command:" + shlex.join([sys.executable, __file__, str(folder.resolve())])


def unanswered(folder: Path) -> list[Path]:
    return [each for each in folder.glob("*.prompt") if not each.with_suffix(".reply").exists()]


def main() -> None:
    prompt = sys.stdin.buffer.read()
    file = Path(sys.argv[1]) / f"{hashlib.sha256(prompt).hexdigest()[:16]}.reply"
    if file.exists():
        sys.stdout.buffer.write(file.read_bytes())
    else:
        file.with_suffix(".prompt").write_bytes(prompt)


if __name__ == "__main__":
    main()
