import shutil

import pytest

from entries import chat, put
from refl.models import library
from refl.models.catalog import EMBEDDER
from refl.recall import vectors
from support import texts

CAR, EUROS = "My car is a blue Volvo.", "Amounts have to be in euros."


@pytest.fixture
def filled(store):
    for text in (CAR, EUROS, "The staging API listens on port 7010.", "Запускайте тесты локально."):
        put(store, text)
    return store


def test_meaning_finds_what_words_cannot(filled, monkeypatch):
    (hit,) = filled.recall("vehicle", explain=True)
    assert (hit.text, set(hit.explanation["parts"])) == (CAR, {"meaning", "reranker"})
    assert EUROS in filled.context("which currency")
    monkeypatch.setenv("REFL_MODEL", "none")
    assert filled.recall("vehicle") == []


@pytest.mark.parametrize("query", ["how do bees make honey", "port wine from Portugal", "погода"])
def test_an_unrelated_query_still_returns_nothing(filled, query):
    filled.record(chat("Ana: I moved the piano upstairs.", "Bo: Запускайте сборку."))
    assert filled.recall(query, episodes=True) == []


def test_meaning_keeps_to_the_view(store, keep):
    put(store, CAR, user="ana")
    put(store, "My truck is red.", expires="2001-01-01")
    store.record(chat("Ana: I sold my van.", user_id="ana"))
    gone = keep("My automobile is old.")
    store.index()
    store.rollback(gone.id)
    assert store.recall("vehicle", user="bo", episodes=True) == []
    assert texts(store.recall("vehicle", user="ana")) == [CAR]


def test_archived_turns_are_found_by_meaning(store):
    store.record(chat(f"Ana: {CAR}", timestamp="2020-01-01"), chat(f"Ana: {EUROS}", session="s2"))
    store.curate()
    hit = store.recall("vehicle", episodes=True)[0]
    assert (hit.text, hit.tier) == (CAR, "archive")


def test_a_large_backlog_is_reported_and_index_clears_it(filled, monkeypatch, caplog):
    monkeypatch.setattr(vectors, "_SMALL_BACKLOG", 2)
    monkeypatch.setattr(vectors, "_STEP", 1)
    filled.recall("vehicle")
    assert "3 texts are not embedded yet" in caplog.text
    assert (filled.index()["embedded"], filled.index()["embedded"]) == (3, 0)


def test_another_embedder_is_noticed(filled, tmp_path, caplog):
    assert filled.index()["embedded"] == 4
    other = shutil.copy(library.find(EMBEDDER).path, tmp_path / "other.gguf")
    with open(other, "ab") as file:
        file.write(b"\0" * 32)
    filled.configure("embedding_model", str(other))
    assert filled.index()["embedded"] == 4
    assert "The embedder has changed" in caplog.text
    assert texts(filled.recall("vehicle")) == [CAR]


def test_a_broken_model_is_reported_and_words_still_work(filled, tmp_path, refl):
    (tmp_path / "bad.gguf").write_bytes(b"not a model")
    filled.configure("rerank_model", str(tmp_path / "bad.gguf"))
    result = refl("recall", "Volvo")
    assert (CAR in result.out, "without the reranker" in result.err) == (True, True)
