import pytest

from entries import chat, put
from kept import all_that_is_kept
from refl.recall.embedded import episode_file
from serving import Session
from support import git, texts

PROMPT, RULE = "Ship the quokka branch", "Never open draft pull requests."
AGAIN = "ship the wombat branch"
RETRACTION = "Bot: Noted.", "Ana: Don't remember anything from this session."


def talk(*more, prompt=PROMPT, **fields):
    lines = (f"Ana: {prompt}", "Bot: I opened a draft.", f"Ana: {RULE}", *more)
    return chat(*lines, **fields)


def teach(store, **fields):
    (change,) = store.learn(talk(**fields)).staged
    return store.approve(change.id)[0]


def served(store, prompt=AGAIN, **options):
    return texts(store.recall(prompt, nearest=True, **options))


def test_a_prompt_finds_the_lesson_that_one_like_it_led_to(store, backend):
    lesson = teach(store)
    (hit,) = store.recall(AGAIN, nearest=True, explain=True)
    assert (hit.id, set(hit.explanation["parts"])) == (lesson.id, {"occasion"})
    assert 0 < hit.score <= 1
    assert "quokka" not in str(hit.to_json())
    assert store.recall(AGAIN) == []  # a question is about the lesson's own words


def test_the_hook_serves_it(store):
    lesson = teach(store)
    assert lesson.text in Session().prompt(AGAIN)


def test_one_word_of_a_long_prompt_is_chance(store):
    teach(store)
    assert served(store, "rename the branch picker, and translate its labels into Welsh") == []


def test_the_lessons_own_words_count_for_more(store):
    lesson = teach(store)
    put(store, "Ship every branch with a changelog.")
    assert served(store) == ["Ship every branch with a changelog.", lesson.text]


def test_only_the_turns_of_the_entrys_own_user_count(store, backend):
    store.record(talk(prompt="Water the ferns", user_id="bo"))
    lesson = teach(store, user_id="ana")
    assert served(store, user="ana") == [lesson.text]
    assert served(store, user="bo") == served(store, "water the ferns", user="ana") == []


def test_a_shared_lesson_tells_nothing_of_a_named_users_prompt(store, backend):
    change = store.learn(talk()).staged[0]
    store.record(talk(prompt="Water the ferns", user_id="bo"))
    store.approve(change.id)
    assert served(store, "water the ferns") == served(store, "water the ferns", user="bo") == []


def test_a_turn_with_the_same_id_and_other_words_is_no_occasion(store):
    store.record(chat("Ana: Water the ferns", "Bot: Done.", "Ana: Thank you."))
    lesson = teach(store)
    assert (served(store), served(store, "water the ferns")) == ([lesson.text], [])


def test_nothing_of_it_gets_into_git(store):
    teach(store)
    assert served(store)
    assert "quokka" not in git(store.root, "log", "--all", "--patch")
    assert git(store.root, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("how", "user"), [("purge", None), ("retraction", None), ("retraction", "ana")]
)
def test_it_goes_with_the_turn(store, keep, backend, how, user):
    lesson = teach(store, user_id=user)
    assert served(store, user=user)
    if how == "purge":
        store.purge(keep(PROMPT).id)  # which erases every turn that has its words
    else:
        store.learn(talk(*RETRACTION, user_id=user))
    assert served(store, user=user) == []
    assert served(store, "draft pull requests", user=user) == [lesson.text]
    assert "quokka" not in all_that_is_kept(store).lower()


def test_a_retraction_by_a_user_who_taught_no_entry_leaves_everyones_index(store, backend):
    def position():
        with store._workspace() as workspace, workspace.entries() as entries:
            return entries.position()

    teach(store, user_id="ana")
    bos = {"prompt": "Water the ferns", "user_id": "bo"}
    store.learn(talk(**bos))
    before = position()
    store.as_user("bo").learn(talk(*RETRACTION, **bos))
    assert position() == before
    assert "ferns" not in all_that_is_kept(store).lower()


def test_damaged_episodes_do_not_hide_the_lesson(store, caplog):
    lesson = teach(store)
    (store._layout.state / episode_file.FILE).write_bytes(b"not a database" * 100)
    assert served(store, "draft pull requests") == [lesson.text]
    assert "by its own words alone" in caplog.text
