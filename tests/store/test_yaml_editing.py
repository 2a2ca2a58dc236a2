import re

import pytest
import yaml

from refl import BadInput
from refl.store.settings import personal_file, with_value

LAYOUTS = [
    "",
    "# one",
    "--- # one\n...\n",
    "~ # one\n",
    "{}",
    "format: 1 # one\n...\n",
    "format: 1\n... # one\n# two\n",
    "format: 1\nfocus_days: 3\n...",
    "%YAML 1.1\n---\n# one\nfocus_days: 3  # two\n# three\nformat: 1\n...\n",
    "\ufeffformat: 1\r\nfocus_days: 3 # one\r\n...\r\n",
    "  format: 1\n  # one\n  focus_days: 3\n",
    "  format: 1 # one",
    "{format: 1, focus_days: 3} # one\n",
    "--- {focus_days: 3, # one\n  format: 1,\n}\n...\n",
    '{\n  "format": 1,\n  "focus_days":3\n}',
    "{focus_days, format: 1}",
    "'focus_days' : 3\nformat: 1\n",
    "? focus_days # one\n: 3 # two\nformat: 1\n",
    "focus_days: # one\nformat: 1\n",
    "focus_days: # one\n\n  # two\n  3\nformat: 1\n",
    "focus_days: >- # one\n  3\n\n# two\nformat: 1\n",
    "focus_days: !!int 3\nformat: 1\n",
    "focus_days: &days 3 # one\nstale_days: *days # two\n",
    "stale_days: &days 3\nfocus_days: *days # one\n",
    "focus_days: 2 # one\nformat: 1\nfocus_days: 3\n",
    "focus_days:\n- 3 # one\n- {a: 4}\nformat: 1\n",
    "scan:\n  focus_days: 3 # one\n  ignore:\n  - a\n...\n",
    'id: "a\nfocus_days: 3"\n',
    "id: |\n  a\n# one\n",
]


@pytest.mark.parametrize("value", [9, None, "a, b: {c} #d", "two\nlines", "é", "yes"])
@pytest.mark.parametrize("text", LAYOUTS)
def test_40_any_layout_stays_valid_with_its_comments(text, value):
    edited = with_value(text, "focus_days", value)
    wanted = (yaml.safe_load(text) or {}) | {"focus_days": value}
    if value is None:
        del wanted["focus_days"]
    assert (yaml.safe_load(edited) or {}) == wanted
    assert re.findall(r"# \w+", edited) == re.findall(r"# \w+", text)
    assert "\r" not in text or edited.count("\r\n") == edited.count("\n")


def test_a_key_keeps_its_place_and_leaves_no_gap():
    text = "# How long\nfocus_days: 3  # agreed\nformat: 1\n"
    assert with_value(text, "focus_days", 9) == text.replace("3", "9")
    assert with_value(with_value(text, "id", "a"), "id", None) == text


def test_what_cannot_be_changed_alone_is_refused():
    with pytest.raises(BadInput, match="with an editor"):
        with_value("<<: {focus_days: 3}\n", "focus_days", None)


def test_40_config_on_files_that_end_in_dots(store, refl):
    personal_file().parent.mkdir(parents=True, exist_ok=True)
    for file in (store.root / "refl.yaml", personal_file()):
        with file.open("a") as out:
            out.write("threads: 2\n...\n" if file == personal_file() else "...\n")
    refl("config", "focus_days", "9")
    refl("config", "editor", "code --wait")
    values = refl("config", "--json").json
    assert (values["focus_days"], values["editor"], values["threads"]) == (9, "code --wait", 2)
