"""Downloads and the model library, against a loopback stand-in for the hub."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from fake_servers import serving
from refl import BadInput, Failed
from refl.models import library
from refl.models.pull import pull

DATA = b"GGUF" + bytes(range(256)) * 4000
SHA256 = hashlib.sha256(DATA).hexdigest()
NAME = "acme/models:sub/m.gguf"


@pytest.fixture
def hub(monkeypatch):
    state = SimpleNamespace(data=DATA, most=len(DATA), ranges=True)

    def answer(request):
        if request.path == "/api/models/acme/models":
            listing = {"sha": "abc", "siblings": [{"rfilename": "sub/m.gguf"}]}
            return 200, {}, json.dumps(listing).encode()
        if request.path == "/acme/models/resolve/abc/sub/m.gguf":
            storage = f"http://localhost:{request.server.server_port}/blob"
            facts = {"X-Linked-Etag": f'"{SHA256}"', "X-Linked-Size": len(DATA)}
            return 302, facts | {"Location": storage}, b""
        if request.path != "/blob":
            return 404, {}, b""
        start = int(request.headers.get("Range", "bytes=0-")[6:-1]) if state.ranges else 0
        headers = {"Content-Length": len(DATA) - start}
        return 206 if start else 200, headers, state.data[start : start + state.most]

    with serving(answer) as (address, state.requests):
        monkeypatch.setenv("HF_ENDPOINT", address)
        state.downloads = lambda: [each for each in state.requests if each.path == "/blob"]
        yield state


def test_a_pull_records_the_hash_and_is_not_repeated(hub, refl, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "for-the-hub-only")
    (model,) = refl("models", "pull", NAME, "--json").json
    assert (model["sha256"], model["revision"]) == (SHA256, "abc")
    assert Path(model["path"]).read_bytes() == DATA
    assert "Authorization" not in hub.downloads()[0].headers
    hub.requests.clear()
    assert refl("models", "pull", NAME, "--json").json == refl("models", "list", "--json").json
    assert hub.requests == []


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_resumes(hub, ranges):
    hub.most = 200_000
    with pytest.raises(Failed, match="resumes"):
        pull([NAME])
    assert library.installed() == []
    hub.most, hub.ranges = len(DATA), ranges
    assert pull([NAME])[0].sha256 == SHA256
    assert int(hub.downloads()[-1].headers["Range"][6:-1]) > 300_000


def test_a_wrong_download_is_not_kept(hub):
    hub.data = DATA[:-1] + b"x"
    with pytest.raises(Failed, match="published sha256"):
        pull([NAME])
    hub.data = DATA
    assert pull([NAME])[0].sha256 == SHA256


def test_disk_space_is_checked_first(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(Failed, match="REFL_MODELS_DIR"):
        pull([NAME])
    assert hub.downloads() == []


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("acme/models:other.gguf", "sub/m.gguf"),
        ("acme/private:m.gguf", "HF_TOKEN"),
        ("nonsense", "tiny, small, strong"),
        ("missing.gguf", "Check its path"),
    ],
)
def test_a_wrong_name(hub, name, hint):
    with pytest.raises(BadInput, match=hint):
        pull([name])


def test_nothing_downloads_unasked(hub):
    with pytest.raises(Failed, match=f"refl models pull {NAME}"):
        library.find(NAME)
    assert hub.requests == []


def test_a_damaged_file_is_noticed_and_mended_by_a_pull(hub):
    path = Path(pull([NAME])[0].path)
    os.utime(path, (0, 0))
    assert library.find(NAME).sha256 == SHA256
    path.write_bytes(DATA[:100])
    with pytest.raises(Failed, match=f"damaged. Run `refl models pull {NAME}`"):
        library.find(NAME)
    pull([NAME])
    assert path.read_bytes() == DATA


def test_a_file_of_ones_own_is_hashed_where_it_is(tmp_path):
    (tmp_path / "own.gguf").write_bytes(DATA)
    (model,) = pull(["own.gguf"])
    assert (model.path, model.name, model.sha256) == (
        str(tmp_path / "own.gguf"),
        "own.gguf",
        SHA256,
    )
    (tmp_path / "own.gguf").write_bytes(DATA + b"more")
    assert library.find("own.gguf").sha256 != SHA256
