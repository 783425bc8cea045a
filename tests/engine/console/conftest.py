import pytest

from tests.support.console import Served, phone_of


@pytest.fixture
def served(lab):
    served = Served(lab.folder)
    yield served
    served.close()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser, options = phone_of(playwright)
        yield lambda **more: browser.new_context(**options, **more)
        browser.close()


@pytest.fixture
def phone(chromium):
    """A page at 390 px. A script's error fails the test."""
    context, errors = chromium(), []
    page = context.new_page()
    page.on("pageerror", errors.append)
    yield page
    context.close()
    assert errors == []
