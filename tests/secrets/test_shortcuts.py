"""What makes redaction and indexing fast changes nothing in their results."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refl import secrets
from refl.recall import terms
from refl.secrets.clues import Searched, sub_at

CLUED = [(clues, pattern) for clues, load in secrets._shapes() for _, pattern in load()]
LABELLED = [
    *("password", "PASSWD", "passphrase", "_pass", "_pwd", " pw", "pa\u017f\u017fword", "secret"),
    *("Token", "api key", "ACCESS-KEY", "private_\u212aey", "_key", "sessionId", "session_id"),
    *("Bearer", "Authorization: basic", " mysql -p", " curl -u a:", " is", "=", ": ", " ", "'"),
    *("a1b2c3d4e5f6g7", "'hunter22'", "\n", "é", "\u0130"),
]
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


@pytest.mark.parametrize(("clues", "pattern"), CLUED, ids=lambda each: str(each)[:30])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(data=st.data())
def test_every_match_of_a_shape_has_a_clue(clues, pattern, data):
    # Without lookarounds, which only narrow a pattern, examples are quick to draw.
    wider = re.sub(r"\(\?<?[=!](?:\[[^]]*\]|[^()])*\)", "", pattern.pattern)
    text = data.draw(st.from_regex(re.compile(wider, pattern.flags), fullmatch=True))
    assert Searched(text).has_any(clues)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(texts(LABELLED))
def test_a_labelled_secret_begins_at_a_label(text):
    starts = Searched(text).places(secrets._LABELS)
    for pattern in secrets._labelled():
        assert sub_at(starts, pattern, lambda _: "#", text) == pattern.sub("#", text)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(texts(WORDS))
def test_joined_terms_are_the_terms(text):
    assert terms.joined_terms(text) == " ".join(terms.terms(text))
