"""Reviewing in real Chromium, with a key."""

import json
import sys
import unicodedata

from playwright.sync_api import expect

from refl.recall import tally
from refl.serve.keys import Keys
from refl.serve.page import diffs
from refl.text import visible, visible_lines
from ruling import PNPM, only, worked
from service import in_thread
from suggesting import offer, suggestion
from support import SHIP_DOCS, chat, git, texts, user

MARKUP = "<img src=x onerror=alert(1)></p><script>alert(2)</script>"
TEA, PORT, WIKI = "Lunch is at noon.", "Staging is on port 5433.", "The wiki has the runbooks."


def hostile(field):
    return f"{field} {MARKUP} \u200f{{{{7*7}}}}"


def stage(store, *lessons, **options):
    return [only(store.remember(text, **options)) for text in lessons]


def in_force(store):
    return sorted(each.text for each in store.rollback_candidates() if each.kind == "memory")


def test_review_edit_approve_and_undo_with_hostile_text_in_every_field(store, served, visit):
    name, session, quote = hostile("user"), hostile("session"), hostile("quote")
    said = f"From now on, always sign as {quote}."
    turns = hostile("asked"), hostile("answer"), user(said, name=hostile("speaker"))
    store.learn(chat(*turns, session=session, user_id=name))
    (learned,) = store.pending()
    rule = {"commands": ["npm"], "instead": f"pnpm {MARKUP}"}
    store.enforce(learned.id, author=hostile("author"), **rule)
    reviewer = visit(served.url)
    reviewer.sign_in(served.key("reviewer", name=f"Rae {MARKUP}"))
    for field in ("user", "session", "quote", "asked", "answer", "speaker", "author"):
        reviewer.sees(visible(hostile(field)))
    reviewer.sees(f"pnpm {MARKUP}", ".rule")

    def is_only_text():
        page = reviewer.page
        assert page.locator("main img, main script, dialog img, .toast img").count() == 0
        assert not {"\u200f", "\u202e"} & set(page.locator("body").text_content())

    is_only_text()
    mine = hostile("mine") + " \u202egnp.exe"
    reviewer.press("e")
    reviewer.write(mine)
    reviewer.is_told("This is your version")
    reviewer.opens(visible(mine))
    reviewer.approve()
    reviewer.sees("hidden-unicode", "dialog")
    is_only_text()
    reviewer.page.get_by_label("Reason", exact=True).fill(hostile("reason"))
    reviewer.press("Enter")
    reviewer.is_told("Approved")
    (approved,) = store.log()
    assert (approved.text, approved.reason) == (mine, hostile("reason"))
    assert approved.reviewer == f"Rae {MARKUP}"

    for tab, words in (("In force", mine), ("Report", mine), ("History", hostile("reason"))):
        reviewer.go(tab)
        reviewer.sees(visible(words), "main")
        is_only_text()
    reviewer.press("z")
    reviewer.click("Undo it")
    reviewer.is_told("Rolled back")
    is_only_text()
    assert store.show(approved.id).reverted_by and not store.verify().problems


def test_characters_are_spelled_out_as_in_the_terminal(sign_in):
    """But for those that are not assigned in Python's version of Unicode."""
    known = [chr(n) for n in range(sys.maxunicode + 1) if unicodedata.category(chr(n)) != "Cn"]
    samples = [each for each in known if unicodedata.category(each) not in ("Lo", "Co")]
    samples += ["\u3164", "\u115f", "\uffa0", "\ue000", "\U0010fffd", "漢"]
    samples += ["a\ufe0f", "❤\ufe0f", "❤\ufe0f\ufe0f", "\x01\ufe0e", "a\r\n\tb"]
    found = sign_in().page.evaluate(
        """async (samples) => {
            const { visible } = await import("./page/js/lib/visible.js");
            return JSON.parse(samples).map((each) => visible(each)).join("|");
        }""",
        json.dumps(samples),
    )
    assert found.split("|") == "|".join(map(visible_lines, samples)).split("|")


