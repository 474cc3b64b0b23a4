"""The two pages of the demo after one run, in a browser."""

import json
import re
import runpy
import shutil
from pathlib import Path

import duckdb
import pytest

from goldgate.api.connection import Connection
from goldgate.api.links import Links
from goldgate.errors import GoldgateError
from goldgate.report import page as pages
from goldgate.report.conversations import read
from goldgate.tables.warehouse import PAGES, open_warehouse
from support.story import Story

BENCHMARK = str(Path(__file__).parents[2] / "benchmarks" / "report.py")
# Follows each link to a list, and gives those that open nothing, or not the count that they show.
FOLLOW_COUNTS = """() => {
    const links = [...document.querySelectorAll("main a[href*='=']")];
    const differing = links.map((link) => {
        const found = matching([...new URLSearchParams(link.hash.slice(1))]);
        return [link.hash, link.textContent.replaceAll(",", ""), found.length];
    }).filter(([, text, listed]) =>
        /^\\d+( sampled runs)?$/.test(text) ? parseInt(text) !== listed : !listed);
    return [links.length, differing];
}"""


@pytest.fixture
def data(demo):
    return demo.folder / "data"


def count_of(page):
    return int(re.match(r"[\d,]+", page.inner_text("#count"))[0].replace(",", ""))


def listed_on_pages(data):
    with open_warehouse(data) as warehouse:
        texts = pages.render(warehouse)
    for text in texts:
        packed = json.loads(re.search('id="packed">(.*?)</script>', text)[1])
        facts = {int(number): fact for number, fact in packed["facts"].items()}
        yield text, [(run[0], *map(facts.get, run[-1])) for run in packed["runs"]]


def test_it_opens_with_the_bad_release_and_then_what_to_do(demo, data, browse):
    page = browse(data)

    assert page.inner_text("h1") == "Quality is down on correctness and helpfulness"
    assert f"pass in {demo.truths.bad_version}" in page.inner_text(".opening")
    assert demo.truths.bad_version_mode in page.inner_text(".opening")
    assert page.inner_text("h2 >> nth=0") == "What to do"
    findings = page.text_content("#attention")
    fall = f"correctness is worse in version {demo.truths.bad_version}"
    assert fall in findings
    assert page.text_content("main").count(fall) == 1
    for planted in ("verify_before_refund", "more lenient", "is harsh", "Support review was flood"):
        assert planted in findings
    assert "Adjudication was flooded" not in findings
    assert demo.truths.unreliable_key not in findings  # Nobody has been asked it for weeks.
    assert page.locator("#attention li:not(:has(a, .command))").count() == 0
    assert "Not audited yet" in page.inner_text("#audit")


def test_each_count_is_the_length_of_the_list_that_it_opens(data, browse):
    n_links, differing = browse(data).evaluate(FOLLOW_COUNTS)
    assert n_links > 40
    assert differing == []


@pytest.mark.slow
def test_a_file_with_ties_gets_whole_counts_and_no_empty_parts(stage, browse):
    key, story = "is `exact`", Story()
    story.policy = {"rubric": {key: {"scale": "binary"}}, "start_date": story.policy["start_date"]}
    story.policy["files"] = [{"path": "r.csv", "random_sample": True, "judges": ["gpt"]}]
    staged = stage(story)
    pairs = {"v2": ["1,1"] * 40, "v1": ["1,1"] * 7 + ["0,0"] * 30 + ["0,1"] * 3}
    lines = [
        f"{version}-{at},{version},Q{version}{at},A,{pair},1"
        for version in pairs
        for at, pair in enumerate(pairs[version])
    ]
    (staged.folder / "r.csv").write_text(
        "\n".join(["id,version,question,answer,ann,bob,gpt", *lines])
    )
    staged.ingest().steps("warehouse", "report")
    page = browse(staged.folder / "data")

    assert page.inner_text(".opening h1 + p").startswith(f"{key} is better in version v2")
    cells = page.locator(".judge table:has-text('People say') td").all_text_contents()
    assert cells == ["fail", "pass", "30", "pass", "pass", "47", "tie", "pass", "3"]
    assert page.evaluate(FOLLOW_COUNTS)[1] == []
    assert not re.search("Speed and cost|Queues|keeping up", page.inner_text("body"))


def test_the_leads_queue_holds_what_this_run_added(demo, data, browse):
    [(waiting,)] = demo.query("select count(*) from lead_backlog where status = 'queued'")
    page = browse(data)
    assert waiting > 50
    assert f"A lead is needed on {waiting} runs" in page.text_content("#attention")
    assert f"{waiting} items are open" in page.inner_text(".queue:has-text('Adjudication')")


def test_a_fall_leads_to_its_runs_and_then_to_what_was_said(demo, data, browse):
    page = browse(data)
    finding = page.inner_text("#attention li:first-child")
    fallen = re.search("the fall is in category (.+?), where", finding)[1].split(" and ")
    page.click("#attention li:first-child >> text=List the runs")
    page.wait_for_selector("dialog[open]")
    n_failed = count_of(page)
    assert "People fail correctness" in page.inner_text("#rows .run >> nth=0")
    assert "/projects/p/" in page.get_attribute("#rows a:text('Open in LangSmith')", "href")

    page.click("[data-sort=category]")
    categories = page.locator("#rows .run > :nth-child(4)").all_inner_texts()
    assert categories == sorted(categories)
    assert set(categories) == set(fallen) <= {"billing", "refund"}  # Where it was planted.
    page.select_option("#narrow", '["status","approved"]')
    n_approved = count_of(page)
    assert 0 < n_approved < n_failed

    page.click("#read")
    page.wait_for_selector("article .conversation")
    assert count_of(page) == n_approved
    run_id = page.get_attribute("article:has(.note) .conversation >> nth=0", "data-run")
    shown = page.inner_text(f"[data-run='{run_id}']")
    [(question,)] = demo.query(
        "select inputs ->> 'question' from reviewed_content where run_id = ?", run_id
    )
    assert question in shown
    assert all(
        note in shown for (note,) in demo.query("select note from notes where run_id = ?", run_id)
    )
    page.fill("#search", question[-40:])
    assert 1 <= count_of(page) < n_approved


