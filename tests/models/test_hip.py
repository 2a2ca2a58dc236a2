"""Detection and build arguments, against stand-ins for ROCm's tools. No AMD card is involved."""

import json
import sys

import pytest

from refl import BadInput, Failed
from refl.models import install_hip, rocm
from refl.models.devices import Device, choose
from refl.models.health import check_hardware

ROCMINFO = """\
  Name:                    AMD EPYC 9654
  Name:                    gfx942
      Name:                    amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-
      Name:                    amdgcn-amd-amdhsa--gfx9-4-generic:sramecc+:xnack-
  Name:                    gfx942
  Name:                    gfx90a
"""
CPU = Device("CPU", "cpu", "A processor", 2**34, False)
CARDS = [Device(f"ROCm{n}", "hip", "AMD Instinct MI300X", 192 * 2**30, True) for n in (0, 1)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def toolchain(tmp_path, monkeypatch):
    root = tmp_path / "rocm"
    answers = f"--version) cat {root}/version;; --rocmpath) echo {root};; *) echo {root}/llvm/bin;;"
    write(root / "bin/hipconfig", f"#!/bin/sh\ncase $1 in {answers} esac\n")
    write(root / "bin/rocminfo", f"#!/bin/sh\ncat <<END\n{ROCMINFO}END\n")
    write(root / "version", "6.4.43482-0f2d60242")
    for library in ("hipblas", "rocblas"):
        (root / "lib/cmake" / library).mkdir(parents=True)
    monkeypatch.setenv("ROCM_PATH", str(root))
    monkeypatch.delenv("CMAKE_ARGS", raising=False)
    return root


@pytest.fixture
def python(tmp_path):
    """Records what pip is asked, and reports these backends and cards afterwards."""

    def python(backends, cards):
        write(
            tmp_path / "python",
            f"#!{sys.executable}\nimport json, os, sys\n"
            f"if sys.argv[1] == '-c': print(json.dumps({[backends, cards]}))\n"
            "else: print(json.dumps([sys.argv, dict(os.environ)]), file=open('calls', 'a'))\n",
        )
        return str(tmp_path / "python")

    return python


def test_the_build_is_for_the_cards_present_and_bypasses_every_wheel(toolchain, python, tmp_path):
    assert "MI300X" in install_hip.install(None, python=python(["hip", "cpu"], ["MI300X"]))
    (build, env), (rest, _) = map(json.loads, (tmp_path / "calls").read_text().splitlines())
    assert {"--no-cache-dir", "--force-reinstall", "--no-binary=llama-cpp-python"} < set(build)
    assert build[-1].startswith("llama-cpp-python==")
    assert any(each.startswith("gguf") for each in rest)
    assert env["CMAKE_ARGS"].split()[:2] == ["-DGGML_HIP=ON", "-DGPU_TARGETS=gfx942;gfx90a"]
    assert (env["HIPCXX"], env["HIP_PATH"]) == (f"{toolchain}/llvm/bin/clang", str(toolchain))


@pytest.mark.parametrize(("backends", "problem"), [(["cpu"], "no HIP"), (["hip"], "no card")])
def test_a_build_that_cannot_use_the_card_is_a_failure(toolchain, python, backends, problem):
    with pytest.raises(Failed, match=problem):
        install_hip.install("gfx1100", python=python(backends, []))


def test_a_build_machine_needs_no_card(toolchain, python):
    assert "loaded" in install_hip.install("gfx942", False, python(["hip"], []))


def test_other_ways_to_find_the_target(toolchain, tmp_path):
    (toolchain / "bin/rocminfo").unlink()
    for node, version in enumerate((0, 90010, 110001)):
        properties = tmp_path / f"sys/class/kfd/kfd/topology/nodes/{node}/properties"
        write(properties, f"simd_count 4\ngfx_target_version {version}\n")
    assert rocm.targets(rocm.find(), tmp_path / "sys") == ["gfx90a", "gfx1101"]
    write(toolchain / "llvm/bin/amdgpu-arch", "#!/bin/sh\necho gfx1201\n")
    assert rocm.targets(rocm.find(), tmp_path / "sys") == ["gfx1201"]


def test_an_unfit_toolchain_is_named(toolchain, python):
    with pytest.raises(BadInput, match="no gfx target"):
        install_hip.install("mi300", python=python([], []))
    (toolchain / "lib/cmake/rocblas").rmdir()
    with pytest.raises(BadInput, match="rocblas-dev"):
        rocm.find()
    write(toolchain / "version", "5.2.21153")
    with pytest.raises(BadInput, match=r"5\.2 is too old"):
        rocm.find()


def test_amd_cards_are_told_from_other_devices(tmp_path):
    devices = {
        "a": "0x1002 0x120000",
        "b": "0x1002 0x040300",
        "c": "0x10de 0x030000",
        "d": "0x1002 0x030000",
    }
    for name, facts in devices.items():
        for file, value in zip(("vendor", "class"), facts.split(), strict=True):
            write(tmp_path / "bus/pci/devices" / name / file, f"{value}\n")
    assert rocm.amd_cards(tmp_path) == ["a", "d"]


@pytest.mark.parametrize(
    ("wanted", "chosen"), [("auto", CARDS), ("hip", CARDS), ("rocm1", CARDS[1:]), ("cpu", [])]
)
def test_the_device_setting(wanted, chosen):
    assert choose(wanted, ["hip", "cpu"], [*CARDS, CPU]) == chosen


@pytest.mark.parametrize(
    ("backends", "hint"), [(["cpu"], "install-hip"), (["hip"], "finds no GPU")]
)
def test_hip_never_falls_back_to_the_cpu(backends, hint):
    with pytest.raises(BadInput, match=hint):
        choose("hip", backends, [CPU])


def test_doctor_says_when_an_amd_card_goes_unused():
    def problems(*arguments):
        checks = check_hardware(*arguments, ["0000:03:00.0"])
        return " ".join(check.message for check in checks if check.status == "problem")

    assert "present (0000:03:00.0), but this build is CPU-only" in problems("auto", ["cpu"], [CPU])
    assert "render" in problems("auto", ["hip", "cpu"], [CPU])
    assert problems("auto", ["hip", "cpu"], [*CARDS, CPU]) == problems("cpu", ["cpu"], [CPU]) == ""
