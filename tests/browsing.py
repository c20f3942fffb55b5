"""A real `serve`, seen through headless Chromium."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=60_000)


@contextmanager
def serving(workspace):
    """Serve a catalog, and give its address."""
    command = workspace.argv("serve", "--port", 0)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGTERM)
        assert "Traceback" not in server.stderr.read()


@contextmanager
def browsing(address, **context_options):
    """Give a page. Fail if it reports an error, or asks anything of another server."""
    faults = []

    def check(request):
        if not request.url.startswith((address, "data:", "file:")):
            faults.append(request.url)

    def dismiss(dialog):
        faults.append(dialog.message)
        dialog.dismiss()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(base_url=address, **context_options).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", dismiss)
        page.on("request", check)
        yield page
    assert faults == []
