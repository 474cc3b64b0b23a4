import shutil

import pytest
from playwright.sync_api import sync_playwright

from goldgate.api.connection import Connection
from goldgate.api.links import Links
from goldgate.report.page import write_report
from support.story import Story

MARKUP = '<img src=x onerror="document.title=1"></text></svg>{{ 7*7 }}&amp;'
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def open_report():
    """Opens a report at a phone's width, and checks what holds for every report."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_(path):
            page = browser.new_page(viewport=PHONE, offline=True)
            requests, errors = [], []
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: errors.append(message.text))
            page.on("pageerror", errors.append)
            page.goto(path.as_uri())
            assert (requests, errors) == ([path.as_uri()], [])
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            return page

        yield open_
        browser.close()


def test_the_demo_report_draws_its_charts_and_finds_what_was_planted(demo, open_report):
    page = open_report(demo.folder / "data" / "report.html")

    drawn = page.evaluate(
        "[...document.querySelectorAll('figure svg')].map(chart => "
        "chart.clientHeight > 40 && chart.querySelectorAll('.role-mark > *').length > 0)"
    )
    assert len(drawn) >= 15
    assert all(drawn)
    findings = page.inner_text(".attention")
    for planted in ("verify_before_refund", "more lenient", "is harsh", "flooded", "do not agree"):
        assert planted in findings
    assert "/projects/p/" in page.get_attribute("a.run >> nth=0", "href")


def test_the_report_holds_no_trace_content(demo):
    report = (demo.folder / "data" / "report.html").read_text("utf-8")
    texts = demo.query(
        "select unnest([inputs ->> 'question', outputs ->> 'answer']) from reviewed_content "
        "union select comment from feedback"
    )
    assert len(texts) > 1000
    assert [text for (text,) in texts if text and len(text) > 15 and text[:40] in report] == []


@pytest.mark.slow
def test_names_and_keys_stay_text(stage, open_report):
    story = Story({MARKUP: {"scale": "binary"}})
    story.queue(f"queue {MARKUP}", role="calibration", reviewers=2)
    for score in (0, 1, 1, 0):
        run = story.run(metadata={"category": MARKUP})
        story.feedback(run, MARKUP, score, source="model", metadata={"judge_version": MARKUP})
        for reviewer in (MARKUP, "bob"):
            story.feedback(run, MARKUP, score, by=reviewer)
        story.item(run, [MARKUP, "bob"], f"queue {MARKUP}")

    page = open_report(write_report(stage(story).ingest().project))

    assert page.locator("img").count() == 0
    assert f"{MARKUP}, judge {MARKUP}" in page.inner_text("main")
    assert page.locator("svg text", has_text="<img src=x").count() >= 3


@pytest.mark.slow
def test_a_project_with_no_data_says_so(stage, open_report):
    page = open_report(write_report(stage(Story()).ingest().project))
    assert "Nothing has been queued for review yet." in page.inner_text("main")
    assert "Nothing needs attention." in page.inner_text("main")


@pytest.mark.parametrize(
    ("endpoint", "site"),
    [
        ("https://api.smith.langchain.com", "https://smith.langchain.com"),
        ("https://eu.api.smith.langchain.com", "https://eu.smith.langchain.com"),
        ("https://me:secret@example.com/smith/api/v1", "https://example.com/smith"),
    ],
)
def test_links_lead_to_the_ui_of_that_region(endpoint, site):
    links = Links(Connection(endpoint, "key"), "w", "p")
    assert links.run("a/b") == f"{site}/o/w/projects/p/p/r/a%2Fb"
