"""Headless Chromium, found on PATH and driven by Playwright. A conftest imports the fixtures that it needs."""

import shutil

import pytest

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    # No name is looked up, so neither the browser nor a link in a page can leave this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*, EXCLUDE localhost",
]


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules must not inherit
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("browser test: there is no `chromium` on PATH (on Debian: apt-get install chromium)")
    api = pytest.importorskip("playwright.sync_api", reason="browser test: Playwright is not installed")
    with api.sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """A page in a fresh profile. An exception in one of its scripts fails the test."""
    with chromium.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
    assert not errors
