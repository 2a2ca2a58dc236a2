import pytest

from refl.learn.restating import likeness
from refl.learn.tones import sayings_in

PNPM = "Use pnpm, never npm, to install packages."
LINT = "Always run `make lint` before pushing."
DRAFT = "Create normal pull requests, not draft ones."
MAIN = "Never commit directly to main."
PORT = "The staging database listens on port 5433."
LOGS = "Don't leave console.log calls in the code."


@pytest.mark.parametrize(
    ("lesson", "sentence"),
    [
        (PNPM, "We use pnpm here, not npm."),
        (PNPM, "I told you, pnpm!"),
        (PNPM, "use pnpm"),
        (PNPM, "Stop using npm, we're on pnpm."),
        (PNPM, "Why did you run npm?"),
        (PNPM, "You used npm again."),
        (PNPM, "How many times do I have to tell you: no npm."),
        (PNPM, "Fix the header, and don't use npm."),
        (LINT, "You forgot to run make lint."),
        (LINT, "Remember: make lint has to pass before you push."),
        (LINT, "Why didn't you run make lint before pushing?"),
        (DRAFT, "Commit this, push it, and don't open a draft PR."),
        (MAIN, "Don't commit to main!"),
        (MAIN, "Why are you committing to main?"),
        (PORT, "As I said, staging's database is on 5433."),
        (LOGS, "No console.log, please."),
        (LOGS, "You keep adding console.log."),
        ("Antworte immer auf Deutsch.", "Antworte immer auf Deutsch!"),
    ],
)
def test_a_lesson_is_said_again(lesson, sentence):
    assert likeness(lesson, sayings_in(sentence, objects=False)) > 0


@pytest.mark.parametrize(
    ("lesson", "sentence"),
    [
        (PNPM, "Run pnpm build and show me the output."),
        (PNPM, "Is pnpm faster than npm?"),
        (PNPM, "From now on use npm, not pnpm."),
        (PNPM, "Don't use npm, use yarn."),
        (PNPM, "Use npm just this once."),
        (PNPM, "Why did you use pnpm?"),
        (PNPM, "Publish the package to npm."),
        (PNPM, "The pnpm lockfile is out of date, so regenerate it."),
        (LINT, "Commit and push."),
        (LINT, "Don't run make lint before pushing."),
        (LINT, "Make sure the lint config ignores generated files."),
        (DRAFT, "Open a draft PR."),
        (DRAFT, "Open a pull request."),
        (MAIN, "Commit this to main."),
        (MAIN, "Don't commit yet."),
        (PORT, "Make sure the staging database is up."),
        (PORT, "The staging database listens on port 6000."),
        (LOGS, "Add a console.log here."),
        ("Use the sentry MCP server.", "Always use the context7 MCP server."),
        ("Always test before you build.", "Always build before you test."),
    ],
)
@pytest.mark.parametrize("objects", [False, True])
def test_its_words_alone_do_not_repeat_it(lesson, sentence, objects):
    assert likeness(lesson, sayings_in(sentence, objects)) == 0
