"""Which words are names, and what a manifest defines."""

import pytest

from refl.recall.anchors import scripts
from refl.recall.anchors.disk import Disk
from refl.recall.anchors.names import mentions
from refl.recall.anchors.wording import is_unwanted


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Put helpers in src/util.py.", ["path src/util.py"]),
        ("Run `./ci.sh --fast` (see docs/ci.md#fast).", ["path ci.sh", "path docs/ci.md"]),
        ("Never edit **vendor/** or `src/gen/**/*.ts`.", ["path vendor", "path src/gen"]),
        ("Follow @docs/style.md and app.py:12!", ["path docs/style.md", "path app.py"]),
        ("See [the guide](docs/guide.md).", ["path docs/guide.md"]),
        ("Edit app/(shop)/[id].tsx, not .env", ["path app/(shop)/[id].tsx", "path .env"]),
        ("Tests go in the tests folder, or in `spec`.", ["path tests", "path spec"]),
        ("Name it src/<name>/index.ts or test_*.py.", ["path src"]),
        ("提交前运行scripts/check.sh脚本。", ["path scripts/check.sh"]),
        ("Read docs/設計.md first.", ["path docs/設計.md"]),
        ("Run make lint before pushing.", ["make lint"]),
        ("`make -j 4 -C docs V=1 html check`", ["make html", "make check"]),
        ("Use the `fmt` target and the lint script.", ["make fmt", "npm lint"]),
        (
            "Use npm run test:unit, `npm test` or `pnpm -F web e2e`.",
            ["npm test:unit", "npm test", "npm e2e"],
        ),
        ("Run just check, or `uv run serve`.", ["just check", "python serve"]),
        ("Run `bun verify`, not `bun test`.", ["npm verify"]),
        ("Call the branch docs/<topic> or test/*.", []),
        ("Make sure to make test names clear, and just ask.", []),
        ("Use pnpm instead of npm install, e.g. `pnpm add`.", []),
        ("Prefer `docker` 2.1 and/or https://x.dev/a.md, ~/b.md, /etc/c, ../d.md, $E/f.", []),
    ],
)
def test_names(text, names):
    found = mentions(text)
    assert [" ".join(each.name) for each in found] == names
    assert all(text[each.start : each.end] == each.name.word for each in found)


def test_a_quoted_path_may_have_spaces():
    assert "docs/Release Notes.md" in [e.name.word for e in mentions("In `docs/Release Notes.md`.")]


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("Never create secrets.json.", True),
        ("Don't ever commit `.env` or the file `config/local.py`.", True),
        ("Do not bring back `make deploy`.", True),
        ("`old.py` is gone for good.", True),
        ("setup.cfg must not exist.", True),
        ("Never edit secrets.json.", False),
        ("Never add code to src/legacy/.", False),
        ("Don't commit without running `make lint`.", False),
        ("Never push before make test.", False),
        ("Always commit uv.lock.", False),
        ("Don't forget to commit uv.lock.", False),
        ("Never create a branch. Update CHANGES.md.", False),
    ],
)
def test_a_name_that_the_entry_wants_gone(text, unwanted):
    assert {is_unwanted(text, each) for each in mentions(text)} == {unwanted}


@pytest.mark.parametrize(
    ("kind", "files", "names"),
    [
        (
            "make",
            {"Makefile": "A := b:c\n.PHONY: gone\nlint fmt: x\r\n\techo a: b\r\n# old:\n"},
            "lint fmt",
        ),
        (
            "make",
            {"Makefile": "D = mk\ninclude $(D)/*.mk Makefile\n", "mk/a.mk": "lint:\n"},
            "lint",
        ),
        (
            "make",
            {"Makefile": "-include $(CURDIR)/a.inc\n", "a.inc": "T = x \\\n y\n$(T):\n"},
            "x y",
        ),
        ("just", {"justfile": "v := '1'\nalias t := test\n@test *a='x':\n  echo a: b\n"}, "t test"),
        ("npm", {"package.json": '\ufeff{"scripts": {"a:b": "x"}}'}, "a:b"),
        (
            "python",
            {"pyproject.toml": '[project]\nname = "n"\n[project.scripts]\ngo = "a:b"\n'},
            "go",
        ),
    ],
)
def test_what_a_manifest_defines(tmp_path, kind, files, names):
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(text.encode())
    assert set(scripts.defined(kind, "", Disk(tmp_path, tmp_path / ".git"))) == set(names.split())