def test_a_change_that_altered_is_shown_again_and_not_approved(store, sign_in, keep):
    old = keep(PORT)
    (change,) = stage(store, "Staging is on port 6000.", supersedes=old.id)
    reviewer = sign_in()
    expect(reviewer.page.locator(".line mark")).to_have_text(["5433", "6000"])
    store.edit(change.id, "Staging is on port 7000.")
    reviewer.approve()
    reviewer.is_told(f"Not approved: {change.id} was edited or refreshed elsewhere")
    reviewer.opens("port 7000")
    assert len(store.log()) == 1

    store.rollback(old.id)
    reviewer.approve()
    reviewer.is_told("has gone stale since it was shown")
    expect(reviewer.page.locator(".pane .actions .primary")).to_contain_text("Refresh")
    assert in_force(store) == []


def test_a_stale_change_is_refreshed_and_a_rejected_one_reopened(store, sign_in, land, propose):
    land()
    stale = propose(SHIP_DOCS + "- Links can break.\n")
    land(SHIP_DOCS.replace("make docs", "make html"))
    reviewer = sign_in()
    reviewer.sees("its files have changed since it was proposed")
    reviewer.press("g")
    reviewer.is_told(f"Refreshed from {stale.id}")
    reviewer.press("r")
    reviewer.is_told("Rejected")
    reviewer.press("f")
    reviewer.page.locator("[name=status]").select_option("rejected")
    reviewer.click("Reopen")
    reviewer.sees("Nothing rejected")
    reviewer.go("Queue")
    reviewer.approve()
    reviewer.is_told("Approved")
    assert "make html" in (text := store.read_skill("ship-docs")) and "Links can break" in text


def test_the_server_refuses_what_alters_after_the_pages_own_last_look(store, sign_in):
    (change,) = stage(store, TEA)
    reviewer = sign_in()
    reviewer.page.route("**/decisions", lambda it: (store.edit(change.id, WIKI), it.continue_()))
    reviewer.approve()
    reviewer.is_told("Not approved")
    reviewer.opens(WIKI)
    assert store.log() == []


def test_decisions_are_undone_one_by_one_and_a_held_key_decides_once(store, sign_in):
    stage(store, TEA, PORT, WIKI)
    reviewer = sign_in()
    reviewer.read_to_the_end()
    reviewer.page.keyboard.down("a")
    reviewer.is_told("Approved")
    reviewer.opens(PORT)
    reviewer.read_to_the_end()
    reviewer.page.keyboard.down("a")  # as a repeat, since it was not let go
    reviewer.page.keyboard.up("a")
    reviewer.press("R")
    reviewer.page.get_by_label("Reason", exact=True).fill("It moved.")
    reviewer.press("Enter")
    reviewer.is_told("Rejected")
    assert in_force(store) == [TEA] and store.rejected()[0].rejection == "It moved."
    for outcome, text in (("rejected", PORT), ("approved", TEA)):
        reviewer.press("u")
        reviewer.is_told(f"No longer {outcome}")
        reviewer.opens(text)
    assert sorted(texts(store.pending())) == sorted([TEA, PORT, WIKI]) and in_force(store) == []


def test_a_batch_is_one_commit_of_what_its_sheet_showed(store, sign_in, propose):
    changes = stage(store, TEA, PORT, PNPM)
    skill = propose()
    reviewer = sign_in()
    reviewer.opens(TEA)
    reviewer.press("*", "a")
    reviewer.sees("1 marked change can be approved only from the diff: a skill", "dialog")
    reviewer.sees("Stops running npm", "dialog")
    edited = only(store.edit(changes[1].id, WIKI))
    reviewer.approve("dialog")
    reviewer.is_told("2 approved, 1 not")
    assert in_force(store) == [TEA, PNPM] and len({each.commit for each in store.log()}) == 1
    assert {each.id for each in store.pending()} == {skill.id, edited.id}
    reviewer.press("u")
    reviewer.is_told("No longer approved: 2 changes")
    assert len(store.pending()) == 4


