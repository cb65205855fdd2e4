"""Work that runs in other threads and processes gives the same results, and stops when told."""

import contextlib
import io
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow as pa
import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.cli import head_start
from gpu_inquest.analyze.store.connection import Connections
from gpu_inquest.analyze.store.database import Database
from gpu_inquest.analyze.store.scheduling import in_order_of_need
from gpu_inquest.analyze.tables.metrics import MetricSample
from gpu_inquest.analyze.tables.sources import SourceLine
from gpu_inquest.reports.case_reader import CaseReader

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture
def stores(monkeypatch):
    empty = [{} for _ in head_start.WORK]
    monkeypatch.setattr(head_start, "WORK", [(store, None) for store in empty])
    return empty


@pytest.fixture
def connections(tmp_path):
    with contextlib.closing(Connections(str(tmp_path))) as opened:
        yield opened


def test_the_second_process_sends_what_this_one_would_work_out(stores, monkeypatch):
    monkeypatch.setattr(head_start.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(head_start, "_run_only_when_idle", id)  # No core may be idle here.
    with head_start.head_start():
        deadline = time.monotonic() + 60
        while not all(stores) and time.monotonic() < deadline:
            time.sleep(0.05)
    rules.prepare()
    catalogs, queries, assets = stores
    read_here = {name: rules.catalog(name) for name in rules.catalog_names()}
    monkeypatch.setattr(rules, "PACKED_CATALOGS", catalogs)
    monkeypatch.setattr(rules, "PACK", None)
    assert {name: rules.catalog.__wrapped__(name) for name in catalogs} == read_here
    assert len(queries) > len(rules.rules())
    assert queries.items() <= rules.PREPARED.items()
    assert assets


def test_half_a_message_from_it_is_ignored(stores):
    whole = head_start.message({"a": 1}) + head_start.message({"b": 2})
    head_start.receive(io.BytesIO(whole[:-3]), head_start.WORK)
    assert stores == [{"a": 1}, {}, {}]
    head_start.receive(io.BytesIO(whole), head_start.WORK)
    assert stores == [{"a": 1}, {"b": 2}, {}]


def test_work_waits_for_what_it_needs():
    needs = {"base": [], "alone": [], "left": ["base"], "right": ["base"], "top": ["left", "right"]}
    done = []

    def run(name):
        assert set(needs[name]) <= set(done)
        time.sleep(0.01)
        done.append(name)

    with ThreadPoolExecutor(3) as workers:
        in_order_of_need(workers, run, needs)
    assert sorted(done) == sorted(needs)


def test_ctrl_c_stops_a_workers_query(connections):
    started, running = threading.Event(), []

    def run_for_ever():
        started.set()
        connections.rows(ENDLESS)

    def interrupted_run():
        with connections.workers(2) as workers:
            running.append(workers.submit(run_for_ever))
            started.wait()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted_run()
    assert isinstance(running[0].exception(), duckdb.InterruptException)


def test_a_query_that_cannot_fit_the_memory_limit_still_runs(connections):
    connections.limit_memory("10MB")
    greedy = "SELECT len(list(range)) AS n FROM range(5000000)"
    assert connections.rows(greedy) == [{"n": 5_000_000}]
    connections.rows("SELECT 1")
    with pytest.raises(duckdb.OutOfMemoryException):  # The limit is back.
        connections.current.execute(greedy)
    assert CaseReader(connections.current).rows(greedy) == [{"n": 5_000_000}]


def test_after_a_flush_a_connection_got_earlier_is_free_and_sees_the_rows():
    with contextlib.closing(Database()) as database:
        connection = database.connection
        database.add((1, 1), [MetricSample(line, 0, None, 1.0) for line in range(100_000)])
        database.flush()
        assert connection.execute("SELECT count(*) FROM metric_sample").fetchall() == [(100_000,)]


def test_a_signal_stops_a_query_on_the_main_thread(tmp_path):
    program = f"""
import os, signal, threading
from gpu_inquest.analyze import connections, interrupts
with interrupts.ending_cleanly(), connections.connect({str(tmp_path)!r}, threads=2) as connection:
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGTERM]).start()
    connection.execute({ENDLESS!r}).fetchall()
"""
    done = subprocess.run([sys.executable, "-c", program], timeout=60, check=False)
    assert done.returncode == -signal.SIGTERM


class Starved:
    """A connection whose first statements find that another thread has all the memory."""

    def __init__(self, connection, refusals):
        self.connection, self.refusals = connection, refusals

    def execute(self, sql):
        self.refusals -= 1
        if self.refusals >= 0:
            raise duckdb.OutOfMemoryException("failed to allocate")
        return self.connection.execute(sql)


def test_lifting_the_limit_waits_for_memory_but_not_for_ever(connections, monkeypatch):
    monkeypatch.setattr("gpu_inquest.analyze.store.connection.LIFT_TRIES", 4)
    limit = "SELECT current_setting('memory_limit')"
    connections.limit_memory("40MB")
    connections.rows("SELECT 1")
    starved = Starved(connections.current, refusals=7)
    monkeypatch.setattr(Connections, "current", starved)
    with pytest.raises(duckdb.OutOfMemoryException), connections.limit_lifted():
        pass
    assert starved.connection.execute(limit).fetchone()[0].endswith("MiB")
    with connections.limit_lifted():
        assert starved.connection.execute(limit).fetchone()[0].endswith("GiB")


def test_a_failure_stops_the_work_that_waits_for_it():
    started = []

    def run(name):
        started.append(name)
        raise KeyError(name)

    with ThreadPoolExecutor(2) as workers, pytest.raises(KeyError, match="base"):
        in_order_of_need(workers, run, {"base": [], "top": ["base"]})
    assert started == ["base"]


def test_what_is_made_meanwhile_appears_only_after_the_block():
    made = threading.Event()

    def make(connection):
        connection.execute("CREATE TABLE aside AS SELECT 1 AS n")
        made.set()

    with contextlib.closing(Database()) as database:
        with database.meanwhile(make):
            assert made.wait(60)
            with pytest.raises(duckdb.CatalogException):
                database.query("FROM aside")
        assert database.query("FROM aside") == [{"n": 1}]


def test_under_a_memory_limit_nothing_is_made_meanwhile(monkeypatch):
    monkeypatch.setattr("gpu_inquest.analyze.store.database.LIMIT_HITS", -1)
    threads = []
    with (
        contextlib.closing(Database()) as database,
        database.meanwhile(lambda _: threads.append(threading.current_thread())),
    ):
        assert threads == [threading.current_thread()]


def test_a_failure_meanwhile_is_not_lost():
    with (
        contextlib.closing(Database()) as database,
        pytest.raises(duckdb.CatalogException, match="missing"),
        database.meanwhile(lambda connection: connection.execute("FROM missing")),
    ):
        pass


@pytest.mark.parametrize(
    ("row", "count"), [(MetricSample(1, 0, None, 1.0), 2), (SourceLine(1, ""), 1)]
)
def test_under_a_memory_limit_many_rows_but_samples_get_one_worker(row, count, monkeypatch):
    for name, value in {"LIMIT_HITS": -1, "MANY_ROWS": 2, "WORKERS": 2}.items():
        monkeypatch.setattr(f"gpu_inquest.analyze.database.{name}", value)
    with contextlib.closing(Database()) as database:
        database.add_batch((1, 1), type(row), pa.Table.from_pylist([row._asdict()] * 3))
        database.flush()
        with database.workers() as workers:
            threads = workers.map(lambda _: time.sleep(0.2) or threading.get_ident(), range(2))
            assert len(set(threads)) == count
