"""Finding what a skill depends on."""

import json

import pytest

from refl.scan.dependencies import check


def checked(files):
    data = {f"s/{k}": v.encode() if isinstance(v, str) else v for k, v in files.items()}
    return check({"s": data})


def found(files):
    """Inferred ones end in a question mark."""
    return [f"{x.name}{x.specifier}{'?' * x.inferred}" for x in checked(files).dependencies]


def test_no_dependencies_need_no_data():
    result = checked({"SKILL.md": "Run `make docs`.", "logo.png": b"\x89PNG\0pip install x"})
    assert (result.dependencies, result.findings, result.not_checked) == ([], [], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_files(encoding):
    text = (
        "# tools\r\n--index-url http://index.invalid\r\nOne_Lib == 1.0  # why\r\n"
        "two==2 \\\r\n  --hash=sha256:ab\r\n-r more/base.txt\r\n"
    )
    files = {"requirements.txt": text.encode(encoding), "more/base.txt": "-r base.txt\nthree"}
    places = [(x.name, str(x.place), x.hashes) for x in checked(files).dependencies]
    assert places == [
        ("one-lib", "s/requirements.txt:3", ()),
        ("two", "s/requirements.txt:4", ("sha256:ab",)),
        ("three", "s/more/base.txt:2", ()),
    ]


def test_pyproject_and_script_blocks():
    pyproject = """\
[project]
name = "mine"
dependencies = [
  "one>=1",
]
optional-dependencies = {all = ["mine[x]"], x = ["two"]}
[dependency-groups]
dev = ["three", {include-group = "x"}]
[tool.poetry.dependencies]
python = "^3.11"
four = "^0.2.1"
"""
    script = '#!/bin/env python\n# /// script\n# dependencies = [\n#   "five<2",\n# ]\n# ///\n'
    files = {"pyproject.toml": pyproject, "run.py": script + "import five\n"}
    assert found(files) == ["one>=1", "two", "three", "four>=0.2.1,<0.3", "five<2"]
    assert [x.place.line for x in checked(files).dependencies] == [4, 6, 8, 11, 4]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "package-lock.json",
            '{"packages": {"": {}, "node_modules/a/node_modules/ui": {"version": "1.2.3"}}}',
        ),
        ("package-lock.json", '{"dependencies": {"ui": {"version": "1.2.3"}}}'),
        ("yarn.lock", 'ui@^1.0.0, ui@^1.1.0:\n  version "1.2.3"\n'),
        ("yarn.lock", '"ui@npm:^1.0.0":\n  version: 1.2.3\n'),
        ("pnpm-lock.yaml", "packages:\n\n  ui@1.2.3:\n    resolution: {}\n"),
    ],
)
def test_an_npm_lock_settles_a_range(name, text):
    manifest = json.dumps({"dependencies": {"alias": "npm:ui@^1.0.0", "mine": "file:./mine"}})
    result = checked({"package.json": manifest, name: text})
    versions = {(x.name, x.specifier, x.locked) for x in result.dependencies}
    assert versions == {("ui", "^1.0.0", "1.2.3"), ("ui", "1.2.3", None)}


def test_a_lock_settles_only_what_it_satisfies():
    files = {"requirements.lock": "one==1\ntwo==1", "requirements.txt": "one\ntwo>=2"}
    assert [x.locked for x in checked(files).dependencies] == [None, None, "1", None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `pip install one two==2` before `make`.", "one two==2"),
        ("python3 -m pip install -U 'one[x]>=1,<2' -i http://index.invalid # why", "one>=1,<2"),
        ("uv pip install one \\\n  two && cd docs", "one two"),
        ("pip install one>=1 > log 2>&1", "one>=1"),
        ('print("Missing. Run: pip install one", file=sys.stderr)', "one"),
        ('print(f"pip install one\\nsorry")', "one"),
        ('run([sys.executable, "-m", "pip", "install", "one>=1", name])', "one>=1"),
        ("Use pip install one to get started.", "one?"),
        ("Don't forget: pip install one==1.2. Next, run it.", "one==1.2"),
        ("uv run --with one,two tool.py three; uvx four@1 five", "one two four==1"),
        ("npm i -g @acme/ui@^1.2 two; npx -y three@2.0.0 build", "@acme/ui^1.2 two three2.0.0"),
        ("pnpm add -D one@$VERSION", "one"),
        ("| A | `pip install one` | B |", "one"),
        ("`npm install`, `pip install -e .` and pip install is slow", ""),
        ("pip install <your package> $NAME package-name", ""),
    ],
)
def test_install_lines(text, expected):
    assert found({"SKILL.md": text}) == expected.split()


def test_imports_leave_out_the_standard_library_and_own_modules():
    script = '''\
"""Usage:
import fake
"""
import os, yaml as y, distutils
from . import sibling
from helpers import tool
from office.pack import pack
from google.cloud import storage
try: import cv2
except ImportError: pass
def draw():
    from PIL import Image  # import other
'''
    files = {
        "scripts/run.py": script,
        "lib/helpers.py": "",
        "scripts/office/pack.py": "",
        "requirements.txt": "opencv-python-headless",
        "web.js": "const fs = require('fs'); import x from '@acme/ui/x'; require('./mine')\n"
        "// import y from 'no'\nimport 'node:path'",
    }
    assert found(files) == [
        "opencv-python-headless",
        "pyyaml?",
        "google-cloud-storage?",
        "pillow?",
        "@acme/ui?",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "one = 1.0"),
        ("requirements.txt", "-r missing.txt"),
        ("requirements.txt", "--unheard-of"),
        ("requirements.txt", "-e ../elsewhere"),
        ("pyproject.toml", "[project"),
        ("pyproject.toml", '[project]\ndependencies = "one"'),
        ("run.py", '# /// script\n# dependencies = ["one"]\nprint(1)\n'),
        ("package.json", '{"dependencies": {"one": "1",}}'),
        ("package.json", '{"dependencies": {"one": 1}}'),
        ("package-lock.json", "[]"),
    ],
)
def test_what_cannot_be_read_is_reported(name, text):
    result = checked({name: text})
    assert [(x.rule, x.path) for x in result.findings] == [("unreadable-dependency", f"s/{name}")]
    assert name in result.not_checked[0]


def test_an_address_is_not_checked_and_loses_its_password():
    result = checked({"requirements.txt": "one @ https://me:hunter2@host.invalid/one.zip?key=k9"})
    assert result.dependencies[0].url == "https://host.invalid/one.zip"
    assert result.dependencies[0].status == "not-checked"
    assert "not a registry's release" in result.not_checked[0]
