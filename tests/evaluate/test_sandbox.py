import json
import os
import shutil
import sys

import pytest

from fake_servers import serving
from refl import Failed
from refl.evaluate.sandbox import Sandbox, text_file
from refl.store.layout import Layout
from support import needs_bubblewrap

pytestmark = needs_bubblewrap


@pytest.fixture
def sandbox(store):
    return lambda **given: Sandbox(store.settings() | given, Layout.at(store.root))


def test_it_sees_a_copy_of_its_files_and_nothing_of_the_users(sandbox, store, home, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2")
    box, work = sandbox(), {"a/run.sh": text_file("#!/bin/sh\necho ran > out; cat out -\n")}
    assert box.kind == "bubblewrap"
    assert box.run("a/run.sh", work, stdin="given") == (0, "ran\ngiven", None)
    assert "hunter2" not in box.run("env; cat /proc/*/environ", {}).output
    for path in (home / ".gitconfig", store.root / "refl.yaml"):
        assert not box.run(f"cat {path}", {}).ok
    assert not box.run("touch /usr/x || touch /input/x || touch /x", {}).ok


def test_it_has_no_network(sandbox):
    with serving(lambda _: (200, {}, b"ok")) as (address, requests):
        fetch = f"python -c 'import urllib.request as u; u.urlopen(\"{address}\")'"
        assert "refused" in sandbox().run(fetch, {}).output and not requests
        assert sandbox(sandbox="none").run(fetch, {}).ok


def test_a_shown_folder_does_not_show_a_store_inside_it(sandbox, store, tmp_path):
    (tmp_path / "tool.txt").write_text("here")
    box = sandbox(sandbox_paths=str(tmp_path))
    assert box.run(f"cat {tmp_path}/tool.txt", {}).ok
    assert not box.run(f"cat {store.root}/refl.yaml", {}).ok


@pytest.mark.parametrize(
    ("command", "limits", "why"),
    [
        ("sleep 600 & sleep 600", {"sandbox_seconds": 1}, "over 1 s"),
        ("yes", {}, "printed over"),
        ("python -c 'bytearray(300 << 20)'", {"sandbox_megabytes": 100}, "MemoryError"),
        (
            "for n in 1 2 3 4; do python -c 'import time; x = b\"a\" * (50 << 20); time.sleep(50)' & done; wait",  # noqa: E501
            {"sandbox_megabytes": 100},
            "used over 100 MB",
        ),
        ("for n in $(seq 300); do sleep 50 & done; wait", {}, "over 256 processes"),
    ],
)
def test_limits(sandbox, command, limits, why):
    ran = sandbox(**limits).run(command, {})
    assert not ran.ok and why in ran.output + ran.verdict and len(ran.output) <= 16_000


def only_programs(folder, monkeypatch, **scripts):
    folder.mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    for name, text in scripts.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_without_one_it_refuses_and_says_how(store, propose, refl, tmp_path, monkeypatch):
    change = propose(files={"checks.yaml": f"- run: touch {tmp_path}/ran\n"})
    only_programs(tmp_path / "bin", monkeypatch)
    said = refl("eval", change.id, code=4).err
    assert "bubblewrap" in said and "--no-sandbox" in said and not (tmp_path / "ran").exists()
    assert refl("eval", change.id, "--no-sandbox", "--json").json["sandbox"] == "none"
    assert (tmp_path / "ran").exists()


def test_a_sandbox_that_cannot_start_is_no_failed_check(sandbox, tmp_path, monkeypatch):
    only_programs(tmp_path / "bin", monkeypatch, bwrap="#!/bin/sh\necho no namespaces >&2; exit 1")
    with pytest.raises(Failed, match="no namespaces"):
        sandbox()


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_a_container_is_asked_for_the_same_limits(sandbox, tmp_path, monkeypatch, engine):
    log = tmp_path / "calls"
    script = f"""#!{sys.executable}
import json, sys, time
print(json.dumps(sys.argv[1:]), file=open({str(log)!r}, "a"), flush=True)
print("refl-sandbox-started", flush=True)
time.sleep(60 * (sys.argv[-1] == "slow"))"""
    only_programs(tmp_path / "bin", monkeypatch, **{engine: script})
    box = sandbox(sandbox_seconds=3)
    assert box.kind == engine and box.run("slow", {}).stopped
    _, run, kill = map(json.loads, log.read_text().splitlines())
    assert {"--network=none", "--read-only", "--memory=1024m", "--pull=never"} <= set(run)
    assert kill == ["kill", run[run.index("--name") + 1]] and os.environ["HOME"] not in str(run)
