"""Pinning requirements with pip-compile, from the index that the user's pip is set up for."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from refl.errors import BadInput, Failed, ReflError
from refl.http import without_credentials
from refl.scan.dependencies.model import LOCK_FILE, Dependency, Found
from refl.scan.dependencies.requirements import read_requirements
from refl.text import one_line

_OPTIONS = (
    "--generate-hashes",
    "--pip-args=--only-binary=:all: --no-input",
    "--no-header",
    "--no-emit-options",
    "--no-annotate",
    "--no-config",
    "--allow-unsafe",
    "--strip-extras",
)
_SECONDS = 1800


def resolve(
    wanted: Iterable[Dependency], limits: Iterable[Dependency], keep: Iterable[Dependency]
) -> list[Dependency]:
    """A pin with hashes for each package that is needed. Pins in `keep` stay where they can."""
    if not find_spec("piptools"):
        raise Failed("Locking needs pip-tools", "Install it beside refl: `pip install pip-tools`.")
    with tempfile.TemporaryDirectory(prefix="refl-lock-") as scratch:
        for name, listed in (("wanted.in", wanted), ("limits.in", limits), ("pins.txt", keep)):
            lines = sorted({_line(each, name == "wanted.in") for each in listed})
            Path(scratch, name).write_text("".join(lines), "utf-8")
        # -P keeps the script's own folder, with its diff.py and the like, off the module path.
        script = [sys.executable, "-P", str(Path(__file__).with_name("lock_child.py"))]
        files = ["--constraint=limits.in", "--output-file=pins.txt", "wanted.in"]
        try:
            done = subprocess.run(
                [*script, *_OPTIONS, f"--cache-dir={scratch}/cache", *files],
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Failed(
                f"pip-compile did not finish in {_SECONDS // 60} minutes",
                "Narrow the skill's version ranges, or leave packages out with --without NAME.",
            ) from None
        if done.returncode:
            raise _explained(done.stderr)
        found = Found()
        read_requirements(found, LOCK_FILE, Path(scratch, "pins.txt").read_text("utf-8"), "lock")
    if found.unreadable or any(each.url or not each.hashes for each in found.dependencies):
        raise Failed("pip-compile did not pin every package by hash", "Check pip's configuration.")
    return found.dependencies


def _line(dependency: Dependency, with_extras: bool) -> str:
    """Written from parsed parts, so that no option, path or URL of a skill's reaches pip."""
    extras = f"[{','.join(dependency.extras)}]" if dependency.extras and with_extras else ""
    line = f"{dependency.name}{extras}{dependency.specifier}"
    line += f" ; {dependency.marker}" if dependency.marker else ""
    # pip looks for options and variables even inside a marker's quotes.
    if "===" in line or not re.fullmatch(r"""(?!.*\s-)[\w\[\].,*+!<>=~;()"' -]+""", line, re.A):
        raise BadInput(f"{dependency.place}: `{line}` cannot be locked", "Write it more plainly.")
    return line + "\n"


def _explained(log: str) -> ReflError:
    log = without_credentials(log)
    if refused := re.search(r"[\w.-]+ is required by URL or as source code", log):
        return BadInput(
            f"{refused[0]}, which could run its code",
            "Leave out the package that needs it with --without NAME.",
        )
    if re.search(r"Retrying \(|Could not fetch URL|HTTP error|NetworkConnectionError", log):
        return Failed("pip could not reach its index", "Check the network and `pip config list`.")
    if missing := re.search(r"satisfies the requirement (\S+)(.*)", log):
        python = f"Python {sys.version_info.major}.{sys.version_info.minor} on {sys.platform}"
        return Failed(
            f"pip's index has no wheel of {missing[1]} for {python}",
            "Check the name and `pip config list`, or try --upgrade or --without NAME.",
        )
    if "ResolutionImpossible" in log:
        causes = re.search(r"Cannot install (.*?) because", log)
        named = re.sub(r" \((from -r wanted.in|line \d+)[^)]*\)+", "", causes[1]) if causes else ""
        return BadInput(
            f"The skill's requirements conflict: {one_line(named or log[-300:], 300)}",
            "Make the versions agree, or leave a package out with --without NAME.",
        )
    last = one_line(log.strip().rpartition("\n")[2], 300)
    return Failed(f"pip-compile failed: {last}", "Check that pip and pip-tools are up to date.")
