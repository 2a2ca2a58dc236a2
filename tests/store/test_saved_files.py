"""Memories and settings as editors and other systems save them."""

import pytest

from refl import BadInput, Store
from refl.store.entry import read_entry

MEMORY = "---\ntype: fact\nproject: a/b\nexpires: 2099-03-01\n---\nThe café is on port 7010.\n"
SETTINGS = "format: 1\nstale_days: 20\nrequire_eval: checks\n"
HARMLESS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "tabs": lambda text: text.replace(": ", ":\t").encode(),
    "case": lambda text: text.replace("project:", "Project:").replace("checks", "Checks").encode(),
}


@pytest.mark.parametrize("way", HARMLESS)
def test_the_same_result(store, way):
    assert read_entry(HARMLESS[way](MEMORY), "F") == read_entry(MEMORY.encode(), "F")
    (store.root / "refl.yaml").write_bytes(HARMLESS[way](SETTINGS))
    assert (store.settings()["stale_days"], store.settings()["require_eval"]) == (20, "checks")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (MEMORY.encode("utf-16"), "UTF-8"),
        (MEMORY.replace("\n", "\r").encode(), "CR alone"),
        (MEMORY.replace("2099-03-01", "03/01/2099").encode(), "a day like"),
        (MEMORY.replace("project: ", "project:\xa0").encode(), "no-break"),
        (MEMORY.replace("project", "\tproject").encode(), "tabs"),
    ],
)
def test_or_a_message_that_names_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_entry(data, "F")


def test_settings_in_utf_16_and_a_path_with_spaces_and_accents(tmp_path, refl):
    store = Store.init(tmp_path / "mémoire d'équipe")
    (store.root / "refl.yaml").write_bytes(SETTINGS.encode("utf-16"))
    staged = refl(
        "remember", "-", "--store", store.root, "--json", stdin="\ufeffUse pnpm.\r\n"
    ).json
    assert store.approve(staged["staged"][0]["id"])[0].text == "Use pnpm."
    assert store.settings()["stale_days"] == 20 and store.verify().ok
