import re

import pytest
from markdown_it import MarkdownIt

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.ticket_text import as_text, render_ticket
from tests.support import FALL, SAMPLES, findings_of, open_each, run, write_files

HOSTILE = [
    "<img src=x onerror=alert(1)> &amp; <!--",
    "![a](https://example.com/a.png) [b](c) <https://example.com>",
    "**bold** _em_ ~~gone~~ `code` \\* a|b $x$",
    "@everyone closes #12 ``@`` www.example.com",
    "```\n# heading\n\x1b[2J",
]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def tickets(demo_bundle, tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("tickets"), **{"dmesg.txt": FALL})
    inputs = {
        "demo": demo_bundle,
        "one line": folder / "dmesg.txt",
        "drives": SAMPLES / "smartctl-two-drives.txt",
        "no fault": SAMPLES / "lspci-tree.txt",
    }
    with open_each(inputs) as cases:
        return {name: render_ticket(case) for name, case in cases.items()}


@pytest.mark.parametrize("name", ["demo", "one line", "drives", "no fault"])
def test_ticket(name, tickets, snapshot):
    assert (
        re.sub(r"\d{4}-\d\d-\d\d[ T][\d:]{8}|\b(gpu-inquest) \d[\w.]+", r"\1…", tickets[name])
        == snapshot
    )


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text(text):
    (inline,) = MARKDOWN.parseInline(as_text(text))
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(t.content for t in inline.children) == " ".join(
        text.replace("\x1b", "?").split()
    )
    assert not any(re.search("@|://|#1", t.content) for t in inline.children if t.type == "text")


def test_hostile_text_in_every_field_adds_no_markup(demo_bundle):
    def markup():
        ticket = render_ticket(CaseReader(database.connection))
        return re.findall(r"</?(?!code)\w+", MARKDOWN.render(ticket))

    with open_case([[demo_bundle]]) as database:
        database.connection.execute("UPDATE capture SET ticket = 'T'")
        before = markup()
        fields = "capture.host capture.note capture.ticket finding.summary source_line.text"
        fields += " component.label component.model finding_workload.name conclusion.headline"
        for table, column in (field.split(".") for field in fields.split()):
            hostile = f"# {' '.join(HOSTILE)} x"
            database.connection.execute(f"UPDATE {table} SET {column} = ?", [hostile])
        assert markup() == before


def test_the_ticket_is_written_and_is_never_evidence(tmp_path):
    write_files(tmp_path, log=FALL)
    done = run("analyze", tmp_path, "-o", "/dev/null", "--ticket-text", tmp_path / "ticket.md")
    assert done.returncode == 0
    assert FALL in (tmp_path / "ticket.md").read_text()
    assert [s["path"] for s in findings_of(tmp_path)["sources"] if s["kind"]] == ["log"]
    refused = run("analyze", "log", "--ticket-text", "log", cwd=tmp_path)
    assert (refused.returncode, (tmp_path / "log").read_text()) == (2, FALL)
