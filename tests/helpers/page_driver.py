"""Using the review page as a person does."""

from playwright.sync_api import expect

REBOUND = "rebound.test"  # the tests' browser takes it for this machine
PATIENCE = 30_000  # milliseconds

expect.set_options(timeout=PATIENCE)


class Reviewer:
    def __init__(self, page, url):
        self.page, self.problems = page, []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("dialog", lambda dialog: self.problems.append(dialog.message) or dialog.dismiss())
        page.on("console", self._note_violation)
        page.goto(url)

    def sign_in(self, key):
        self.page.get_by_label("Reviewer\u2019s key").fill(key)
        self.page.keyboard.press("Enter")

    def sees(self, words, where=".pane"):
        expect(self.page.locator(where)).to_contain_text(words)

    def is_told(self, words):
        self.sees(words, ".toast")
        self.page.locator("body:not(.busy)").wait_for()

    def opens(self, words):
        """Wait until the pane has this title."""
        self.sees(words, ".sheet h2")

    def lists(self, *texts):
        expect(self.page.locator(".row p.words")).to_have_text(list(texts))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def read_to_the_end(self, where=".pane"):
        self.page.locator(f"{where} .end").scroll_into_view_if_needed()
        self.page.locator(f"{where} .actions .read").wait_for()

    def approve(self, where=".pane", key="a"):
        self.read_to_the_end(where)
        self.press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def go(self, tab):
        self.page.get_by_role("navigation", name="Screens").get_by_text(tab).click()

    def write(self, text):
        self.page.locator("dialog textarea").fill(text)
        self.press("Control+Enter")

    def _note_violation(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.problems.append(message.text)
