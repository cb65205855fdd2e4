"""A site's own rules: their sandbox, their mistakes and their tests."""

import contextlib
import time

import duckdb
import pytest

from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.site import sandbox
from gpu_inquest.analyze.store.connection import connect
from gpu_inquest.analyze.store.lockdown import lock_down
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.host.page import render_html
from gpu_inquest.reports.text.findings_json import findings_document
from tests.support import FALL, GPU, run, write_files

HEADER = """-- title = "Ours"
-- verdict = "watch"
-- needs = ["kernel_log"]
-- why = "We said so."
-- action = "Look."
"""
ROW = "SELECT capture_id, 'host' AS component, {} AS summary FROM capture"
GOOD = f"""{HEADER}-- thresholds.code = 13
SELECT capture_id, component, event_id, 'Xid ' || code AS summary FROM event WHERE code = $code
"""
# It takes time in the square of the length, all in one call.
SLOW_CALL = "regexp_replace(repeat('a', {}), 'a*b|a', 'x', 'g')"
# Each rule's text after the header, and what the report says of it.
BROKEN = {
    "reads_a_file": (ROW.format("(SELECT content FROM read_text('{folder}/log'))"), "disabled"),
    "writes_a_file": ("COPY capture TO '{folder}/written.csv'", "exactly one SELECT"),
    "two_statements": (ROW.format("'a'") + "; DELETE FROM event", "exactly one SELECT"),
    "deletes": ("WITH x AS (DELETE FROM event RETURNING *) " + ROW.format("'a'"), "read-only"),
    "never_ends": (
        ROW.format("(SELECT sum(hash(range)) FROM range(1e15::BIGINT))"),
        "more than 1 s",
    ),
    "one_long_call": (ROW.format(SLOW_CALL.format("400000 + capture_id")), "more than 1 s"),
    "long_constant": (ROW.format(SLOW_CALL.format(400000)), "more than 1 s"),
    "huge_list": (ROW.format("len(range(1000000000 + capture_id))::VARCHAR"), "memory"),
    "eats_memory": (ROW.format("repeat('abc', 1000000000 + capture_id)"), "memory"),
    "floods": (ROW.format("'a'") + ", range(20000)", "more than 10000 rows"),
    "syntax": ("SELEC 1", "syntax error"),
    "no_summary": ("SELECT capture_id, component FROM event WHERE false", "column named summary"),
    "null_summary": (ROW.format("NULL"), "row.summary: it is required"),
    "extra_column": (ROW.format("1 AS lin, 'a'"), "nearest is 'line'"),
    "unknown_part": ("SELECT 1 AS capture_id, 'gpu7' AS component, 'a' AS summary", "is neither"),
    "header_key": ('-- severty = "info"\nSELECT 1', "nearest is 'severity'"),
    "exempt": (
        '-- exempt = "capture.a); DROP TABLE event; --"\n' + ROW.format("'a'"),
        "is not a BOOLEAN column",
    ),
    "command": ('-- commands = ["echo {gpu.upper}"]\n' + ROW.format("'a'"), "are filled in"),
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    site = '[thresholds."site/works"]\ncode = 79'
    folder = write_files(tmp_path_factory.mktemp("own"), log=FALL, site=site)
    texts = {
        f"{name}.sql": HEADER + sql.replace("{folder}", str(folder))
        for name, (sql, _) in BROKEN.items()
    }
    own = write_files(folder / "rules", **texts, **{"works.sql": GOOD})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sandbox, "SECONDS", 1.0)
        with open_case([[folder / "log"]], Settings(rules=own, site=folder / "site")) as database:
            case = CaseReader(database.connection)
            return findings_document(case) | {"html": render_html(case), "folder": folder}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_rule_is_reported(mixed, name):
    (row,) = (row for row in mixed["coverage"] if row["rule"] == f"site/{name}")
    assert row["status"] == "no_evidence"
    assert BROKEN[name][1] in row["reason"]
    assert f"site/{name}" in mixed["html"]


def test_the_other_rules_still_run_on_unchanged_evidence(mixed):
    found = [(f["rule"], f["component"], f["evidence"][0]["text"]) for f in mixed["findings"]]
    assert found == [("xid/fell_off_bus", GPU, FALL), ("site/works", GPU, FALL)]
    assert f"{len(BROKEN)} site rules could not run." in mixed["headline"]
    assert not (mixed["folder"] / "written.csv").exists()


def locked_down(setting):
    connection = connect("", threads=1)
    connection.execute(f"SET {setting}")
    lock_down(connection)
    return connection


# These two are why site rules get a second process. If both fail, DuckDB no longer needs it.
def test_duckdbs_memory_limit_does_not_hold_inside_one_call():
    sql = "SELECT len(range(10_000_000 + range)) FROM range(1)"  # A list of 80 MB.
    assert locked_down("memory_limit = '10MB'").execute(sql).fetchall() == [(10_000_000,)]


def test_duckdbs_time_limit_does_not_hold_inside_one_call():
    connection, start = locked_down("max_execution_time = 10"), time.process_time()
    with contextlib.suppress(duckdb.InterruptException):
        connection.execute(f"SELECT {SLOW_CALL.format(20_000)}").fetchall()
    assert time.process_time() - start > 0.1


CASES = """
[fires]
text = "NVRM: Xid (PCI:0000:19:00): 13, Graphics Exception"
status = "fired"
findings = [{ summary = "Xid 13" }]

[look_alike]
text = "NVRM: Xid (PCI:0000:19:00): 31, MMU Fault"
status = "clear"
"""


def test_rules_test_passes(tmp_path):
    done = run(
        "analyze", "rules", "test", write_files(tmp_path, **{"a.sql": GOOD, "a.toml": CASES})
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "2 passed, 0 failed")


def test_rules_test_names_each_failure(tmp_path):
    cases = CASES.replace('"Xid 13"', '"Xid 14"') + '[prose]\ntext = "hello"\nstatus = "clear"'
    write_files(tmp_path, **{"a.sql": GOOD, "a.toml": cases, "untested.sql": GOOD})
    done = run("analyze", "rules", "test", tmp_path)
    assert done.returncode == 1
    assert [line for line in done.stdout.splitlines() if not line.startswith(" ")] == [
        "FAIL  site/a:fires",
        "ok    site/a:look_alike",
        "FAIL  site/a:prose",
        "FAIL  site/untested",
        "1 passed, 3 failed",
    ]
    assert "summary is 'Xid 13', expected 'Xid 14'" in done.stdout
