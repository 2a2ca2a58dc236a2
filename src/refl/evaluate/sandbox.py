"""Running unreviewed code, on a copy of its files."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refl.errors import Failed
from refl.evaluate import isolation, process
from refl.evaluate.process import Limits, Ran
from refl.notices import notify
from refl.store.files import EXECUTABLE, PLAIN, Content
from refl.store.layout import Layout
from refl.text import one_line

Files = Mapping[str, Content]  # by relative path

_PROGRAMS = {"bubblewrap": "bwrap", "podman": "podman", "docker": "docker"}
_STARTED = "refl-sandbox-started\n"
_HOW = (
    "Install bubblewrap (`apt install bubblewrap`), or Docker or Podman with the image {image}. "
    "To run it with all your rights instead, add --no-sandbox."
)


class Sandbox:
    def __init__(self, settings: Mapping[str, Any], layout: Layout, *, off: bool = False) -> None:
        """Takes the first kind that really starts, or raises."""
        self._limits = Limits(settings["sandbox_seconds"], settings["sandbox_megabytes"])
        self._image = settings["sandbox_image"]
        self._hidden = Path.home(), layout.root, layout.state
        named = filter(None, (settings["sandbox_paths"] or "").split(os.pathsep))
        self._extra = [Path(each).expanduser().absolute() for each in named]
        self.kind: str = "none" if off else settings["sandbox"]
        if self.kind == "none":
            notify("There is no sandbox: unreviewed code runs with all your rights.")
            return
        problems = []
        for kind in _PROGRAMS if self.kind == "auto" else [self.kind]:
            self.kind = kind
            try:
                if shutil.which(_PROGRAMS[self.kind]):
                    self.run("true", {})
                    return
            except Failed as error:
                problems.append(error.problem)
        why = "; ".join(problems) or "none is installed"
        raise Failed(f"Unreviewed code needs a sandbox: {why}", _HOW.format(image=self._image))

    def run(self, command: str, work: Files, library: Files | None = None, stdin: str = "") -> Ran:
        """`library` is what Python can import and `$REFL_SKILLS` holds."""
        with tempfile.TemporaryDirectory(prefix="refl-sandbox-") as scratch:
            given = Path(scratch, "input")
            write_files(given / "work", work)
            write_files(given / "lib", library or {})
            (given / "lib/skills").mkdir(exist_ok=True)
            # Readable by a container's user. The temporary folder above keeps others out.
            for folder, _, _ in os.walk(given):
                os.chmod(folder, 0o755)
            Path(scratch, "stdin").write_bytes(stdin.encode())
            ran = self._start(command, given, Path(scratch))
        before, started, output = ran.output.partition(_STARTED)
        if not started and not ran.stopped and len(before) < 2000 and not ran.ok:
            # A check that never ran has not failed.
            raise Failed(
                f"{self.kind} cannot start ({one_line(before, 200)})",
                _HOW.format(image=self._image),
            )
        return ran._replace(output=output if started else before)

    def _start(self, command: str, given: Path, scratch: Path) -> Ran:
        limits, name = self._limits, f"refl-{os.urandom(6).hex()}"
        path = isolation.programs(self._extra)
        copy = f"cp -R {isolation.INSIDE}/work/. /work && cd /work"
        if self.kind == "none":
            wrapper, copy = [], "cd input/work"
            env = isolation.environment(
                [*path, *os.get_exec_path()], str(given / "lib"), str(scratch)
            )
        elif self.kind == "bubblewrap":
            program = shutil.which("bwrap") or "bwrap"
            wrapper = isolation.bubblewrap(program, given, limits, self._extra, self._hidden)
            env = isolation.environment(path, f"{isolation.INSIDE}/lib", "/tmp")
        else:
            wrapper = isolation.container(self.kind, name, given, limits, self._image, self._extra)
            env = dict(os.environ)  # for the client; the container gets its own
        # Data, and not address space, which Node and the JVM reserve by the gigabyte.
        caps = (
            f"ulimit -c 0; ulimit -d {limits.megabytes << 10}; ulimit -f {limits.megabytes << 11}"
        )
        script = f'{{ {caps}; }} 2>/dev/null; {copy} && echo {_STARTED.strip()} && exec sh -c "$0"'
        ran = None
        try:
            words = [*wrapper, "sh", "-c", script, command]
            ran = process.run(words, limits, env, scratch, scratch / "stdin")
            return ran
        finally:
            if self.kind in ("docker", "podman") and (ran is None or ran.stopped):
                # Killing the client leaves its container running.
                subprocess.run([self.kind, "kill", name], capture_output=True, timeout=60)


def write_files(folder: Path, contents: Files) -> None:
    """For a scratch folder: unlike `files.write`, it does not wait for the disk."""
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.data)
        (folder / path).chmod(0o755 if content.mode == EXECUTABLE else 0o644)


def text_file(text: str) -> Content:
    return Content(text.encode(), EXECUTABLE if text.startswith("#!") else PLAIN)
