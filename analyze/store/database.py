"""The case database: the thread that fills it, and where its rows go when there are many."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..inputs.threads import WORKERS
from ..tables.logs import LogContext, LogHit
from ..tables.metrics import MetricSample
from ..tables.schema import SOURCE_KEY, TABLES, Row
from .connection import Connections, literal
from .row_queue import RowQueue, Tables

SCHEMA_VERSION = 1
SCHEMA_VERSION_KEY = "gpu_inquest.schema_version"  # In a Parquet file's metadata.
MANY_ROWS = 50_000  # From here on, a query is worth planning well and sharing between cores.
# Past this many samples, they move to a compressed file and queries get a limit on their memory.
SPILL_SAMPLES = 500_000
LIMIT_HITS = 80_000  # So many classified log lines bring it too. It slows queries.
MEMORY_LIMIT, READING_MEMORY_LIMIT = "300MB", "150MB"  # Parsers need the difference.
# Naming the keys' compression spares a trial of every other.
SPILLED_COLUMNS = ", ".join(
    f"{column.name} {column.sql_type}{' USING COMPRESSION rle' * (column in SOURCE_KEY)}"
    for column in TABLES[MetricSample].columns
)
SPILL = f"""
CREATE TABLE spilled.metric_sample ({SPILLED_COLUMNS});
INSERT INTO spilled.metric_sample FROM memory.metric_sample;
DROP TABLE memory.metric_sample;
"""
COLLAPSE_BURSTS = Path(__file__).with_name("collapse_bursts.sql")
STAMP_MACROS = Path(__file__).with_name("stamps.sql")
PASSING = (LogHit, LogContext)  # These are collapsed on their way in, and never stored.

Record = dict[str, Any]
Chore = Callable[[duckdb.DuckDBPyConnection], object]


class Database:
    def __init__(self, set_up: Chore | None = None) -> None:
        """Another thread makes the tables, runs `set_up`, and inserts. Queries wait for it."""
        self._queue = RowQueue()
        self.add, self.add_batch = self._queue.add, self._queue.add_batch
        self._is_spilled = False
        create = "".join(table.create_sql for table in TABLES.values())

        def prepare() -> None:
            self._connections.current.execute(create)
            if set_up:
                set_up(self._connections.current)

        self._writer = ThreadPoolExecutor(1)
        self._spill = tempfile.TemporaryDirectory(prefix="gpu-inquest-")
        try:
            self._opened = self._writer.submit(Connections, self._spill.name)
            self._written = self._writer.submit(prepare)
        except KeyboardInterrupt:
            self._spill.cleanup()
            raise

    @property
    def _connections(self) -> Connections:
        return self._opened.result()

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        self._written.result()
        return self._connections.current

    def workers(self) -> AbstractContextManager[ThreadPoolExecutor]:
        """Threads that may query at the same time, or one where a query may use up the limit.

        That would fail the others' commits, which DuckDB cannot always undo. Samples are no such
        danger, since queries thin them as they pass.
        """
        self._written.result()
        other_rows = self._queue.taken - self._queue.batched[MetricSample]
        is_tight = self._has_memory_limit and other_rows > MANY_ROWS
        return self._connections.workers(1 if is_tight else WORKERS)

    @contextmanager
    def meanwhile(self, *chores: Chore) -> Iterator[None]:
        """Run these beside the block. Neither side may need what the other writes."""

        def run(connection: duckdb.DuckDBPyConnection) -> None:
            for chore in chores:
                chore(connection)

        self._written.result()
        # A CREATE that another query leaves no memory fails with its name taken, so they go first.
        if self._has_memory_limit:
            run(self.connection)
            yield
            return
        with self._connections.workers(1) as worker:
            # In a transaction, so that a block that does need it fails always, not by chance.
            done = worker.submit(lambda: run(self._connections.current.begin()))
            yield
            done.result()
            worker.submit(lambda: self._connections.current.commit()).result()

    @property
    def is_full(self) -> bool:
        return self._queue.is_full

    @property
    def _has_memory_limit(self) -> bool:
        return self._must_spill or self._queue.batched[LogHit] > LIMIT_HITS

    @property
    def _must_spill(self) -> bool:
        return self._queue.batched[MetricSample] > SPILL_SAMPLES

    def flush(self) -> set[type[Row]]:
        """Insert all that is queued, and return the row types that had any."""
        row_types = self._start_flush(MEMORY_LIMIT)
        self._written.result()
        if self._queue.taken > MANY_ROWS:  # Not while reading, when parsers have the other cores.
            self._connections.expect_many_rows()
        return row_types

    def flush_while_reading(self) -> None:
        """In the background, so a connection that was got earlier is busy until it ends."""
        self._start_flush(READING_MEMORY_LIMIT)

    def flush_if_first(self) -> None:
        """Before the first long read, give the other thread the rows so far. It does not wait."""
        if not self._queue.taken and not self._queue.batched:
            set_up, tables = self._written, self._queue.take()

            def insert() -> None:
                set_up.result()  # So that its failure is not lost.
                self._insert(tables)

            self._written = self._writer.submit(insert)

    def _start_flush(self, memory_limit: str) -> set[type[Row]]:
        tables = self._queue.take()
        self._written.result()
        if self._has_memory_limit:
            self._connections.limit_memory(memory_limit)
        if self._must_spill and not self._is_spilled:
            self._connections.attach(str(Path(self._spill.name, "samples.duckdb")), "spilled")
            self.query(SPILL)
            self._is_spilled = True
        self._written = self._writer.submit(self._insert, tables)
        return set(tables)

    def run_with(self, sql: str, name: str, content: pa.Table) -> None:
        """Run statements that read `content` as the table `name`."""
        self._written.result()
        self._run_with(sql, {name: content})

    def run_script(self, path: Path) -> None:
        self.query(path.read_text(encoding="utf-8"))

    def query(self, sql: str, parameters: Mapping[str, object] | None = None) -> list[Record]:
        self._written.result()
        return self._connections.rows(sql, parameters)

    def without_memory_limit(self) -> AbstractContextManager[None]:
        """For work on `connection` itself, which is not tried again if the limit stops it."""
        self._written.result()
        return self._connections.limit_lifted()

    def empty_tables(self) -> set[str]:
        """The estimate counts deleted rows too, so these are surely empty, and others may be."""
        sql = "SELECT table_name FROM duckdb_tables() WHERE estimated_size = 0"
        return {row["table_name"] for row in self.query(sql)}

    def save(self, path: Path) -> None:
        names = ["spilled", "memory"] if self._is_spilled else ["memory"]
        copies = "".join(f"COPY FROM DATABASE {name} TO saved;" for name in names)
        file = literal(path.absolute())
        # Most tables are tiny, and each takes a block.
        self.query(f"ATTACH {file} AS saved (TYPE duckdb, BLOCK_SIZE 16384); {copies}")
        self.query("CHECKPOINT saved; DETACH saved")  # Or rows would stay in a second file.

    def close(self) -> None:
        try:
            self._writer.shutdown()
            if any(Path(self._spill.name).glob("*")):
                self._connections.close()
            else:  # It only frees memory, which nothing need wait for.
                threading.Thread(target=self._connections.close).start()
        finally:
            self._spill.cleanup()

    def _insert(self, tables: Tables) -> None:
        passing = {TABLES[kind].name: tables[kind] for kind in PASSING if kind in tables}
        for row_type, rows in tables.items():
            if row_type not in PASSING:
                insert = f"INSERT INTO {TABLES[row_type].name} FROM incoming"
                self._run_with(insert, {"incoming": rows})
        if passing:
            self._run_with(COLLAPSE_BURSTS.read_text(encoding="utf-8"), passing)

    def _run_with(self, sql: str, tables: Mapping[str, pa.Table]) -> None:
        for name, content in tables.items():
            self._connections.current.register(name, content)
        self._connections.rows(sql)
        for name in tables:
            self._connections.current.unregister(name)


def by_capture(rows: Iterable[Record]) -> defaultdict[int, list[Record]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["capture_id"]].append(row)
    return grouped
