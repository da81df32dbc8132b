"""Fixtures shared by every test folder."""

import pytest
from support.programs import require_program


@pytest.fixture(scope="module")
def chromium():
    """A headless Chromium.

    Playwright keeps an event loop running on this thread, which would break `asyncio.run` in other tests. So the
    browser ends with each test module.
    """
    executable = require_program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """`open_page(path or URL, **context_options)` gives a page. A script error or a request to a server fails the test.

    A page opened from a URL may make requests to that address.
    """
    contexts, faults = [], []

    def open_page(target, **options):
        url = target if isinstance(target, str) else target.as_uri()
        allowed = (url, "file:", "data:", "blob:")
        context = chromium.new_context(offline=url.startswith("file:"), **options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.on("request", lambda request: request.url.startswith(allowed) or faults.append(f"fetched {request.url}"))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
