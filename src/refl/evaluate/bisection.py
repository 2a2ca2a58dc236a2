"""`refl bisect`: the approved change after which a command fails."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from refl.errors import BadInput, Failed
from refl.evaluate.past import Past
from refl.propose.workspace import Workspace
from refl.review import listing
from refl.store.change import Change
from refl.store.layout import CONTENT_FOLDERS
from refl.text import one_line

_SKIP = 125  # as in git bisect
_TRIED_ONE_BY_ONE = 64


class Step(NamedTuple):
    id: str | None  # the newest change in place; None for the empty store
    verdict: str  # good, bad or skipped
    output: str


@dataclass(frozen=True)
class Bisection:
    change: Change | None  # None if the command passes now
    suspects: list[str]  # more than one if the command skipped some
    steps: list[Step]

    @property
    def rollback(self) -> str | None:
        return f"refl rollback --id {self.change.id}" if self.change else None

    def to_json(self) -> dict[str, Any]:
        return {
            "change": self.change.to_json() if self.change else None,
            "suspects": self.suspects,
            "rollback": self.rollback,
            "steps": [step._asdict() for step in self.steps],
        }


def bisect(
    workspace: Workspace, command: Sequence[str], good: str | None, on_step: Callable[[Step], None]
) -> Bisection:
    ids = workspace.ledger.ids()[::-1]
    if not command or not ids:
        problem = "There is no command" if ids else "Nothing is approved yet"
        raise BadInput(problem, "Run `refl bisect -- COMMAND`.")
    steps: dict[int, Step] = {}
    with tempfile.TemporaryDirectory(prefix="refl-bisect-") as scratch:
        changes = list(map(workspace.ledger.load, ids))
        past = Past(workspace, Path(scratch).resolve() / workspace.root.name, changes)

        def verdict(number: int) -> str:
            if number not in steps:
                past.set_to(number)
                newest = ids[number - 1] if number else None
                steps[number] = Step(newest, *_run(workspace.root, past.root, command))
                on_step(steps[number])
            return steps[number].verdict

        if verdict(len(ids)) == "good":
            return Bisection(None, [], [*steps.values()])
        if verdict(len(ids)) == "skipped":
            raise Failed("The command skips the store as it is now", "Make it pass or fail there.")
        starts = [ids.index(workspace.approved_id(good)) + 1] if good else _ever_further(len(ids))
        low = next((number for number in starts if verdict(number) == "good"), None)
        if low is None:
            where = f"after {good}" if good else "at every earlier point tried"
            said = one_line(steps[len(ids)].output[-300:])
            raise Failed(
                f"The command fails {where} too: {said}",
                "Name a change after which it passed with --good, or mend the command.",
            )
        high = min(n for n, step in steps.items() if n > low and step.verdict == "bad")
        while untried := [number for number in range(low + 1, high) if number not in steps]:
            middle = untried[len(untried) // 2]
            if verdict(middle) == "good":
                low = middle
            elif verdict(middle) == "bad":
                high = middle
    return Bisection(listing.show(workspace, ids[high - 1]), ids[low:high], [*steps.values()])


def _ever_further(newest: int) -> list[int]:
    """From the present backwards: before a skill existed, a command that uses it fails too."""
    doubling = [newest - 2**n for n in range(newest.bit_length())]
    evenly = range(newest - 1, -1, -max(newest // _TRIED_ONE_BY_ONE, 1))
    return list(dict.fromkeys([*doubling, 0, *evenly]))


def _run(live: Path, copy: Path, command: Sequence[str]) -> tuple[str, str]:
    """One word is a shell line. It is the user's own command, on approved content: no sandbox."""
    here = Path.cwd()
    folder = copy / here.relative_to(live) if here.is_relative_to(live) else copy
    words = [_relocated(word, live, copy) for word in command]
    env = {k: v for k, v in os.environ.items() if k not in ("REFL_STATE_DIR", "GIT_DIR", "PWD")}
    try:
        done = subprocess.run(
            words[0] if len(words) == 1 else words,
            shell=len(words) == 1,
            cwd=folder if folder.is_dir() else copy,
            env=env | {"REFL_STORE": str(copy), "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        if words[0].removeprefix("./").startswith("skills/"):
            return "bad", str(error)  # the script is not approved yet
        raise BadInput(f"{command[0]} cannot be run: {error.strerror}", "Check its name.") from None
    verdict = "skipped" if done.returncode == _SKIP else "bad" if done.returncode else "good"
    return verdict, done.stdout[-2000:].decode(errors="replace")


def _relocated(word: str, live: Path, copy: Path) -> str:
    """A path into the live store is turned to the copy, and one from outside it is made whole."""
    if f"{live}/" in f"{word}/":
        return f"{word}/".replace(f"{live}/", f"{copy}/")[:-1]
    is_outside = os.path.isfile(word) and not Path(word).resolve().is_relative_to(live)
    is_content = word.removeprefix("./").partition("/")[0] in CONTENT_FOLDERS
    return os.path.abspath(word) if is_outside and not is_content and "." in word else word
