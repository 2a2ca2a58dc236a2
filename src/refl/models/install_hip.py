"""Build llama.cpp for AMD cards in this Python environment, and check that HIP then loads."""

import argparse
import json
import os
import re
import subprocess
import sys
from importlib.metadata import requires

from refl.errors import BadInput, Failed, ReflError
from refl.models import rocm

# In a new process, since a process cannot load a second build of the library.
_PROBE = """
import json
from refl.models.llama import runtime
cards = [device.description for device in runtime.devices() if device.backend == "hip"]
print(json.dumps([runtime.backends(), cards]))
"""


def build_environment(found: rocm.Rocm, targets: list[str]) -> dict[str, str]:
    arguments = f"-DGGML_HIP=ON -DGPU_TARGETS={';'.join(targets)} -DLLAVA_BUILD=OFF"
    return {
        "CMAKE_ARGS": f"{arguments} {os.environ.get('CMAKE_ARGS', '')}".strip(),
        "CMAKE_PREFIX_PATH": os.pathsep.join(
            filter(None, (str(found.root), os.environ.get("CMAKE_PREFIX_PATH")))
        ),
        "HIPCXX": str(found.compiler),
        "HIP_PATH": str(found.root),
        "ROCM_PATH": str(found.root),
    }


def install(named_targets: str | None, need_card: bool = True, python: str = sys.executable) -> str:
    found = rocm.find()
    targets = re.split("[;, ]+", named_targets.strip()) if named_targets else rocm.targets(found)
    if not targets or not all(re.fullmatch(r"gfx[\w:+-]+", target) for target in targets):
        raise BadInput(
            f"{named_targets!r} is no gfx target" if targets else "ROCm finds no AMD card",
            "Name the target, as in `make install-hip GPU_TARGETS=gfx942`.",
        )
    print(f"Building for {', '.join(targets)} with ROCm in {found.root}. This takes a while.")
    extra = [
        each.partition(";")[0]
        for each in requires("refl-cli") or []
        if "'local'" in each.replace('"', "'")
    ]
    binding = next(each for each in extra if each.startswith("llama"))
    # pip would otherwise reuse a CPU wheel, from its cache or an index, and report success.
    from_source = [
        "--no-cache-dir",
        "--force-reinstall",
        "--no-deps",
        "--no-binary=llama-cpp-python",
    ]
    for arguments in ([*from_source, binding], extra):
        pip = [python, "-m", "pip", "install", *arguments]
        if subprocess.run(pip, env=os.environ | build_environment(found, targets)).returncode:
            raise Failed("The HIP build failed", "Its first error is above.")
    return _check(python, need_card)


def _check(python: str, need_card: bool) -> str:
    probe = subprocess.run([python, "-c", _PROBE], capture_output=True, text=True)
    if probe.returncode:
        reason = probe.stderr.strip().rpartition("\n")[2]
        raise Failed(
            f"The new build does not load: {reason}", "Put ROCm's lib on $LD_LIBRARY_PATH."
        )
    backends, cards = json.loads(probe.stdout.splitlines()[-1])
    if "hip" not in backends:
        raise Failed(
            f"The new build has no HIP backend, only: {', '.join(backends)}",
            "Check that $CMAKE_ARGS does not turn GGML_HIP off.",
        )
    if need_card and not cards:
        raise Failed(
            "The HIP backend loaded but finds no card",
            "Join the groups `render` and `video`, log in again, and run `refl doctor`.",
        )
    return f"The HIP backend loaded. Cards: {', '.join(cards) or 'none'}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", help="such as gfx942; by default the cards that are present")
    parser.add_argument("--no-card", action="store_true", help="for a build machine without one")
    options = parser.parse_args()
    try:
        print(install(options.targets, not options.no_card))
    except ReflError as error:
        print(f"refl: {error}", file=sys.stderr)
        sys.exit(error.exit_code)


if __name__ == "__main__":
    main()
