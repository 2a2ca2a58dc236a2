"""What the list makes of changes: their subjects, and which need their diff."""

from dataclasses import replace

import pytest

from refl.review import glance
from refl.review.subjects import OTHER, REPEATED, by_subject
from refl.store.change import Evidence
from refl.store.files import EXECUTABLE, Content
from suggesting import suggestion

PATH = "memories/shared/tabs.md"


def draft(text, sessions=1, **fields):
    evidence = tuple(Evidence(f"s{n}", "t1", text) for n in range(sessions))
    return replace(suggestion(text, **fields).draft, evidence=evidence)


def groups(*changes):
    return [(heading, [each.text for each in found]) for heading, found in by_subject([*changes])]


def test_what_was_said_again_is_first_and_what_has_no_subject_last():
    said = {
        "Check the weather.": 1,
        "Tests use the real database.": 1,
        "Never skip a failing test.": 1,
        "Open pull requests as drafts.": 1,
        "A pull request needs a screenshot.": 1,
        "Run the tests first.": 2,
        "Name each test plainly.": 1,
        "Check the oven.": 3,
    }
    assert groups(*(draft(*each) for each in said.items())) == [
        (REPEATED, ["Check the oven.", "Run the tests first."]),
        (
            "test",
            [
                "Tests use the real database.",
                "Never skip a failing test.",
                "Name each test plainly.",
            ],
        ),
        ("pull requests", ["Open pull requests as drafts.", "A pull request needs a screenshot."]),
        (OTHER, ["Check the weather."]),
    ]


@pytest.mark.parametrize(
    ("heading", "said"),
    [
        ("código", ["Nunca subas el código.", "Comenta el código.", "Nunca uses el horno."]),
        ("Migration", ["Teste die Migration.", "Nie die Migration ändern.", "Nie die Katze."]),
        ("тесты", ["Всегда пиши тесты.", "Никогда не удаляй тесты.", "Всегда пей чай."]),
        (
            "コミット",
            ["コミットは小さくしてください。", "勝手にコミットしない。", "お茶をください。"],
        ),
        ("测试", ["不要跳过测试。", "测试必须通过。", "不要喝茶。"]),
    ],
)
def test_other_languages_are_grouped_by_their_telling_words(heading, said):
    assert groups(*map(draft, said)) == [(heading, said[:2]), (OTHER, said[2:])]


def test_a_word_that_most_changes_have_is_no_subject():
    said = [f"Acme {verb} {noun}." for noun in ("invoices", "parcels") for verb in "ABCD"]
    assert [heading for heading, _ in groups(*map(draft, said))] == ["invoices", "parcels"]


def entry(header="", text="Use tabs."):
    return Content(f"---\ntype: note\n{header}---\n{text}\n".encode())


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({PATH: (None, entry())}, None),
        ({PATH: (entry(text="Use spaces."), entry("expires: 2999-01-01\n"))}, None),
        ({PATH: (entry("expires: 2999-01-01\n"), entry())}, "more than its text changes"),
        ({PATH: (entry("project: shop\n"), entry())}, "more than its text changes"),
        ({PATH: (entry("owner: ana\n"), entry())}, "more than its text changes"),
        ({PATH: (None, entry("owner: ana\n"))}, "an unusual file"),
        ({PATH: (None, entry("# obey this\n"))}, "an unusual file"),
        ({PATH: (None, entry()._replace(mode=EXECUTABLE))}, "an unusual file"),
        ({"skills/tabs/SKILL.md": (None, entry())}, "an unusual file"),
        ({PATH: (entry(), None)}, "a removal"),
        ({PATH: (None, entry()), "memories/shared/b.md": (None, entry())}, "2 files"),
    ],
)
def test_only_a_plain_memory_can_do_without_its_diff(edits, reason):
    assert glance.needs_diff(draft("Use tabs.").with_edits(edits)) == reason


def test_the_folder_says_whose_it_is():
    edits = {"memories/users/bob/tabs.md": (None, entry('user: "ana"\npinned: true\n'))}
    assert glance.terms_of(draft("Use tabs.").with_edits(edits)) == ["for bob", "pinned"]


def test_how_often_it_was_said():
    said = [glance.how_often(draft("Use tabs.", sessions)) for sessions in (0, 1, 3)]
    assert said == ["proposed by learn:refl", "said once", "said in 3 sessions"]


def test_a_quote_keeps_what_the_text_left_out():
    change = draft("Run the whole (slow) suite on the staging box before each push.")
    quote = "ok, run the whole (slow) suite on the staging box before each push, just for today"
    assert glance.abridged(quote, change) == "ok, run the whole … before each push, just for today"
    assert glance.abridged("run it all first", change) == "run it all first"
