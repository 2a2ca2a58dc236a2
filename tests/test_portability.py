import subprocess
import sys

# None in sys.modules makes an import fail, as it does on Windows.
WITHOUT_POSIX = """
import importlib, os, pkgutil, signal, sys
import anthropic, asyncio, filelock, git, mcp.server, requests, rich.console, typer
for name in ("fcntl", "termios", "tty", "pwd", "grp", "resource", "pty", "readline"):
    sys.modules[name] = None
for name in ("fork", "killpg", "setsid", "geteuid", "nice", "O_DIRECTORY", "posix_spawnp"):
    delattr(os, name)
for name in ("SIGKILL", "SIGALRM", "SIGWINCH"):
    delattr(signal, name)
sys.modules["llama_cpp"] = None  # so the result is the same with the extra `local` and without
import refl
NEEDS_THE_EXTRA = ("refl.models.llama", "refl.models.convert", "refl.propose.lock_child")
for module in pkgutil.walk_packages(refl.__path__, "refl.", onerror=lambda _: None):
    if not module.name.startswith(NEEDS_THE_EXTRA):
        importlib.import_module(module.name)
"""


def test_no_import_needs_posix():
    done = subprocess.run([sys.executable, "-c", WITHOUT_POSIX], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
