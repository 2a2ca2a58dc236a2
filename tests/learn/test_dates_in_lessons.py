"""Expiry and relative dates. Everything here is said on Wednesday, 5 February 2031."""

from datetime import date

import pytest

from refl.learn.detector.kinds import entry_for
from support import chat, user


def entry(text):
    return entry_for(text, date(2031, 2, 5), corrects=False)


@pytest.mark.parametrize(
    "text",
    [
        "Starting this week, always run the linter.",
        "From this month on, invoices are in euros.",
        "New rule this week: squash before merging.",
        "We are switching to pnpm this week.",
        "We adopted ruff this year.",
        "The deploy broke twice this month, so always run the smoke test.",
        "Put this week's numbers first.",
        "All migrations must go through Jan.",
        "Route refunds through April.",
        "Never merge until Jan approves.",
        "Hold releases until May has signed off.",
        "Support works Monday through Friday.",
        "Our fiscal year runs February through January.",
        "Always wait until Tuesday to deploy.",
        "Every week, keep the branch open until Friday.",
        "We used npm until January, now it is pnpm.",
        "Caching is a topic for another day.",
    ],
)
def test_words_that_end_nothing_give_no_expiry(text):
    assert entry(text).expires is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("I'm on call this week.", "2031-02-09"),
        ("Don't deploy this week.", "2031-02-09"),
        ("The office is closed this month.", "2031-02-28"),
        ("We paused deploys until Friday.", "2031-02-07"),
        ("Use the mirror until tomorrow.", "2031-02-06"),
        ("Until March, use the old cluster.", "2031-03-31"),
        ("I'm in Oslo through May.", "2031-05-31"),
        ("The freeze runs through Jan. 9, 2032.", "2032-01-09"),
        ("No deploys until Friday, March 7.", "2031-03-07"),
        ("I'm away from March 1 until March 9.", "2031-03-09"),
        ("Starting this week, skip the linter until March 3.", "2031-03-03"),
        ("The disk was full, so skip the cache for the next one week.", "2031-02-12"),
    ],
)
def test_words_that_end_a_statement_do(text, day):
    assert entry(text).expires == day


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("The freeze starts next Friday.", "The freeze starts on Friday 2031-02-07."),
        ("The audit is this Wednesday.", "The audit is on Wednesday 2031-02-05."),
        ("The audit was last Wednesday.", "The audit was on Wednesday 2031-01-29."),
        ("Tomorrow the API closes.", "On 2031-02-06 the API closes."),
        ("It closes the day after tomorrow.", "It closes on 2031-02-07."),
        ("From next month, always bill in euros.", "From March 2031, always bill in euros."),
        ("Dana joins next week.", "Dana joins in the week of 2031-02-10."),
        ("The freeze starts in two weeks.", "The freeze starts on 2031-02-19."),
        ("No deploys until next Monday.", "No deploys until Monday 2031-02-10."),
    ],
)
def test_a_relative_date_is_written_out(text, written):
    assert entry(text).text == written


@pytest.mark.parametrize(
    "text",
    [
        "We release on the last Friday of the month.",
        "Always compare with last week.",
        "Load yesterday's data first.",
        "Tokens expire in 30 days.",
        'Write "tomorrow" as `date -d tomorrow`.',
        "The theme is tomorrow-night.",
        "It will end in 99999999999 days.",
    ],
)
def test_a_date_that_is_no_particular_day_stays(text):
    assert entry(text).text == text


def test_a_lesson_has_the_date_and_its_quote_has_the_words(store):
    turn = "Remember: the release freeze starts next Friday."
    (change,) = store.learn(chat(user(turn, timestamp="2031-02-05T09:00:00Z"))).staged
    assert ("2031-02-07" in change.text, change.entry.expires) == (True, None)
    assert "next Friday" in change.evidence[0].quote


def test_a_dated_change_still_supersedes(store, keep):
    keep("The staging API is on port 7010.")
    (change,) = store.learn(chat("We moved the staging API to port 7444 yesterday.")).staged
    assert change.supersedes
