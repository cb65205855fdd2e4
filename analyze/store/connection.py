"""One DuckDB database in memory, with a connection for each thread that queries it."""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb

from ..base.interrupts import open_connections

# Working tables and macros. Unlike TEMP, every connection sees it. It is never saved.
SCRATCH = "scratch"
IN_MEMORY = ":memory:"
NO_LIMIT = "1TB"
INTERRUPT_S = 0.05
LIFT_TRIES, LIFT_PAUSE_S = 1000, 0.01
# On small tables, the others take longer than the work that they save.
NEEDED_OPTIMIZERS = {
    "cte_inlining",
    "deliminator",
    "empty_result_pullup",
    "expression_rewriter",
    "filter_pushdown",
    "join_order",
    "unused_columns",
}


def connect(spill_folder: str, **settings: str | int) -> duckdb.DuckDBPyConnection:
    """An empty database in memory, which loads no extension and stops on Ctrl-C."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill_folder,
            **settings,
        }
    )
    open_connections.add(connection)
    connection.execute("SET enable_progress_bar = false")
    return connection


class Connections:
    def __init__(self, spill_folder: str) -> None:
        # On small tables, handing work to a thread costs more than doing it.
        self._main = connect(spill_folder, threads=1, checkpoint_threshold=NO_LIMIT)
        self._main.execute("PRAGMA disable_checkpoint_on_shutdown")  # Nothing reads it later.
        self._own = threading.local()
        self._databases = ["memory"]
        self._limit_lock = threading.Lock()
        self._wanted_limit = self._limit = NO_LIMIT
        self._exempt = 0
        self.attach(IN_MEMORY, SCRATCH)
        names = {name for (name,) in self._main.execute("FROM duckdb_optimizers()").fetchall()}
        self._main.execute(f"SET disabled_optimizers = '{','.join(names - NEEDED_OPTIMIZERS)}'")

    @property
    def current(self) -> duckdb.DuckDBPyConnection:
        return getattr(self._own, "connection", self._main)

    def attach(self, path: str, name: str) -> None:
        """From now on, its tables are found by their bare names."""
        options = "" if path == IN_MEMORY else ", RECOVERY_MODE no_wal_writes"
        self._main.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb{options})")
        self._databases.append(name)
        self._set_up(self._main)

    def expect_many_rows(self) -> None:
        self._main.execute("RESET threads; RESET disabled_optimizers")

    def limit_memory(self, size: str) -> None:
        """From now on, what does not fit goes to the spill folder."""
        self._wanted_limit = size

    def rows(
        self, sql: str, parameters: Mapping[str, object] | None = None
    ) -> list[dict[str, Any]]:
        """The last statement's. One that cannot work within the limit runs again without it."""
        connection = self.current

        def run(statement: "str | duckdb.Statement") -> list[dict[str, Any]]:
            result = connection.execute(statement, parameters)
            names = [column[0] for column in result.description or ()]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

        if self._wanted_limit == NO_LIMIT:
            return run(sql)
        rows = []
        for statement in connection.extract_statements(sql):
            try:
                self._restore_limit()
                rows = run(statement)
            except duckdb.OutOfMemoryException:
                with self.limit_lifted():
                    rows = run(statement)
        return rows

    @contextlib.contextmanager
    def workers(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """Threads with connections of their own. Leaving stops whatever they are running."""
        opened = [self._set_up(self._main.cursor()) for _ in range(count)]
        unused = list(opened)

        def take_one() -> None:
            self._own.connection = unused.pop()

        pool = ThreadPoolExecutor(count, initializer=take_one)
        try:
            yield pool
        except BaseException:
            # One that is between two statements would miss a single interrupt.
            closer = threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True})
            closer.start()
            while closer.is_alive():
                for connection in opened:
                    connection.interrupt()
                closer.join(INTERRUPT_S)
            raise
        finally:
            pool.shutdown()
            for connection in opened:
                connection.close()

    def close(self) -> None:
        self._main.close()

    def _set_up(self, connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
        path = ",".join(f"{name}.main" for name in self._databases)
        connection.execute(f"SET enable_progress_bar = false; SET search_path = '{path}'")
        return connection

    def _restore_limit(self) -> None:
        with self._limit_lock:
            if self._limit != self._wanted_limit and not self._exempt:
                self.current.execute(f"SET memory_limit = '{self._wanted_limit}'")
                self._limit = self._wanted_limit

    @contextlib.contextmanager
    def limit_lifted(self) -> Iterator[None]:
        with self._limit_lock:
            self._lift_limit()
            self._exempt += 1
        try:
            yield
        finally:
            with self._limit_lock:
                self._exempt -= 1

    def _lift_limit(self) -> None:
        """Even this takes memory, of which another thread's query may hold the last byte."""
        for tries_left in reversed(range(LIFT_TRIES)):
            try:
                self.current.execute(f"SET memory_limit = '{NO_LIMIT}'")
            except duckdb.OutOfMemoryException:
                if not tries_left:
                    raise
                time.sleep(LIFT_PAUSE_S)
            else:
                self._limit = NO_LIMIT
                return


def literal(text: object) -> str:
    return "'{}'".format(str(text).replace("'", "''"))
