"""A query is skipped only where it would have returned nothing."""

import contextlib
import json
import re
from dataclasses import replace

import duckdb
import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.judge import skipping
from gpu_inquest.analyze.judge.engine import ADDITIONS
from gpu_inquest.analyze.judge.skipping import Skipper
from gpu_inquest.analyze.store.database import Database
from gpu_inquest.reports.case_reader import CaseReader
from gpu_inquest.reports.text.findings_json import findings_document
from scripts.outline_pack import needs, syntax_tree
from tests.support import SAMPLES, findings_of

pytestmark = pytest.mark.slow

# `capture` and `event` have a row each, and `boot` has none.
SKIPPED = [
    "FROM boot",
    "SELECT own.latest AS own FROM boot AS own",
    "SELECT capture_id, count(*) FROM boot GROUP BY ALL",
    "FROM boot LEFT JOIN capture USING (capture_id)",
    "FROM capture SEMI JOIN boot USING (capture_id)",
    "WITH capture AS (FROM boot) FROM capture UNION ALL FROM boot",
    "FROM event JOIN capture USING (capture_id) WHERE kind IN ('a', 'b') AND code IS NULL",
    "FROM event WHERE starts_with(kind, 'id')",
    "FROM capture JOIN event AS e ON e.kind = 'a'",
    "FROM event WHERE kind LIKE 'a%' OR regexp_matches(kind, '^b') OR kind LIKE 'x!_%' ESCAPE '!' "
    "AND kind = 'c'",
]
RUN = [
    "SELECT count(*) FROM boot",
    "SELECT count(*) AS a, a AS b, b, current_date FROM boot",
    "SELECT count(*) AS capture_id FROM boot GROUP BY ALL",
    "SELECT capture_id FROM boot GROUP BY ROLLUP (capture_id)",
    "FROM capture LEFT JOIN boot USING (capture_id)",
    "FROM capture ANTI JOIN boot USING (capture_id)",
    "FROM boot RIGHT JOIN capture USING (capture_id)",
    "FROM boot FULL JOIN capture USING (capture_id)",
    "FROM boot POSITIONAL JOIN capture",
    "FROM capture, (SELECT capture.capture_id, count(*) FROM boot)",
    "WITH Boot AS (FROM capture) FROM boot",
    "WITH RECURSIVE boot AS (SELECT 1 AS n UNION SELECT n FROM boot) FROM boot",
    "FROM boot UNION ALL BY NAME FROM capture",
    "SELECT capture_id FROM capture EXCEPT SELECT capture_id FROM boot",
    "FROM event WHERE kind = 'xid'",
    "FROM event WHERE starts_with(kind, 'xi')",
    "FROM event WHERE starts_with('xids', kind)",
    "FROM event WHERE kind = 'a' OR code IS NULL",
    "FROM event WHERE kind LIKE 'a%' OR kind LIKE '_id'",
    "FROM event WHERE kind NOT LIKE 'a%' AND NOT regexp_matches(kind, 'a')",
    "FROM event WHERE regexp_matches(kind, 'XI', 'i')",
    "FROM event WHERE kind NOT IN ('a', 'b')",
    "FROM event WHERE kind IN ('a', kind)",
    "FROM capture LEFT JOIN event ON kind = 'a'",
    "FROM (SELECT capture_id, 'a' AS kind FROM capture) SEMI JOIN event USING (capture_id) "
    "WHERE kind = 'a'",
    "FROM event, (SELECT 'a' AS kind) AS other WHERE other.kind = 'a'",
]


def test_only_what_is_empty_is_skipped():
    with contextlib.closing(Database()) as database:
        database.connection.execute(
            "INSERT INTO capture (capture_id) VALUES (1);"
            "INSERT INTO event (capture_id, kind) VALUES (1, 'xid')"
        )
        skipper = Skipper(database)
        assert [sql for sql in SKIPPED + RUN if not database.query(sql)] == SKIPPED
        assert [sql for sql in SKIPPED + RUN if not skipper.holds(needs(sql))] == SKIPPED


@pytest.mark.parametrize("name", ["bug-report.log", "smartctl-ata.json", "systemctl.txt"])
def test_skipping_changes_no_finding_and_no_column(name):
    def analysed(settings):
        with open_case([[SAMPLES / name]], settings) as database:
            skipped = sum(map(Skipper(database).is_empty, rules.rules()))
            columns = database.query(
                "SELECT table_name, column_name, data_type FROM duckdb_columns() ORDER BY ALL"
            )
            return skipped, columns, findings_document(CaseReader(database.connection, 1))

    quick = analysed(Settings())
    assert quick[0] > 100
    assert analysed(Settings(runs_every_query=True)) == quick


def test_a_query_that_changed_since_the_outline_is_not_skipped(monkeypatch):
    rule, view = rules.rules()[0], rules.queries("views")[0]
    assert {rule.key, view.key} <= skipping.outline().keys()
    edited = [replace(q, sql=f"{q.sql} ") if q is rule else q for q in rules.all_queries()]
    monkeypatch.setattr(rules, "all_queries", lambda: edited)
    monkeypatch.setattr(skipping, "views_digest", lambda: "another")
    known = skipping.outline.__wrapped__()
    assert rule.key not in known
    assert view.key not in known
    assert rules.rules()[1].key in known


def test_a_saved_database_has_every_view(tmp_path):
    with open_case([[SAMPLES / "smartctl-ata.json"]], Settings()) as database:
        database.save(tmp_path / "case.duckdb")
    with duckdb.connect(tmp_path / "case.duckdb", read_only=True) as saved:
        tables = {name for (name,) in saved.execute("SHOW TABLES").fetchall()}
    assert {view.id for view in rules.queries("views")} <= tables


def test_every_table_that_a_query_reads_is_known_before_it_runs():
    """Views are ordered by `reads`, which would miss a table that is named after a comma."""
    made = [*rules.queries("views"), *rules.queries("ledger")]
    views = {query.id for query in made} | set(ADDITIONS.values())
    for query in (*made, *rules.rules(), *(q for f in ADDITIONS for q in rules.queries(f))):
        named = set(re.findall(r'"table_name": "(\w+)"', json.dumps(syntax_tree(query.sql))))
        assert named, query.id
        assert named & views <= query.reads, query.id


def test_views_are_made_without_the_outline_too(monkeypatch):
    outlined = findings_of(SAMPLES / "bug-report.log")["findings"]
    monkeypatch.setattr(skipping, "outline", dict)
    assert findings_of(SAMPLES / "bug-report.log")["findings"] == outlined != []


def test_a_threshold_that_breaks_a_view_does_so_where_it_would_be_skipped(tmp_path):
    (tmp_path / "site").write_text('thresholds."views/pcie_error".record_lines = 8.5')
    settings = Settings(site=tmp_path / "site")
    with (
        pytest.raises(InquestError, match="views/pcie_error: it fails"),
        open_case([[SAMPLES / "systemctl.txt"]], settings),
    ):
        pass
