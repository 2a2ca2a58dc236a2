"""The prompt hook on a team's store and a private one, beside a Python that does nothing."""

import argparse
import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from uuid import uuid4

import made_up
from refl.store.layout import personal_store
from stores import compile_refl, filled_store, scratch_folder
from timing import medians, print_machine, report

HEAVY = ("typer", "rich", "git", "yaml", "numpy", "llama_cpp", "refl.models")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    print_machine()
    compile_refl()
    with scratch_folder() as scratch:
        texts = list(islice(made_up.statements(1), options.memories))
        (project := scratch / "project").mkdir()
        subprocess.run(["git", "init", "--quiet", project], check=True)
        store = filled_store(project, texts)
        own = [*islice(made_up.statements(2), options.memories // 10)]
        filled_store(personal_store(), own)
        time.sleep(2)  # folders that have only just changed are listed again on every run
        prompt = (
            f"Please look into this and tell me what you find: {texts[len(texts) // 2]} {own[0]}"
        )
        event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "cwd": str(project)}
        hook = [
            Path(sys.executable).with_name("refl"),
            "hook",
            "claude-code",
            "--store",
            store.root,
        ]

        def run(*command: object) -> subprocess.CompletedProcess[str]:
            # A new session each time, since one that has the entries is answered sooner.
            words, sent = list(map(str, command)), json.dumps(event | {"session_id": uuid4().hex})
            return subprocess.run(words, input=sent, capture_output=True, text=True, check=True)

        reply = run(*hook).stdout
        assert texts[len(texts) // 2] in reply and own[0] in reply
        imports = run(sys.executable, "-X", "importtime", *hook).stderr.splitlines()
        loaded = {line.rpartition("|")[2].strip() for line in imports} & set(HEAVY)
        print(f"Loaded, of {', '.join(HEAVY)}: {', '.join(loaded) or 'none'}")
        jobs = {"bare": lambda: run(sys.executable, "-c", "pass"), "hook": lambda: run(*hook)}
        times = medians(jobs, options.rounds)
    name = f"prompt hook, {options.memories:,} memories and a tenth as many private ones"
    sys.exit(0 if report(name, times["hook"], "python -c pass", times["bare"], 6) else 1)


if __name__ == "__main__":
    main()
