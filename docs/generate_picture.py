"""Prints the README's picture: a real `refl review` in a terminal of 80 columns, as SVG."""

import json
import os
import subprocess
import sys
import tempfile
from html import escape
from itertools import groupby
from pathlib import Path

import pexpect
import pyte

COLUMNS, ROWS, WIDTH, HEIGHT = 80, 24, 8.4, 18
COLOURS = {"green": "#7ee787", "red": "#ff7b72", "brown": "#e3b341", "cyan": "#76e3ea"}
SESSIONS = {
    "monday": [
        "No, we use pnpm, not npm.",
        "Never force-push to main.",
        "Always run the migrations on a copy first.",
        "From now on, keep pull request summaries to three bullets.",
    ],
    "tuesday": [
        "Never force-push to main.",
        "Never edit migrations that have shipped.",
        "From now on, open pull requests as drafts.",
    ],
}


def transcript(session: str, said: list[str]) -> str:
    turns = [turn for text in said for turn in (("user", text), ("assistant", "Done."))]
    messages = [{"role": role, "content": text} for role, text in turns]
    return json.dumps({"session_id": session, "messages": messages}) + "\n"


def screen() -> pyte.Screen:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"PATH": os.environ["PATH"], "HOME": scratch, "TERM": "xterm", "LANG": "C.UTF-8"}
        env["PYTHONPATH"] = str(Path(__file__).parents[1] / "src")
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "demo", f"GIT_{role}_EMAIL": "demo@example.invalid"}
        sessions = Path(scratch, "sessions.jsonl")
        sessions.write_text("".join(transcript(*each) for each in SESSIONS.items()))
        for words in (["init"], ["learn", sessions]):
            command = [sys.executable, "-m", "refl", *words]
            subprocess.run(command, cwd=scratch, env=env, check=True, stdout=subprocess.DEVNULL)
        review = pexpect.spawn(
            sys.executable,
            ["-m", "refl", "review"],
            cwd=scratch,
            env=env,
            dimensions=(ROWS, COLUMNS),
        )
        review.expect("uit")
        shown = pyte.Screen(COLUMNS, ROWS)
        pyte.ByteStream(shown).feed(review.before + review.after)
        review.close(force=True)
    return shown


def svg(shown: pyte.Screen) -> str:
    parts = []
    for row in range(ROWS):
        cells = [(column, shown.buffer[row][column]) for column in range(COLUMNS)]
        for (colour, is_bold, _), run in groupby(
            cells, lambda c: (c[1].fg, c[1].bold, c[1].data == " ")
        ):
            columns, characters = zip(*run, strict=True)
            if text := "".join(each.data for each in characters).strip():
                weight = ' font-weight="bold"' if is_bold else ""
                parts.append(
                    f'<text x="{12 + columns[0] * WIDTH:.1f}" y="{24 + row * HEIGHT}" '
                    f'textLength="{len(columns) * WIDTH:.1f}" '
                    f'fill="{COLOURS.get(colour, "#d0d7de")}"{weight}>{escape(text)}</text>'
                )
    size = f'width="{COLUMNS * WIDTH + 24:.0f}" height="{ROWS * HEIGHT + 20}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="14">'
    )
    return "\n".join([opening, f'<rect {size} rx="8" fill="#161b22"/>', *parts, "</svg>"])


if __name__ == "__main__":
    print(svg(screen()))
