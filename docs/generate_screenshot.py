"""Writes the README's picture of the review page, from made-up sessions, with real Chromium.

The page uses the font Inter where it is installed, and else the system's.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pexpect

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/helpers"))

import chromium  # noqa: E402

PICTURE, MOST_BYTES = ROOT / "docs/review-page.png", 150_000
# A text that starts with `$ ` is a command that the agent ran. The others take turns.
SESSIONS = {
    "monday": [
        "Add zod, and validate the config with it.",
        "$ npm install zod",
        "I added zod with npm. The tests pass.",
        "No, we use pnpm, not npm.",
        "Sorry. I removed package-lock.json.",
        "$ pnpm add zod",
        "Always run the migrations on a copy first.",
    ],
    "tuesday": [
        "Fix the flaky test and ship it.",
        "$ npm ci",
        "$ git status",
        "$ git push --force origin main",
        "Done, and pushed.",
        "Never force-push to main.",
        "Understood.",
        "We use pnpm, not npm.",
        "Noted.",
        "Never edit migrations that have shipped.",
    ],
}


def transcript(session: str, said: list[str], folder: Path) -> str:
    messages, speaker = [], "user"
    for text in said:
        if text.startswith("$ "):
            messages.append({"role": "tool", "command": text[2:], "content": "", "exit_code": 0})
        else:
            messages.append({"role": speaker, "content": text})
            speaker = "assistant" if speaker == "user" else "user"
    return json.dumps({"session_id": session, "cwd": str(folder), "messages": messages}) + "\n"


def photograph(link: str) -> None:
    with chromium.launched("--disable-lcd-text") as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(link)
        page.get_by_text("would have stopped").wait_for()
        page.screenshot(path=PICTURE)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        project, sessions = Path(home, "shop"), Path(home, "sessions.jsonl")
        project.mkdir()
        sessions.write_text("".join(transcript(*each, project) for each in SESSIONS.items()))
        Path(home, ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.invalid\n")
        env = {"PATH": os.environ["PATH"], "HOME": home, "PYTHONPATH": str(ROOT / "src")}
        refl = [sys.executable, "-m", "refl"]
        for command in (
            ["git", "init"],
            ["git", "remote", "add", "origin", "https://example.com/demo/shop.git"],
            [*refl, "init"],
            [*refl, "learn", sessions],
        ):
            subprocess.run(command, cwd=project, env=env, check=True, capture_output=True)
        arguments, env["BROWSER"] = [*refl[1:], "review", "--web"], "true"
        with pexpect.spawn(refl[0], arguments, cwd=project, env=env, encoding="utf-8") as review:
            review.expect("Ctrl-C")
            photograph(re.findall(r"http://\S+", review.before)[0])
            review.sendintr()
            review.expect(pexpect.EOF)
    if (size := PICTURE.stat().st_size) > MOST_BYTES:
        sys.exit(f"{PICTURE.name} has {size:,} bytes, and should stay under {MOST_BYTES:,}.")


if __name__ == "__main__":
    main()
