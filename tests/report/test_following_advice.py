"""A lead does what the pages say, and they then tell the new state."""

import random
import re
import shlex
import subprocess

import pytest

from goldgate.sandbox.demo import simulate
from goldgate.sandbox.model import judge_policy
from goldgate.tables.warehouse import PAGES
from support.story import Story

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="document.title=1"></script>{{ 7*7 }}&amp; it\'s $(echo x) `y` #=%'


def written(staged):
    staged.steps("warehouse", "report")
    return staged.folder / "data"


def commands_on(page):
    return list(dict.fromkeys(page.locator(".command code").all_text_contents()))


def pasted(staged, command, *more):
    """A real shell splits the words."""
    shell = ["sh", "-c", "goldgate() { printf '%s\\0' \"$@\"; }; " + command]
    words = subprocess.run(shell, capture_output=True, text=True, check=True).stdout
    return staged.goldgate(*words.split("\0")[:-1], *more).output


def test_the_demo_from_its_first_run_to_a_promoted_judge(stage, browse):
    demo = simulate()
    staged = stage(demo.scenario, demo.policy)
    # The demo's runs follow the clock, and the candidate's TPR can fall by just over 5 points.
    staged.use_policy(f"{demo.policy}\n{judge_policy(staged.sandbox.url)}")
    data, card = staged.folder / "data", ".judge:has(h3:text('correctness'))"

    staged.goldgate("run")
    page = browse(data)
    began = re.search(r"has drifted on correctness since (\d+ \w+)", page.inner_text(card))[1]
    assert f"Since {began}" in page.inner_text(card)
    first = commands_on(page)
    assert not any("promote" in command for command in first)
    assert {shlex.split(command)[1] for command in first} >= {"judge", "queue", "audit"}
    said = {command: pasted(staged, command) for command in first}

    page = browse(data)
    assert "Last audited on" in page.inner_text("#audit")
    [promote] = set(commands_on(page)) - set(first)
    assert promote.startswith("goldgate judge promote")
    assert "judge refresh" not in page.text_content("main")
    assert "Promoted" in pasted(staged, promote)
    [drain] = (command for command in first if "drain" in command)
    assert "items would be" in said[drain]
    pasted(staged, drain, "--yes")

    status = staged.goldgate("run").output
    staged.reopen()
    page = browse(data)
    assert f"Judge v2 drifted from {began}, and was replaced by" in page.inner_text(card)
    assert "is not measured yet" in page.inner_text(card)
    assert "tracks the reviewers" not in page.inner_text(card)
    assert page.inner_text("h1").startswith("Quality is down")
    assert [
        each.name for each in staged.project.tables.check("judge_status") if each.failing_count
    ] == []
    for text in (status, page.text_content("#attention")):
        assert not re.search("flooded|drifted|judge promote|judge refresh", text)
        assert "holds them all" in text
    for (link,) in staged.warehouse("select link from attention where link like '%=%'"):
        assert browse(data, link).locator("#rows .run").count() > 0, link
    [explain, *_] = commands_on(browse(data, "conversations.html"))
    assert "correctness" in pasted(staged, explain)


def test_a_judge_is_current_until_another_takes_over(stage):
    story = Story(days=20)
    story.queue("Sample", role="calibration", reviewers=2)
    spans = {"old": range(10, 15), "new": range(1, 10), "beside": range(1, 5)}
    for version, ages in spans.items():
        for age in ages:
            run = story.reviewed(queue="Sample", age=age)
            story.feedback(
                run, "correctness", 1, source="model", metadata={"judge_version": version}
            )
    found = stage(story).ingest().rows("from judge_status")
    assert {row["judge"]: (row["is_current"], row["replaced_by"]) for row in found} == {
        "old": (False, "new"),
        "new": (True, None),
        "beside": (True, None),
    }


def test_an_unnamed_judge_that_misses_one_category_is_not_called_reliable(stage, browse):
    story = Story()
    story.queue("Sample", role="calibration", reviewers=2)
    story.queue("Leads", role="adjudication")
    for number in range(300):
        category, score = ("fares", "pets", "times")[number % 3], int(number % 10 > 2)
        run = story.reviewed(queue="Sample", ann=score, bob=score, metadata={"category": category})
        story.feedback(run, "correctness", int(score or category == "fares"), source="model")
    page = browse(written(stage(story).ingest()))

    finding = (
        "The judge is too kind on correctness in category fares. "
        "It catches 0% of the failures there, against 67% overall."
    )
    assert "Has a blind spot" in page.inner_text(".judge h3")
    assert finding in page.inner_text(".judge")
    assert "unknown" not in page.inner_text("#attention") + page.inner_text(".judge > p >> nth=1")
    leads = page.inner_text(".queue:has(h3:text('Leads'))")
    assert "A lead is needed on 90 runs" in leads
    assert "write: true" in leads
    assert "role: adjudication" not in leads
    page.click("#attention li:has-text('too kind') >> text=Read them")
    page.wait_for_selector("article .conversation")
    assert "Category fares" in page.inner_text("#filters")
    assert page.inner_text("#count").startswith("30 runs")
    assert "The judge passed it" in page.text_content("article")


