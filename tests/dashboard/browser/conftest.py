import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, and put it on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page. A script that fails, or anything that the security policy blocks, fails the test.

    So does a reply with an error's status, unless it is one of `refusals`.
    Ask for it after the service, so that the pages stop polling before the service does.
    """
    complaints = []

    def open_page(client, address, refusals=(), **options):
        def note(message):
            if message.type == "error" and not any(f"status of {each}" in message.text for each in refusals):
                complaints.append(message.text)

        page = browser.new_context(base_url=str(client.base_url), **options).new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", note)
        page.goto(address)
        return page

    open_page.complaints = complaints
    yield open_page
    for context in browser.contexts:
        context.close()
    assert not complaints
