"""What a release wrote, read or named still works. The files here are never made again."""

import json
import lzma

import duckdb
import pytest

from gpu_inquest.analyze.api import findings
from gpu_inquest.analyze.compare.comparison import Choices, open_comparison
from gpu_inquest.analyze.tables.schema import TABLES
from gpu_inquest.reports.comparison.document import comparison_document
from scripts.released_names import BUNDLE, RELEASED, SITE, current_names, released_names
from tests.support import run

FAULT = {"rule": "memory/row_remap_failure", "component": "0000:61:00.0", "verdict": "replace"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "case.duckdb"
    path.write_bytes(lzma.decompress((RELEASED / "format-1/case.duckdb.xz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def document():
    return findings(BUNDLE, site=SITE)


def rows(saved, sql):
    with duckdb.connect(saved, read_only=True) as connection:
        return connection.execute(sql).fetchall()


def test_no_released_name_is_gone():
    released = released_names()
    assert ("command analyze", "--json") in released
    assert sorted(released - current_names()) == []


def test_the_bundle_is_read_whole(document, saved):
    read_then = {path for (path,) in rows(saved, "SELECT path FROM source WHERE status = 'read'")}
    read_now = {source["path"] for source in document["sources"] if source["status"] == "read"}
    assert read_then
    assert read_then <= read_now
    assert document["host"]["name"] == "sim-demo"
    assert FAULT.items() <= document["findings"][0].items()


def test_the_site_file_takes_effect(document):
    site, ledger = document["site"], document["ledger"]
    assert [row["profile"] for row in site["profiles"] if row["applied"]] == ["kubernetes-node"]
    assert [(row["kind"], row["count"]) for row in site["inventory"]] == [("gpu", 8)]
    assert [(row["name"], row["value"]) for row in site["thresholds"]] == [("within_days", "7")]
    assert [row["rule"] for row in document["findings"] if row["expected"]] == ["xid/application"]
    assert (ledger["cost_per_gpu_hour"], ledger["maintenance_gpu_hours"]) == (4, 1)


def test_the_database_answers_a_query(saved):
    query = "SELECT rule, component, verdict FROM finding WHERE finding_id = 'f1'"
    done = run("analyze", "sql", saved, query, "--format", "json")
    assert json.loads(done.stdout) == [FAULT], done.stderr


def test_the_database_is_compared_whole(saved):
    keyed = "SELECT table_name FROM duckdb_columns() WHERE column_name = 'capture_id'"
    declared = {table.name for table in TABLES.values()}
    tables = sorted(declared & {name for (name,) in rows(saved, keyed)})
    counts = " UNION ALL ".join(
        f"SELECT '{table}' AS name, count(*) AS n FROM \"{table}\" WHERE {{0}}" for table in tables
    )
    with open_comparison([saved, BUNDLE], Choices()) as database:
        first = "capture_id = (SELECT capture_id FROM compared_input WHERE step = 1)"
        copied = {row["name"]: row["n"] for row in database.query(counts.format(first))}
        compared = comparison_document(database.connection)
    assert copied["finding"] > 0
    assert copied == dict(rows(saved, counts.format("true")))
    fault = next(row for row in compared["findings"] if row["rule"] == FAULT["rule"])
    assert (fault["status"], fault["first_capture"]) == ("persisting", 1)
