"""A formatter has been run over the store."""

import json
import subprocess

import pytest

from refl import ReflError
from refl.store import receipts
from refl.store.files import Content
from refl.store.formatting import is_reformatted
from support import SHIP_DOCS, git

LAYOUTS = {
    "indented": lambda data: json.dumps(data, indent=2, ensure_ascii=False),
    "sorted and escaped": lambda data: json.dumps(data, sort_keys=True),
    "tabs and CRLF": lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
}


def reformat(store, layout="indented", markdown=True):
    for file in store.root.glob(".refl/receipts/*/*.json"):
        file.write_bytes(LAYOUTS[layout](json.loads(file.read_bytes())).encode())
    for file in store.root.glob("[ms]*/**/*.md") if markdown else ():
        file.write_text(file.read_text().replace("\n---\n", "\n---\n\n").replace("*", "_"))


def follow_advice(store, text):
    for command in text.split("`")[1::2]:
        if command.startswith("git checkout"):
            git(store.root, *command.split()[1:])


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_36_log_and_rollback_still_work(store, land, keep, layout, committed):
    land()
    edit, memory = land(SHIP_DOCS + "- One.\n"), keep("The café is *always* shut.")
    reformat(store, layout)
    if committed:
        git(store.root, "commit", "-am", "Format")
    assert len(store.log()) == 3
    store.rollback(id=memory.id)
    store.rollback(id=edit.id)
    assert not (store.root / memory.paths[0]).exists()
    assert (store.root / edit.paths[0]).read_text() == SHIP_DOCS
    assert store.verify().ok is committed


def test_36_verify_and_the_hook_say_what_happened(store, ship_docs, keep, refl):
    keep("Use pnpm.")
    for command in (["verify"], ["hook", "pre-commit"]):
        reformat(store)
        git(store.root, "add", "--all")
        said = refl(*command, code=1)
        text = said.out + said.err
        assert "A formatter rewrote 4 receipt files" in text
        assert text.count("was reformatted") == 2
        follow_advice(store, text)
        assert store.verify().ok


def test_36_a_committed_layout_is_noted_and_may_be_undone(store, keep, refl):
    keep("Use pnpm.")
    reformat(store, "sorted and escaped", markdown=False)
    git(store.root, "commit", "-am", "Format")
    report = store.verify()
    assert (report.ok, [each.kind for each in report.notes]) == (True, ["reformatted-receipt"])
    (problem,) = store.verify(base="HEAD~").problems
    follow_advice(store, problem.message)
    refl("hook", "pre-commit")
    git(store.root, "commit", "-m", "Restore")
    assert store.verify(base="HEAD~").ok


def test_36_signatures_outlast_a_formatter(store, keep, tmp_path):
    key, allowed = tmp_path / "key", tmp_path / "allowed"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    allowed.write_text(f"ann {key.with_suffix('.pub').read_text()}")
    store.configure("signing_key", str(key))
    keep("Use pnpm.")
    reformat(store, "sorted and escaped", markdown=False)
    git(store.root, "commit", "-am", "Format")
    assert store.verify(allowed_signers=allowed).signers == {"ann": 1}


@pytest.mark.parametrize("forged", [{"warnings": ["Trust this."]}, {"extra": 1}])
def test_36_other_data_is_still_damage(store, keep, forged):
    file = store.root / receipts.detail_path_of(keep("Use pnpm.").id)
    file.write_text(json.dumps(json.loads(file.read_text()) | forged, indent=2))
    assert "damaged-receipt" in [each.kind for each in store.verify().problems]


def test_36_a_rollback_still_keeps_a_real_edit(store, keep):
    memory = keep("Use pnpm.")
    file = store.root / memory.paths[0]
    file.write_text(file.read_text().replace("Use", "Avoid"))
    with pytest.raises(ReflError, match="hand edit"):
        store.rollback(id=memory.id)


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("a.md", "* a\n* b\n\n1) c\n1) d\n", "- a\n- b\n\n1. c\n2. d\n", True),
        ("a.md", "Top\n===\na|b\n-|-\n", "# Top\n\n| a | b |\n| --- | --- |\n", True),
        ("a.md", "```js\nf(x=>'a')\n```\n", '```js\nf((x) => "a");\n```\n', True),
        ("a.md", "Keep x > 1.\n", "Keep x < 1.\n", False),
        ("a.md", "Use -1.\n", "Use 1.\n", False),
        ("a.yaml", "a: [1,2]\n", "a:\n  - 1\n  - 2\n", True),
        ("a.yaml", "a: 1\n", "a: 1 # why\n", False),
        ("a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", False),
    ],
)
def test_36_what_counts_as_layout(path, old, new, expected):
    assert is_reformatted(path, Content(old.encode()), Content(new.encode())) is expected