def test_a_skill_is_approved_only_after_all_of_its_files(store, sign_in, propose):
    script = "#!/bin/sh\n" + "".join(f"echo step {n}\n" for n in range(120))
    propose(files={"scripts/go.sh": script, "logo.png": bytes(range(256)), "a.txt": "a\r\nb\r\n"})
    reviewer = sign_in()
    expect(reviewer.page.locator(".contents .tag")).to_have_text(["executable", "binary"])
    reviewer.sees("Read on", ".pane .actions")
    reviewer.press("a", "e")
    assert reviewer.page.locator(".pane .scroller").evaluate("(it) => it.scrollTop") > 0
    reviewer.page.locator("dialog select").select_option("skills/ship-docs/a.txt")
    expect(reviewer.page.locator("textarea")).to_have_value("a\nb\n")
    reviewer.write("a\nc\n")
    reviewer.is_told("This is your version")
    assert store.log() == []
    reviewer.approve()
    reviewer.is_told("Approved")
    assert (store.root / "skills/ship-docs/a.txt").read_bytes() == b"a\r\nc\r\n"


def test_what_is_too_large_to_show_has_no_button_that_approves(sign_in, propose, monkeypatch):
    monkeypatch.setattr(diffs, "_MOST_LINES", 5)
    propose()
    reviewer = sign_in()
    reviewer.sees("too large to show here")
    assert reviewer.page.locator("[data-key=a]").count() == 0


def test_a_rule_is_shown_with_what_it_would_have_stopped_and_can_be_omitted(store, sign_in):
    store.record(worked("npm install zod", "git status"))
    stage(store, PNPM)
    reviewer = sign_in()
    reviewer.sees("would have stopped 1 of 2 calls", ".replay")
    reviewer.sees("npm install zod", ".replay")
    reviewer.press("o")
    reviewer.is_told("Now only a lesson")
    reviewer.approve()
    reviewer.is_told("Approved")
    assert store.log()[0].entry.enforce is None


def test_an_undo_that_had_to_be_merged_goes_to_the_queue(store, sign_in, land):
    land()
    second = land(SHIP_DOCS.replace("make docs", "make html"))
    land(SHIP_DOCS.replace("make docs", "make html") + "- Links can break.\n")
    reviewer = sign_in(f"history/{second.id}")
    expect(reviewer.page.locator(".timeline li")).to_have_count(3)
    reviewer.press("z")
    reviewer.click("Undo it")
    reviewer.is_told("staged for review")
    reviewer.approve()
    reviewer.is_told("Approved")
    assert store.show(second.id).reverted_by


def test_suggestions_are_taken_and_dropped(store, sign_in):
    offer(store, suggestion(TEA, 0.9), suggestion(PORT, 0.8), suggestion(WIKI, 0.7))
    reviewer = sign_in("suggestions")
    reviewer.approve(key="t")
    reviewer.is_told("Approved")
    for key, told in (("d", "Dropped"), ("u", "a suggestion again"), ("d", "Dropped")):
        reviewer.opens(PORT if key == "d" else WIKI)
        reviewer.press(key)
        reviewer.is_told(told)
    with reviewer.page.expect_response("**/drop"):
        reviewer.go("Queue")
    assert in_force(store) == [TEA] and texts(store.suggestions()) == [WIKI]


def test_search_and_filters_are_in_the_address_and_a_long_queue_is_paged(store, sign_in):
    store.learn(*(chat(f"Never edit part{n}.c.", session=f"s{n}") for n in range(104)))
    stage(store, TEA, user="ann")
    reviewer = sign_in()
    rows = reviewer.page.locator(".row")
    reviewer.sees("105 changes to review", ".tally")
    expect(rows).to_have_count(100)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(105)
    reviewer.press("/")
    reviewer.page.keyboard.type("PART77")
    reviewer.lists("Never edit part77.c.")
    reviewer.page.reload()
    reviewer.opens("part77")
    reviewer.press("f")
    reviewer.page.get_by_label("User").fill("ann")
    reviewer.sees("Nothing matches")
    reviewer.page.get_by_role("searchbox").fill("")
    reviewer.lists(TEA)


