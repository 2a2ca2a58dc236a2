"""What makes redaction and indexing fast changes nothing in their results."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refl.recall import terms
from refl.secrets import clues, tokens

VENDORS = [(clue, x) for name, (_, clue) in tokens._DETECTORS.items() for x in tokens._vendor(name)]
STEMS = sorted({re.split(rb"[^\w =:-]", x)[0].decode() for each in clues._every for x in each.each})
WORDS = [
    *(
        "C",
        "c++",
        "#",
        "_",
        "-",
        ".",
        "/",
        ":",
        "'",
        "n't",
        "'s",
        "maxRetries",
        "HTTPServer",
        "the",
    ),
    *(" ", "\n", "\u00a0", "\u2192", "12", "=", "(", "é", "\u0301", "\u2019", "東京", "ﬁ", "дом"),
]


def texts(parts):
    return st.lists(st.sampled_from(parts), max_size=14).map("".join)


@pytest.mark.parametrize(("clue", "pattern"), VENDORS, ids=lambda each: str(each)[:30])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(data=st.data())
def test_every_match_of_a_vendors_shape_has_its_clue(clue, pattern, data):
    # Without lookarounds, which only narrow a pattern, examples are quick to draw.
    wider = re.sub(r"\(\?<?[=!](?:\[[^]]*\]|[^()])*\)", "", pattern.pattern)
    shape = re.compile(wider, pattern.flags)
    text = data.draw(st.from_regex(shape, fullmatch=True, alphabet=st.characters(codec="ascii")))
    assert re.search(clue, text)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(texts([*STEMS, "KEY", " ", "=", "(", "|", "é", "\u0130"]))
def test_the_one_search_finds_what_a_search_for_each_clue_would(text):
    searched = clues.Searched(text)
    for owner in clues._every:
        each = (re.finditer(b"(?=%s)" % clue, searched.lower) for clue in owner.each)
        assert searched.places(owner) == sorted(x.start() for found in each for x in found)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(texts(WORDS))
def test_joined_terms_are_the_terms(text):
    assert terms.joined_terms(text) == " ".join(terms.terms(text))
