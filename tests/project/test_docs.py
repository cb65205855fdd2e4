import re

import pytest

from scripts.generate_docs import pages
from tests.support import ROOT, run

DOCS = [*ROOT.glob("*.md"), ROOT / "fixtures/README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_generated_pages_are_fresh():
    stale = [
        path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text
    ]
    assert stale == [], "run .venv/bin/python scripts/generate_docs.py"


@pytest.mark.parametrize(("program", "page"), [("collect", "collecting"), ("analyze", "analyzing")])
def test_every_option_is_documented(program, page):
    options = set(re.findall(r"--[a-z-]+", run(program, "--help").stdout)) - {"--help", "--version"}
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    assert options
    assert [option for option in options if option not in text] == []


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in DOCS
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
