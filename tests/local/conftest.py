"""Tests on real models. `make test-local` installs the extra and pulls the preset `tiny`."""

import pytest

from refl.models import library
from refl.store import settings as settings_file

PULLED = library.folder()  # read before the temporary home hides it


@pytest.fixture(autouse=True)
def models(home, tmp_path, monkeypatch):
    """A models folder of this test's own, with links to the pulled files."""
    folder = tmp_path / "models"
    folder.mkdir()
    for record in PULLED.glob("*.json"):
        if record.with_suffix(".gguf").exists():
            (folder / record.name).write_bytes(record.read_bytes())
            (folder / record.name).with_suffix(".gguf").symlink_to(record.with_suffix(".gguf"))
    monkeypatch.setenv("REFL_MODELS_DIR", str(folder))
    return folder


@pytest.fixture
def settings(home):
    return settings_file.load(None)
