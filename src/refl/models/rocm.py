"""Finding AMD cards and the ROCm toolchain."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from refl.errors import BadInput

_OLDEST = (6, 3)  # that llama.cpp builds with
_AMD = "0x1002"


class Rocm(NamedTuple):
    root: Path
    compiler: Path


def amd_cards(sysfs: Path = Path("/sys")) -> list[str]:
    """The PCI addresses of AMD graphics cards and accelerators. Needs no ROCm."""
    return [
        device.name
        for device in sorted(sysfs.glob("bus/pci/devices/*"))
        # Instinct cards are of the class "processing accelerator", not "display".
        if _text(device / "vendor") == _AMD and _text(device / "class").startswith(("0x03", "0x12"))
    ]


def find() -> Rocm:
    roots = [Path(os.environ[name]) for name in ("ROCM_PATH", "HIP_PATH") if os.environ.get(name)]
    on_path = shutil.which("hipconfig")
    candidates = [
        *(root / "bin/hipconfig" for root in roots),
        *([Path(on_path)] if on_path else []),
        Path("/opt/rocm/bin/hipconfig"),
        *sorted(Path("/opt").glob("rocm-*/bin/hipconfig"), reverse=True),
    ]
    hipconfig = next((each for each in candidates if each.is_file()), None)
    if hipconfig is None:
        raise BadInput("ROCm was not found", "Install ROCm 6.3 or later, or set $ROCM_PATH to it.")
    match = re.search(r"(\d+)\.(\d+)", _output(hipconfig, "--version"))
    if not match:
        raise BadInput(f"{hipconfig} does not report a version", "Install ROCm again.")
    if (int(match[1]), int(match[2])) < _OLDEST:
        raise BadInput(f"ROCm {match[0]} is too old for llama.cpp", "Install ROCm 6.3 or later.")
    root = Path(_output(hipconfig, "--rocmpath").strip() or hipconfig.parent.parent)
    for library in ("hipblas", "rocblas"):
        if not any(any(root.glob(f"{lib}/cmake/{library}")) for lib in ("lib*", "lib/*")):
            raise BadInput(f"ROCm in {root} lacks {library}", f"Install the package {library}-dev.")
    return Rocm(root, Path(_output(hipconfig, "--hipclangpath").strip(), "clang"))


def targets(rocm: Rocm, sysfs: Path = Path("/sys")) -> list[str]:
    """The gfx target of each kind of card that is present."""
    # Only the agents' names: rocminfo also lists generic instruction sets, such as gfx9-4-generic.
    found = re.findall(r"(?m)^\s*Name:\s+(gfx[0-9a-f]+)\s*$", _output(rocm.root / "bin/rocminfo"))
    if not found:
        found = re.findall(r"(?m)^gfx[0-9a-f]+\b", _output(rocm.compiler.with_name("amdgpu-arch")))
    if not found:  # both tools need access to /dev/kfd, and the kernel's own list does not
        for node in sorted(sysfs.glob("class/kfd/kfd/topology/nodes/*/properties")):
            if match := re.search(r"gfx_target_version ([1-9]\d*)(\d\d)(\d\d)\b", _text(node)):
                found.append(f"gfx{match[1]}{int(match[2]):x}{int(match[3]):x}")
    return list(dict.fromkeys(found))


def _output(*command: Path | str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _text(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""
