"""The case database: how rows get in, and where they go when there are many."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..tables.kubernetes import KubernetesPod
from ..tables.lines import ON_REQUEST
from ..tables.logs import LogContext, LogHit
from ..tables.metrics import MetricSample
from ..tables.schema import SOURCE_KEY, TABLES, Row, Table
from .all_lines import Absence, stand_ins
from .connection import Connection, Result, literal
from .row_queue import RowQueue, Tables

SCHEMA_VERSION = 1
SCHEMA_VERSION_KEY = "gpu_inquest.schema_version"  # In a Parquet file's metadata.
MANY_ROWS = 50_000  # Past this, DuckDB gets all its optimizers and threads back.
# Past this many samples, they move to a compressed file and queries get a limit on their memory.
SPILL_SAMPLES = 500_000
SPILL_LINE_BYTES = 8 << 20  # The same for whole lines.
LIMIT_HITS = 80_000  # This many classified log lines bring the limit too, which slows queries.
LIMIT_PODS = 50_000  # So do this many pods.
MEMORY_LIMIT, READING_MEMORY_LIMIT = "260MB", "150MB"  # While reading, parsers need the rest.
# Name these columns' compression, or DuckDB would try every method on them.
SPILL_COMPRESSION = {column.name: "USING COMPRESSION rle" for column in SOURCE_KEY} | {
    "text": "USING COMPRESSION zstd"
}
COLLAPSE_BURSTS = Path(__file__).with_name("collapse_bursts.sql")
STAMP_MACROS = Path(__file__).with_name("stamps.sql")
UNSTORED = (LogHit, LogContext)  # These are collapsed into bursts on their way in.

Record = dict[str, Any]


class Database:
    """While a large input is read, a second thread inserts its rows. Queries wait for that."""

    def __init__(self) -> None:
        self._queue = RowQueue()
        self.add, self.add_batch = self._queue.add, self._queue.add_batch
        self.has_lines = True  # log_line and other_line exist, until they are withheld.
        self._spilled: list[Table] = []
        self._pods = 0
        self._writer = ThreadPoolExecutor(1)
        self._written: Future[None] | None = None
        self._spill = tempfile.TemporaryDirectory(prefix="gpu-inquest-")
        try:
            self._connection = Connection(self._spill.name)
            self.query("".join(table.create_sql for table in TABLES.values()))
        except KeyboardInterrupt:
            self._spill.cleanup()
            raise

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        self._wait_for_writer()
        return self._connection.duckdb

    @property
    def is_full(self) -> bool:
        return self._queue.is_full

    @property
    def line_bytes(self) -> int:
        """The size of the text in log_line and other_line."""
        return self._queue.line_bytes

    def flush(self) -> set[type[Row]]:
        """Insert all that is queued, and return the row types that had any."""
        tables = self._take_queued(MEMORY_LIMIT)
        self._insert(tables)
        if self._queue.taken > MANY_ROWS:  # Not while reading, when parsers have the other cores.
            self.connection.execute("RESET threads; RESET disabled_optimizers")
        return set(tables)

    def flush_while_reading(self) -> None:
        """Insert all that is queued in the background, so that parsing goes on."""
        self._written = self._writer.submit(self._insert, self._take_queued(READING_MEMORY_LIMIT))

    def _take_queued(self, memory_limit: str) -> Tables:
        """Take the queued rows. If there are many, limit memory and spill their tables first."""
        tables = self._queue.take()
        self._wait_for_writer()
        large = [TABLES[MetricSample]] if self._queue.batched[MetricSample] > SPILL_SAMPLES else []
        if self.has_lines and self._queue.line_bytes > SPILL_LINE_BYTES:
            large += ON_REQUEST
        self._pods += len(tables.get(KubernetesPod, ()))
        if large or self._queue.batched[LogHit] > LIMIT_HITS or self._pods > LIMIT_PODS:
            self._connection.memory_limit = memory_limit
        for table in large:
            if table not in self._spilled:
                self._spill_table(table)
        return tables

    def _spill_table(self, table: Table) -> None:
        if not self._spilled:
            self._connection.attach(str(Path(self._spill.name, "spilled.duckdb")), "spilled")
        self.query(f"{_compressed_copy(table, 'memory', 'spilled')} DROP TABLE memory.{table.name}")
        self._spilled.append(table)

    def withhold_lines(self, absence: Absence) -> None:
        """Drop the tables of every line, since empty ones would answer a search with nothing."""
        drops = "".join(f"DROP TABLE IF EXISTS {table.name};" for table in ON_REQUEST)
        self.query(f"{drops} {stand_ins(absence)}")
        self._spilled = [table for table in self._spilled if table not in ON_REQUEST]
        self.has_lines = False

    def _wait_for_writer(self) -> None:
        if self._written:
            self._written.result()

    def run_with(self, sql: str, name: str, content: pa.Table) -> None:
        """Run statements that read `content` as the table `name`."""
        self._wait_for_writer()
        self._run_with(sql, {name: content})

    def run_script(self, path: Path) -> None:
        self.query(path.read_text(encoding="utf-8"))

    def query(self, sql: str, parameters: Mapping[str, object] | None = None) -> list[Record]:
        self._wait_for_writer()
        return self._connection.rows(sql, parameters)

    def within_limit(self, work: Callable[[], Result]) -> Result:
        """For direct use of `connection`: as with `query`, the limit on memory fails no work."""
        self._wait_for_writer()
        return self._connection.within_limit(work)

    def arrow(self, sql: str, parameters: Mapping[str, object] | None = None) -> pa.Table:
        return self.within_limit(
            lambda: self.connection.sql(sql, params=parameters).to_arrow_table()
        )

    def empty_tables(self) -> set[str]:
        """The tables that never had a row. DuckDB's estimate still counts deleted ones."""
        sql = "SELECT table_name FROM duckdb_tables() WHERE estimated_size = 0"
        return {row["table_name"] for row in self.query(sql)}

    def save(self, path: Path) -> None:
        # COPY FROM DATABASE would forget the compression of the spilled tables.
        copies = "".join(_compressed_copy(table, "spilled", "saved") for table in self._spilled)
        copies += "COPY FROM DATABASE memory TO saved;"
        file = literal(path.absolute())
        # Small blocks keep the file small: most tables are tiny, and each takes a whole block.
        self.query(f"ATTACH {file} AS saved (TYPE duckdb, BLOCK_SIZE 16384); {copies}")
        self.query("CHECKPOINT saved; DETACH saved")  # Or rows would stay in its .wal file.

    def close(self) -> None:
        try:
            self._writer.shutdown()
            self._connection.duckdb.close()
        finally:
            self._spill.cleanup()

    def _insert(self, tables: Tables) -> None:
        unstored = {TABLES[kind].name: tables[kind] for kind in UNSTORED if kind in tables}
        for row_type, rows in tables.items():
            if row_type not in UNSTORED:
                insert = f"INSERT INTO {TABLES[row_type].name} FROM incoming"
                self._run_with(insert, {"incoming": rows})
        if unstored:
            self._run_with(COLLAPSE_BURSTS.read_text(encoding="utf-8"), unstored)

    def _run_with(self, sql: str, tables: Mapping[str, pa.Table]) -> None:
        for name, content in tables.items():
            self._connection.duckdb.register(name, content)
        self._connection.rows(sql)
        for name in tables:
            self._connection.duckdb.unregister(name)


def _compressed_copy(table: Table, origin: str, target: str) -> str:
    columns = ", ".join(
        f"{column.name} {column.sql_type} {SPILL_COMPRESSION.get(column.name, '')}"
        for column in table.columns
    )
    return (
        f"CREATE TABLE {target}.{table.name} ({columns});"
        f"INSERT INTO {target}.{table.name} FROM {origin}.{table.name};"
    )


def by_capture(rows: Iterable[Record]) -> defaultdict[int, list[Record]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["capture_id"]].append(row)
    return grouped
