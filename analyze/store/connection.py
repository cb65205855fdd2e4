"""One DuckDB database in memory, and the limit on its memory."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import duckdb

from ..base.interrupts import open_connections

# Holds working tables and macros, and is never saved.
SCRATCH = "scratch"
IN_MEMORY = ":memory:"
NO_LIMIT = "1TB"
# On small tables, DuckDB's other optimizers take longer than the work that they save.
NEEDED_OPTIMIZERS = {
    "cte_inlining",
    "deliminator",
    "empty_result_pullup",
    "expression_rewriter",
    "filter_pushdown",
    "join_order",
    "unused_columns",
}

Result = TypeVar("Result")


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


class Connection:
    def __init__(self, spill_folder: str) -> None:
        # On small tables, handing work to a thread costs more than doing it.
        self.duckdb = connect(spill_folder, threads=1, checkpoint_threshold=NO_LIMIT)
        self.duckdb.execute(
            "PRAGMA disable_checkpoint_on_shutdown"
        )  # Spilled files are thrown away.
        self.memory_limit: str | None = None  # What does not fit goes to the spill folder.
        self._applied_limit: str | None = None
        self._databases = ["memory"]
        self.attach(IN_MEMORY, SCRATCH)
        names = {row["name"] for row in self.rows("FROM duckdb_optimizers()")}
        self.duckdb.execute(f"SET disabled_optimizers = '{','.join(names - NEEDED_OPTIMIZERS)}'")

    def attach(self, path: str, name: str) -> None:
        """Attach a database, and let queries name its tables with no prefix."""
        options = "" if path == IN_MEMORY else ", RECOVERY_MODE no_wal_writes"
        self.duckdb.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb{options})")
        self._databases.append(name)
        self.duckdb.execute(f"SET search_path = '{'.main,'.join(self._databases)}.main'")

    def rows(
        self, sql: str, parameters: Mapping[str, object] | None = None
    ) -> list[dict[str, Any]]:
        """The last statement's rows."""

        def run(statement: "str | duckdb.Statement") -> list[dict[str, Any]]:
            result = self.duckdb.execute(statement, parameters)
            names = [column[0] for column in result.description or ()]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

        if not self.memory_limit:
            return run(sql)
        rows = []
        for statement in self.duckdb.extract_statements(sql):
            rows = self.within_limit(partial(run, statement))
        return rows

    def within_limit(self, work: Callable[[], Result]) -> Result:
        """Do work that is safe to repeat. If it hits the memory limit, do it again with none."""
        if not self.memory_limit:
            return work()
        try:
            self._apply_limit(self.memory_limit)
            return work()
        except (duckdb.OutOfMemoryException, OSError) as error:
            if "Out of Memory" not in str(error):  # A stream of Arrow batches raises OSError.
                raise
            self._apply_limit(NO_LIMIT)
            return work()

    def _apply_limit(self, limit: str) -> None:
        if limit != self._applied_limit:
            self.duckdb.execute(f"SET memory_limit = '{limit}'")
            self._applied_limit = limit


def literal(text: object) -> str:
    return "'{}'".format(str(text).replace("'", "''"))
