"""The two back ends give the same turns for a query, with the same scores."""

import random
from dataclasses import replace

import pytest

from refl import Store
from refl.formats.transcripts.model import Transcript, Turn
from refl.recall import episodes

WORDS = (
    "config configuration configure config_2 maxRetries max_retries src/app/main.py C++ C# kiln "
    "kilns glaze glazed deploy deployment Monday yesterday I we my Zoë zoe Ångström angstrom "
    "ångest глазурь глазури 釉药 陶器の釉薬 الكتاب किताब ǅ İstanbul ß 2023 0x7f ﬁre firefly ? the"
)
NAMES = {"Ana Lima": "user", "Ana Ruiz": "user", "Bo": "assistant", None: "tool"}


def made_up(choose, number):
    turns = []
    for place in range(choose.randint(1, 25)):
        name, text = (
            choose.choice([*NAMES]),
            choose.choices(WORDS.split(), k=choose.choice([2, 6, 90])),
        )
        when = f"2023-05-{choose.randint(1, 28):02}"
        turns.append(Turn(str(place), NAMES[name], " ".join(text), name, when))
    return Transcript("refl", f"s{number % 12}", choose.choice([None, "ana", "bob"]), turns)


@pytest.mark.parametrize("small_part", [0, 1], ids=["by the index", "by reading"])
def test_searches_agree_through_recording_compacting_and_forgetting(
    store, database, monkeypatch, small_part
):
    monkeypatch.setattr("refl.recall.embedded.turns._SMALL_PART", small_part)
    choose, both = random.Random(1), (store, Store.open(store.root, database=database))
    found = 0
    for step in range(3):
        sessions = [made_up(choose, number) for number in range(15)]
        for each in both:
            episodes.record(each._layout, *sessions)
            episodes.forget(each._layout, replace(sessions[0], turns=sessions[0].turns[::2]))
            with episodes.opened(each._layout) as kept:
                kept.compact(1_683_000_000 + step * 800_000)
        for _ in range(15):
            words = choose.sample(
                [*WORDS.split(), "Ana Ruiz", "on 9 May 2023"], choose.randint(1, 4)
            )
            query, user = " ".join(words), choose.choice([None, "ana"])
            first, second = (e.recall(query, 30, user, episodes=True, explain=True) for e in both)
            assert first == second, query
            found += len(first)
    assert found > 500
