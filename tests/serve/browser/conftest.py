import os
from contextlib import ExitStack

import pytest

import chromium
from page_driver import REBOUND, Reviewer


@pytest.fixture(scope="module")
def browser():
    if not chromium.program():
        reason = f"install one of: {', '.join(chromium.NAMES)}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with chromium.launched(f"--host-resolver-rules=MAP {REBOUND} 127.0.0.1") as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open an address in a browser with nothing stored. Any error in a page fails the test."""
    reviewers = []
    with ExitStack() as stack:

        def visit(url, width=1280, **options):
            size = {"width": width, "height": 800}
            context = stack.enter_context(browser.new_context(viewport=size, **options))
            reviewers.append(Reviewer(context.new_page(), url))
            return reviewers[-1]

        yield visit
    assert [problem for each in reviewers for problem in each.problems] == []


@pytest.fixture
def sign_in(served, visit):
    def sign_in(place="", user=None, **options):
        reviewer = visit(f"{served.url}/#/{place}", **options)
        reviewer.sign_in(served.key("reviewer", user, "Rae"))
        reviewer.sees("Sign out", "body")
        return reviewer

    return sign_in
