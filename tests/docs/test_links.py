"""Every relative link in the manual, and every page that the source names, is there."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INDEX = ROOT / "docs" / "README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
SOURCE = [
    "assets",
    "benchmarks",
    "deploy",
    "examples",
    "pipelines",
    "resources",
    "sandbox",
    "scripts",
    "tests",
]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken(targets):
    return [
        f"{path}#{anchor}"
        for path, anchor in targets
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *MANUAL], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_link_leads_somewhere(page):
    assert broken(links(page)) == []


def test_the_index_lists_every_page():
    assert set(MANUAL) - {path for path, _ in links(INDEX)} == {INDEX}


def test_every_page_that_the_source_names_is_there():
    files = [*ROOT.glob("*"), *(path for name in SOURCE for path in (ROOT / name).rglob("*"))]
    named = {
        (ROOT / page, anchor)
        for file in files
        if file.suffix in {".html", ".md", ".py", ".sql", ".toml", ".yaml", ".yml"}
        for page, anchor in re.findall(r"\b(docs/[\w/-]+\.md)#?([\w-]*)", file.read_text("utf-8"))
    }
    assert named
    assert broken(named) == []