def test_held_exports_need_attention_until_they_are_confirmed(stage):
    story = Story()
    for _ in range(8):
        story.reviewed()
    staged = stage(story).ingest()
    staged.steps("exports")
    story.policy["queues"][0]["reviewers"] = 3
    staged.use_policy(story.policy)

    staged.goldgate("run", exit_code=1)
    status = " ".join(staged.goldgate("status").output.split())
    assert "The exports are out of date" in status
    assert "8 of 8 examples would be removed" in status
    assert "reviewers from 2 to 3" in status
    staged.goldgate("audit", "--yes")
    assert "exports are out of date" not in staged.goldgate("status").output


def test_users_text_stays_text_in_pages_links_and_commands(stage, browse):
    story, queue = Story({MARKUP: {"scale": "binary"}}, days=20), f"-{MARKUP}"
    story.queue("Sample", role="calibration", reviewers=2)
    story.queue(queue)
    for age in [*range(20), *[2] * 30]:
        story.item(story.run(age=age), queue=queue)
    for score in (0, 1, 1, 0):
        run = story.run(metadata={"category": MARKUP}, inputs={"question": MARKUP})
        story.feedback(run, MARKUP, 1, source="model", metadata={"judge_version": MARKUP})
        for reviewer in (MARKUP, "bob"):
            story.feedback(run, MARKUP, score, by=reviewer, comment=f"Note {MARKUP}")
        story.item(run, [MARKUP, "bob"], "Sample")
    staged = stage(story).ingest()
    data = written(staged)

    page = browse(data)
    assert f"Judge {MARKUP} has no verdict on {MARKUP}" in page.inner_text("#judges")
    [drain] = (command for command in commands_on(page) if "drain" in command)
    assert "items would be" in pasted(staged, drain)
    page.click("#quality .card:has-text('Runs that people failed') a")
    page.wait_for_selector("dialog[open]")
    assert page.inner_text("#count") == "2 runs."
    assert page.locator("img").count() == 0
    page.click("#read")
    page.wait_for_selector("article .conversation")
    assert page.text_content(".said >> nth=0") == f"Question{MARKUP}"
    assert f"Note {MARKUP}" in page.text_content("article")
    assert page.locator("img").count() == 0

    staged.goldgate("forget", run["id"])
    assert [name for name in PAGES if run["id"] in (data / name).read_text("utf-8")] == []
    assert browse(data, "conversations.html").inner_text("#count") == "1 run."


def test_twenty_long_keys_and_a_hundred_reviewers_fit_a_phone(stage, browse):
    keys = [f"the_reply_cites_only_sources_that_the_retriever_returned_{n}" for n in range(20)]
    story, rng = Story({key: {"scale": "binary"} for key in keys}, days=360), random.Random(1)
    story.queue("Sample", role="calibration", reviewers=2)
    for number in range(150):
        run = story.run(age=1 + number * 7 // 3, metadata={"agent_version": f"v{-number // 20}"})
        pair = [f"reviewer.with.a.long.name.{(number + each) % 100}" for each in (0, 1)]
        for key in keys:
            is_good = rng.random() < 0.8
            story.feedback(run, key, int(is_good), source="model")
            for reviewer in pair:
                story.feedback(run, key, int(is_good ^ (rng.random() < 0.03)), by=reviewer)
        story.item(run, pair, "Sample")
    data = written(stage(story).ingest())

    for name in PAGES[::-1]:
        page = browse(data, name)
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("details:not([open])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("#reviewers tbody tr").count() == 100
    assert page.locator(".judge").count() == page.locator("#quality details").count() == 20
    assert (data / "report.html").stat().st_size < 1e6


def test_an_empty_project_says_that_it_has_no_data_and_why(stage, browse):
    staged = stage(Story()).ingest()
    page = browse(written(staged))

    assert page.inner_text("h1") == "No data yet"
    for text in (page.inner_text("main"), staged.goldgate("status").output):
        assert "No run of app has been found since start_date" in text
        assert "goldgate doctor" in text
        assert "Nothing needs attention" not in text
    assert "No run is disputed" in browse(written(staged), "conversations.html").inner_text("main")