def test_a_list_says_how_many_of_its_runs_can_be_read(data, browse):
    page = browse(data, "report.html#sampled=correctness")
    n_listed, offer = count_of(page), page.inner_text("#read")
    page.click("#read")
    page.wait_for_selector("article .conversation")
    assert count_of(page) < n_listed
    assert offer == f"Read {count_of(page)} of these conversations"


def test_dark_mode_is_dark_and_print_is_not(data, browse):
    page = browse(data)
    ink = "getComputedStyle(document.body).color"
    in_light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != in_light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == in_light


def test_only_the_second_page_holds_trace_content_and_that_is_redacted(demo, data):
    report, conversations = ((data / name).read_text("utf-8") for name in PAGES)
    texts = demo.query(
        "select unnest([inputs ->> 'question', outputs ->> 'answer']) from reviewed_content "
        "union select comment from feedback"
    )
    starts = {text[:40] for (text,) in texts if text and len(text) > 15}
    assert len(texts) > 1000
    assert [start for start in starts if start in report] == []
    assert any(start in conversations for start in starts)
    planted = [value for values in demo.truths.personal_data.values() for value in values]
    assert [value for value in planted if value in conversations] == []
    assert len({(data / name).stat().st_mode for name in (*PAGES, "warehouse.duckdb")}) == 1


def test_simulated_pages_say_so_and_link_to_nothing_outside(data, tmp_path, browse):
    with open_warehouse(data) as warehouse:
        for name, text in zip(PAGES, pages.render(warehouse, is_simulated=True), strict=True):
            (tmp_path / name).write_text(text, "utf-8")
            assert "127.0.0.1" not in text
    for name in PAGES:
        page = browse(tmp_path, f"{name}#waits=a+lead")
        assert "Simulated data" in page.text_content(".masthead")
        for link in page.evaluate("[...document.links].map((link) => link.getAttribute('href'))"):
            file, _, place = link.partition("#")
            assert file in ("", *PAGES)
            assert not place or "=" in place or page.locator(f"#{place}").count()


def test_a_warehouse_from_before_an_upgrade_asks_for_a_run(tmp_path):
    duckdb.connect(tmp_path / "warehouse.duckdb").close()
    with pytest.raises(GoldgateError, match="earlier release"), open_warehouse(tmp_path) as old:
        old.execute("from overview")


@pytest.mark.slow
def test_a_year_of_reviews_stays_within_the_size_limits(data, tmp_path, browse):
    with duckdb.connect(shutil.copy(data / "warehouse.duckdb", tmp_path)) as warehouse:
        runpy.run_path(BENCHMARK)["enlarge"](warehouse)
        texts = pages.render(warehouse)
    for name, text, limit in zip(PAGES, texts, (3e6, 5e6), strict=True):
        assert 1e6 < (tmp_path / name).write_bytes(text.encode()) < limit
        page = browse(tmp_path, f"{name}#mode=asked_for_password")
        assert "This page has room for" in page.text_content("body")
        assert count_of(page) > 0  # A rare kind of run is not crowded out.


@pytest.mark.parametrize("room", [1, 20, 100, 400])
def test_less_room_lists_the_first_of_the_same_runs(data, monkeypatch, room):
    wholes = list(listed_on_pages(data))
    monkeypatch.setattr(pages, "MOST_RUNS", room)
    monkeypatch.setattr(pages, "MOST_CONVERSATIONS", room)
    for (text, runs), (_, whole) in zip(listed_on_pages(data), wholes, strict=True):
        assert runs == whole[:room]
        assert f"room for {room} of {len(whole):,} runs" in text


@pytest.mark.parametrize(
    ("inputs", "outputs", "earlier", "lines"),
    [
        ('{"q": "Hi", "n": 2}', '{"output": "Hello"}', [], ["Hi", "2", "Hello"]),
        (
            '{"messages": [["user", "A"], ["ai", "B"], ["user", "C"]]}',
            '{"messages": [["user", "C"], {"type": "ai", "content": [{"text": "D"}]}]}',
            ["A", "B"],
            ["C", "D"],
        ),
        ('{"q": "Echo"}', '{"role": "assistant", "content": "Echo"}', [], ["Echo", "Echo"]),
        (f'{{"q": "{"x" * 600_000}"}}', None, [], [f'{{"q": "{"x" * 1993}… [cut]']),
        (None, None, [], []),
    ],
    ids=["fields", "messages", "echo", "huge", "withheld"],
)
def test_any_payload_is_laid_out_as_lines(data, inputs, outputs, earlier, lines):
    with open_warehouse(data) as warehouse:
        warehouse.execute(
            "create temporary table reviewed_content as select 'run' as run_id, ?::json as inputs, "
            "?::json as outputs, null::json as reference_outputs, null::json as retrieved",
            [inputs, outputs],
        )
        [found] = read(warehouse, ["run"])
    assert [[line.text for line in found[part]] for part in ("earlier", "lines")] == [
        earlier,
        lines,
    ]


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
