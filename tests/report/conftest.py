import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def browse():
    """Opens a page at a phone's width. It may fetch nothing, and log no error."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    requests, errors = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport=PHONE, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.message))

        def open_(data_dir, name="report.html"):
            page.goto("about:blank")
            page.emulate_media(media="screen", color_scheme="light")
            page.goto(f"{data_dir.as_uri()}/{name}")
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            assert errors == []
            return page

        yield open_
        browser.close()
    assert errors == []
    assert all(url.startswith("file:") and ".html" in url for url in requests)
