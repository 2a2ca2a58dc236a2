"""With no model: what is staged, what is only suggested, and what is left alone."""

import pytest

from support import chat, said, texts


def test_a_rule_that_points_at_something_unnamed_is_suggested_with_the_turn_before(store):
    result = store.learn(chat("Where do builds go?", "To the Dublin bucket.", "Always ship there."))
    assert (result.staged, result.suggested, store.pending()) == ([], 1, [])
    (suggestion,) = store.suggestions()
    assert (suggestion.text, suggestion.before) == ("Always ship there.", "To the Dublin bucket.")


@pytest.mark.parametrize(
    "turn",
    [
        "Never use snapshots in those tests.",
        "Always ask the owner in cases like this.",
        "Always go with #2 for caching.",
        "Always run the linter (if there is one...",
    ],
)
def test_a_rule_that_makes_no_sense_alone_is_only_suggested(store, turn):
    result = store.learn(said(turn))
    assert (result.staged, result.suggested) == ([], 1)


def test_the_sentence_before_can_name_what_a_rule_points_at(store):
    turn = "Releases go to the Dublin bucket. Always ship there."
    assert texts(store.learn(said(turn)).staged) == [turn]


def test_a_dry_run_counts_suggestions_and_keeps_none(store):
    assert store.learn(said("Always ship there."), dry_run=True).suggested == 1
    assert store.suggestions() == []


@pytest.mark.parametrize(
    "turn",
    [
        "No quiero que uses npm en este proyecto, usa siempre pnpm.",
        "Bitte never use tabs, das ist bei uns nicht erlaubt und wir wollen das nie.",
        "Ve\u0301rifie la se\u0301curite\u0301 a\u0300 chaque e\u0301tape.",
        "mainブランチには絶対にpushしないでください。",
    ],
)
def test_another_language_gives_nothing_and_says_why(store, turn):
    result = store.learn(said(turn))
    assert (result.staged, store.suggestions()) == ([], [])
    assert [each.reason for each in result.skipped] == [
        "1 turn not in English, which only a model can read"
    ]


def test_a_rule_inside_a_long_brief_is_not_staged(store):
    steps = " ".join(f"Step {n} renders panel {n} from the cached rows." for n in range(20))
    assert store.learn(said(f"Build the dashboard. {steps} Never reorder the panels.")).staged == []


def test_the_words_after_a_slash_command_teach(store):
    (change,) = store.learn(said("/review Never force-push to main.")).staged
    assert change.text == "Never force-push to main."


def test_talk_about_rules_marks_a_lesson_and_is_no_part_of_it(store):
    turn = "Always squash feature branches. This is an important convention in our team."
    assert texts(store.learn(said(turn)).staged) == ["Always squash feature branches."]


def test_two_rules_in_a_turn_are_two_changes(store):
    rules = ["Always squash feature branches.", "Always sign release tags."]
    assert texts(store.learn(said(" ".join(rules))).staged) == rules


def test_a_flag_with_two_dashes_inside_a_word_is_read(store):
    assert store.learn(said("Always keep the before--after labels in charts.")).staged


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "Start branch names with `feat/`.",
            "When naming branches, I'd like you to use the prefix `feature/`.",
            "When naming branches, use the prefix `feature/`.",
        ),
        (
            "Always use camelCase for column names.",
            "Column names are snake_case from now on.",
            None,
        ),
        (
            "End view names with `_v` and table names with `_t`.",
            "Always end view names with `_vw`.",
            "End view names with `_vw` and table names with `_t`.",
        ),
    ],
)
def test_a_changed_naming_convention_supersedes_its_entry(store, keep, old, new, expected):
    keep(old)
    (change,) = store.learn(said(new)).staged
    assert change.supersedes == old
    assert change.text == (expected or "Column names are snake_case.")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Start table names with `t_`.", "Always end table names with `_tbl`."),
        ("Start table names with `t_`.", "Always start temporary table names with `tmp_`."),
        ("Start table names with `t_`.", "Always start table names with `x_` in db/legacy."),
        (
            "In Go, use camelCase field names.",
            "In Rust, always use snake_case for field names.",
        ),
        ("Always add the `@audit` tag to handlers.", "Always add the `@cache` tag to handlers."),
    ],
)
def test_a_rule_that_can_hold_beside_another_does_not_supersede_it(store, keep, old, new):
    keep(old)
    (change,) = store.learn(said(new)).staged
    assert (change.supersedes, change.warnings) == (None, ())


def test_a_naming_convention_in_other_words_is_no_new_lesson(store, keep):
    keep("Start table names with `t_`.")
    assert store.learn(said("When naming tables, always use the prefix `t_`.")).staged == []


@pytest.mark.parametrize(
    ("turn", "second"),
    [
        ("Always start view names with `v_` and table names with `t_`.", "table names with `t_`"),
        ("Always start view names with `v_` and end them with `_x`.", "view names with `_x`"),
    ],
)
def test_two_naming_conventions_in_a_sentence_are_two_changes(store, turn, second):
    first, other = texts(store.learn(said(turn)).staged)
    assert first == "Always start view names with `v_`."
    assert other.endswith(f"{second}.")


def test_a_passing_mention_of_another_tool_corrects_nothing(store, keep):
    keep("Use GitLab for version control.")
    turn = "I saw that their old scripts moved to some version control thing like GitHub last year."
    assert store.learn(said(turn)).staged == []


def test_a_later_session_changes_a_value_that_is_still_pending(store):
    store.learn(said("Always start table names with `t_`.", session_id="monday"))
    store.learn(said("Always start table names with `tbl_`.", session_id="tuesday"))
    (change,) = store.pending()
    assert change.text == "Always start table names with `tbl_`."
    assert "replaces what was pending" in change.warnings[0]


def test_a_rule_after_a_long_paste_is_not_lost(store):
    log = "\n".join(f"worker {n} exited with status 137 after {n} seconds" for n in range(300))
    store.learn(said(f"It broke again.\n\n```\n{log}\n```\n\nNever deploy on Fridays."))
    assert texts([*store.pending(), *store.suggestions()]) == ["Never deploy on Fridays."]