def test_on_a_phone_the_list_and_the_change_take_turns(store, sign_in):
    stage(store, "x" * 300, TEA)
    reviewer = sign_in(width=390, has_touch=True)
    page = reviewer.page
    page.locator(".row a").first.tap()
    reviewer.opens("xxx")
    expect(page.locator(".side")).to_be_hidden()
    is_too_wide = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
    assert not page.locator("html, .scroller").evaluate_all(is_too_wide)
    reviewer.read_to_the_end()
    page.get_by_role("button", name="Approve").tap()
    reviewer.opens(TEA)
    page.get_by_role("link", name="List").tap()
    reviewer.lists(TEA)


def test_the_report_draws_the_weeks_and_says_what_was_not_counted(store, sign_in, keep):
    id = keep(PNPM).id
    store.learn(chat("Add zod.", "Ran npm i.", "I told you, pnpm!"))
    reviewer = sign_in("report")
    reviewer.sees("Serving and stopping are not counted", "main")
    reviewer.sees("1 correction in 1 session, with 1 repeat", ".chart")
    reviewer.sees(f"--supersedes {id}", ".advice")
    tally.note(store._layout, "stopped", [id], "s2")
    reviewer.page.get_by_role("link", name="30 days").click()
    reviewer.sees("Calls stopped1", ".figures")
    reviewer.page.locator("table a").click()
    reviewer.opens(PNPM)


def test_a_user_reviews_what_is_remembered_about_them_and_nothing_else(backend, store, sign_in):
    stage(store, PORT)
    stage(store, WIKI, user="bob")
    stage(store, TEA, user="ann")
    reviewer = sign_in(user="ann")
    reviewer.lists(TEA)
    reviewer.approve()
    reviewer.sees("Nothing pending")
    reviewer.press("u")
    reviewer.is_told("No longer approved")
    reviewer.lists(TEA)
    reviewer.click("Sign out")
    reviewer.sees("Sign in to review", "main")
    assert reviewer.page.evaluate("sessionStorage.length") == 0 and len(store.pending()) == 3


def test_a_wrong_key_an_agents_key_and_a_revoked_one(store, served, visit):
    stage(store, TEA)
    reviewer = visit(served.url)
    for key, words in (("clé", "wrong"), (served.key("agent"), "an agent"), ("refl_x", "wrong")):
        reviewer.sign_in(key)
        reviewer.sees(words, "[role=alert]")
    reviewer.sign_in(served.key("reviewer", name="Rae"))
    reviewer.read_to_the_end()
    assert reviewer.page.evaluate("[document.cookie, localStorage.length]") == ["", 0]
    Keys(store.root).revoke("Rae")
    reviewer.press("a")
    reviewer.sees("Your key was revoked", "main")
    assert TEA not in reviewer.page.content() and store.log() == []


def test_a_server_that_has_gone_is_said_to_be(store, visit):
    stage(store, TEA)
    with in_thread(store) as served:
        reviewer = visit(served.url)
        reviewer.sign_in(served.key("reviewer"))
        reviewer.read_to_the_end()
    reviewer.press("a")
    reviewer.is_told("refl is not answering")
    reviewer.go("History")
    reviewer.sees("Try again", "main")
    expect(reviewer.page.locator(".offline")).to_be_visible()


def test_empty_screens_say_so_and_the_keys_can_be_turned_off(store, sign_in):
    reviewer = sign_in()
    empty = ("Nothing pending", "No suggestions", "Nothing is in force", "Nothing approved yet")
    for key, words in zip("12345", (*empty, "Nothing to count yet"), strict=True):
        reviewer.press(key)
        reviewer.sees(words, "main")
    stage(store, TEA)
    reviewer.press("1", "?")
    reviewer.page.get_by_label("Use single keys").uncheck()
    reviewer.press("Escape")
    reviewer.read_to_the_end()
    reviewer.press("r")
    reviewer.click("Approve")
    reviewer.is_told("Approved")
    assert git(store.root, "status", "--porcelain") == ""
