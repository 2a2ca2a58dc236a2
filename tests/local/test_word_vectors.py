import numpy as np
import pytest

from entries import chat
from refl.models import choice, health, library
from refl.models.catalog import TURN_EMBEDDER
from refl.models.llama.word_embedder import WordEmbedder

PUPPY = "What a week at the office! Long meetings, a late train, and then we adopted a puppy."
OTHERS = ["The invoice is due on Friday.", "I moved the piano upstairs.", "It rained all day."]


@pytest.fixture
def talked(store):
    for number, text in enumerate([PUPPY, *OTHERS]):
        store.record(chat(f"Ana: {text}", session=f"s{number}"))
    return store


def remove(name):
    library.stem_for(name).with_suffix(".json").unlink()


def test_one_pass_gives_the_texts_vector_and_each_words(settings):
    texts = ["the river bank flooded", "the bank lent money", "a loan from the bank"] * 30
    with choice.embedder(settings, TURN_EMBEDDER) as plain:
        expected = plain.embed([f"query: {text}" for text in texts]).vectors
    with WordEmbedder(library.find(TURN_EMBEDDER), settings) as model:
        found = model.embed_words("query: ", [text.split() for text in texts])
        empty, long = model.embed_words("query: ", [[], ["word"] * 1000])
    assert np.allclose([each.whole for each in found], expected, atol=0.01)
    shore, lender, other_lender = found[0].words[2], found[1].words[1], found[2].words[4]
    assert lender @ other_lender > lender @ shore
    assert (len(empty.words), 200 < len(long.words) < 256) == (0, True)


def test_one_word_of_a_turn_is_found_by_its_meaning(talked, backend):
    hit = talked.recall("Which pets does Ana have?", episodes=True, explain=True)[0]
    assert hit.text == PUPPY
    assert hit.explanation["parts"]["word meanings"] > 0
    assert "reranker" not in hit.explanation["parts"]
    assert 0 < hit.score <= 1


@pytest.mark.parametrize("text", ["?!", "\0", "é" * 5000, " ".join(f"w{n}" for n in range(900))])
def test_any_turn_can_be_embedded(talked, backend, text):
    talked.record(chat(f"Ana: {text}", session="odd"))
    assert (talked.index()["embedded"], talked.index()["embedded"]) == (5, 0)
    assert talked.recall("Ana's dog", episodes=True)[0].text == PUPPY


def test_with_no_name_and_no_shared_word_the_other_two_models_search(talked):
    hit = talked.recall("dog", episodes=True, explain=True)[0]
    assert (hit.text, "reranker" in hit.explanation["parts"]) == (PUPPY, True)


def test_small_talk_is_no_answer_to_an_unrelated_question(store):
    lines = ["Hey, good to see you! What's new?", "Wow, that sounds lovely. Tell me more!"]
    store.record(chat(*(f"Ana: {each}" for each in (*lines, "Thanks, talk soon. Take care!"))))
    for question in ("How do bees make honey?", "Who painted the Mona Lisa?"):
        assert store.recall(question, episodes=True) == []


def test_an_identifier_is_found_before_the_talk_about_its_words(store):
    output = "src/net.py:40: max_retries = int(os.environ.get('N', 3))"
    talk = ["Ana: What is the maximum number of retries?", "Bo: I will look for the retry limit."]
    store.record(chat(*talk, f"tool: {output}", "Bo: It retries at most three times."))
    assert store.recall("max_retries", episodes=True)[0].text == output


def test_an_earlier_pull_still_works_and_doctor_names_the_new_model(talked, settings):
    remove(TURN_EMBEDDER)
    hit = talked.recall("Ana's dog", episodes=True, explain=True)[0]
    assert (hit.text, "word meanings" in hit.explanation["parts"]) == (PUPPY, False)
    (check,) = (each for each in health.check_all(settings) if each.name == "turn embedder")
    assert (check.status, f"pull {TURN_EMBEDDER}" in check.message) == ("not-checked", True)


def test_pulling_it_later_keeps_the_first_embedders_vectors(talked, caplog):
    record = library.stem_for(TURN_EMBEDDER).with_suffix(".json")
    pulled = record.read_bytes()
    remove(TURN_EMBEDDER)
    assert talked.index()["embedded"] == 4
    record.write_bytes(pulled)
    assert (talked.index()["embedded"], talked.index()["embedded"]) == (4, 0)
    assert "The embedder has changed" not in caplog.text


def test_it_gives_the_known_answer(settings):
    assert "gave the known answer" in health.embeds_known_answer(TURN_EMBEDDER, settings)


def test_if_it_fails_words_still_work(talked, caplog):
    model = library.stem_for(TURN_EMBEDDER).with_suffix(".gguf")
    model.unlink()
    assert talked.recall("piano", episodes=True)[0].text == OTHERS[1]
    assert "without the turn embedder" in caplog.text
