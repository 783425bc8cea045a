"""Runs commands that serve pages, and a browser to read them."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from tests.support.lab import WATCHBOOK


@contextmanager
def serving(lab, *arguments, program=WATCHBOOK):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [*program, *arguments, "--port", str(port), "--diary", lab.folder]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=lab.folder, start_new_session=True)
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 90
    try:
        while True:
            try:
                httpx.get(url, timeout=60)
                break
            except httpx.ConnectError:
                assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
                time.sleep(0.1)
        yield url
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def browser_page(**options):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(**options)
        page.set_default_timeout(90_000)
        page.route(
            lambda url: url.startswith("http") and "//127.0.0.1" not in url, lambda route: route.abort()
        )
        yield page
