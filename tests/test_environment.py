import re
from pathlib import Path

import refl as package

ALTERS = re.compile(
    r"os\.environ(?:\[[^]]*\] *=(?!=)| *\|=|\.(?:pop|update|setdefault|clear)\w*\()"
    r"|del os\.environ|os\.(?:putenv|unsetenv)\(|from os import .*environ"
)


def test_39_no_source_file_alters_the_environment():
    sources = Path(package.__file__).parent.rglob("*.py")
    assert [str(file) for file in sources if ALTERS.search(file.read_text("utf-8"))] == []


def test_39_the_store_may_be_named_before_any_command(store, keep, refl, tmp_path, monkeypatch):
    keep("Use pnpm.")
    monkeypatch.chdir(tmp_path)
    assert "pnpm" in refl("--store", store.root, "log").out
    refl("--store", store.root, "hook", "install")
    assert (store.root / ".git/hooks/pre-commit").exists()
