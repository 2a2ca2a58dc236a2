"""The command lines that cut a program off from the network, the home folder and the store."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from refl.evaluate.process import MOST_PROCESSES, Limits

INSIDE = "/input"  # holds `work`, which is copied to /work, and `lib`
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_OF_ETC = ("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "fonts")
# Of a Python's prefix, which can be ~/.local or the home folder itself.
_OF_A_PREFIX = ("bin", "lib", "lib64", "include", "pyvenv.cfg")


def environment(path: Sequence[str], library: str, home: str) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join([*path, "/usr/local/bin", "/usr/bin", "/bin"]),
        "HOME": home,
        "TMPDIR": home,
        "LANG": "C.UTF-8",
        "PYTHONPATH": library,
        "PYTHONDONTWRITEBYTECODE": "1",
        "REFL_SKILLS": f"{library}/skills",
    }


def programs(extra: Sequence[Path]) -> list[str]:
    """The user's folders come first, so that their `python` is the one that runs."""
    own = [folder / "bin" if (folder / "bin").is_dir() else folder for folder in extra]
    return [*map(str, own), os.path.dirname(sys.executable)]


def bubblewrap(
    program: str, given: Path, limits: Limits, extra: Sequence[Path], hidden: Sequence[Path]
) -> list[str]:
    """Nothing of the host's is writable: the command works on a copy, in memory."""
    size = ["--size", str(limits.megabytes << 20)] if _can_limit_tmpfs(program) else []
    words = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/work", "/dev/shm"):
        words += [*size, "--tmpfs", folder]
    for path in (*_SYSTEM, *(f"/etc/{name}" for name in _OF_ETC)):
        if path in _SYSTEM and os.path.islink(path):
            words += ["--symlink", os.readlink(path), path]
        else:
            words += ["--ro-bind-try", path, path]
    # A store or a home folder can lie inside a folder that is shown, as in /usr/src/app.
    words += _masks(hidden, map(Path, _SYSTEM), size)
    for folder in map(str, (*_python_folders(), *extra)):
        words += ["--ro-bind-try", folder, folder]
    words += _masks(hidden, extra, size)
    words += ["--ro-bind", str(given), INSIDE, "--remount-ro", "/dev", "--remount-ro", "/"]
    return [*words, "--chdir", "/work"]


def container(
    program: str, name: str, given: Path, limits: Limits, image: str, extra: Sequence[Path]
) -> list[str]:
    """For Docker and Podman. The image is never pulled from here."""
    memory = f"{limits.megabytes}m"
    words = [program, "run", "--rm", "--interactive", "--name", name, "--pull=never"]
    words += ["--network=none", "--read-only", "--cap-drop=ALL", "--user=65534:65534"]
    words += ["--security-opt=no-new-privileges", f"--pids-limit={MOST_PROCESSES}"]
    words += [f"--memory={memory}", f"--memory-swap={memory}", "--entrypoint=env"]
    words += [f"--tmpfs={folder}:exec,mode=1777,size={memory}" for folder in ("/tmp", "/work")]
    words += [f"--volume={given}:{INSIDE}:ro,z", *(f"--volume={f}:{f}:ro" for f in extra)]
    variables = environment(programs(extra)[:-1], f"{INSIDE}/lib", "/tmp")
    return [*words, image, "-i", *(f"{key}={value}" for key, value in variables.items())]


def _python_folders() -> Iterator[Path]:
    for prefix in dict.fromkeys(map(Path, (sys.base_prefix, sys.prefix))):
        if str(prefix) not in ("/", "/usr", "/usr/local"):
            yield from (prefix / name for name in _OF_A_PREFIX)


def _masks(hidden: Sequence[Path], shown: Iterable[Path], size: list[str]) -> list[str]:
    tops = [top.resolve() for top in shown]
    inside = [
        folder
        for folder in sorted({each.resolve() for each in hidden if each.is_dir()}, reverse=True)
        if any(folder != top and folder.is_relative_to(top) for top in tops)
    ]
    return [word for folder in inside for word in (*size, "--tmpfs", str(folder))]


@cache
def _can_limit_tmpfs(program: str) -> bool:
    return b"--size" in subprocess.run([program, "--help"], capture_output=True).stdout
