"""The console on a real port, and a phone to open it with."""

import re
import shutil
from contextlib import ExitStack
from html import unescape

import httpx
import pytest

from engine.base.progress import Reporter
from engine.config.tables.console import ConsoleSettings
from engine.console.jobs import CHORES
from engine.console.serving import serving
from tests.support.streams import free_port, wait_for


class Served:
    """`get` and `post` are a browser without scripts."""

    def __init__(self, folder, host="127.0.0.1"):
        self._stack, port = ExitStack(), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.console = self._stack.enter_context(
            serving(folder, ConsoleSettings(host=host, port=port), Reporter())
        )
        self.client = self._stack.enter_context(
            httpx.Client(base_url=self.url, follow_redirects=True, timeout=60)
        )

    def get(self, path, **options):
        return self.client.get(path, **options)

    def text(self, path):
        answer = self.get(path)
        assert answer.status_code == 200, answer.text
        return words_of(answer)

    def mark(self):
        return self.console.guard.sealed("form", str(free_port()))

    def post(self, path, *, status=200, **fields):
        """Returns the words of the page that follows."""
        answer = self.client.post(path, data={"once": self.mark(), **fields})
        assert answer.status_code == status, answer.text
        return words_of(answer)

    def settle(self, *lanes):
        """Until the site is up to date, and these lanes' jobs are over."""
        for lane in (*lanes, CHORES):
            wait_for(lambda lane=lane: all(job.is_over for job in self.console.jobs.of(lane).values()))

    def close(self):
        self._stack.close()


def words_of(answer):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def phone_of(playwright):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    browser = playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])
    return browser, {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def check_page(page):
    """In light and dark: axe finds nothing, and nothing is wider than the phone."""
    from axe_playwright_python.sync_playwright import Axe

    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(color_scheme="light")
