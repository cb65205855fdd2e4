"""Background inserts, the memory limit, and stopping a query."""

import contextlib
import signal
import subprocess
import sys

import duckdb
import pytest

from gpu_inquest.analyze.store.connection import Connection
from gpu_inquest.analyze.store.database import Database
from gpu_inquest.analyze.tables.metrics import MetricSample
from gpu_inquest.reports.case_reader import CaseReader

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture
def connection(tmp_path):
    opened = Connection(str(tmp_path))
    with opened.duckdb:
        yield opened


def test_a_stream_that_outgrows_the_memory_limit_starts_again(connection):
    connection.rows("CREATE TABLE t AS FROM range(400000) AS numbers(n)")
    connection.memory_limit = "20MB"
    sql = "SELECT repeat('x', if(n BETWEEN 300000 AND 303000, 30000, 1)) FROM t"

    def count():
        return sum(map(len, connection.duckdb.sql(sql).to_arrow_reader(30_000)))

    assert connection.within_limit(count) == 400_000


def test_a_query_that_cannot_fit_the_memory_limit_still_runs(connection):
    connection.memory_limit = "10MB"
    greedy = "SELECT len(list(range)) AS n FROM range(5000000)"
    assert connection.rows(greedy) == [{"n": 5_000_000}]
    connection.rows("SELECT 1")
    with pytest.raises(duckdb.OutOfMemoryException):  # The limit is back.
        connection.duckdb.execute(greedy)
    assert CaseReader(connection.duckdb).rows(greedy) == [{"n": 5_000_000}]


def test_after_a_flush_a_connection_got_earlier_is_free_and_sees_the_rows():
    with contextlib.closing(Database()) as database:
        connection = database.connection
        database.add((1, 1), [MetricSample(line, 0, None, 1.0) for line in range(100_000)])
        database.flush_while_reading()
        database.flush()
        assert connection.execute("SELECT count(*) FROM metric_sample").fetchall() == [(100_000,)]


def test_a_failed_background_insert_is_not_lost():
    with contextlib.closing(Database()) as database:
        database.query("DROP TABLE metric_sample")
        database.add((1, 1), [MetricSample(1, 0, None, 1.0)])
        database.flush_while_reading()
        with pytest.raises(duckdb.CatalogException, match="metric_sample"):
            database.query("SELECT 1")


def test_a_signal_stops_a_query_on_the_main_thread(tmp_path):
    program = f"""
import os, signal, threading
from gpu_inquest.analyze.base import interrupts
from gpu_inquest.analyze.store.connection import connect
with interrupts.ending_cleanly(), connect({str(tmp_path)!r}, threads=2) as connection:
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGTERM]).start()
    connection.execute({ENDLESS!r}).fetchall()
"""
    done = subprocess.run([sys.executable, "-c", program], timeout=60, check=False)
    assert done.returncode == -signal.SIGTERM
