"""Run the pack's queries, several at once, except those that can find nothing."""

from collections.abc import Mapping
from concurrent.futures import Executor

import duckdb

from ... import rules as pack
from ..base.errors import InquestError
from ..site.policy import Policy
from ..store.database import Database, Record
from ..store.scheduling import in_order_of_need
from .skipping import Planner, outline, view_tables


class PackRunner:
    def __init__(
        self, database: Database, policy: Policy, workers: Executor, *, may_skip: bool
    ) -> None:
        self._database = database
        self._policy = policy
        self._workers = workers
        self._may_skip = may_skip
        self._planner = Planner(database)

    def find_hits(self) -> None:
        """Make the views, and fill `hit` with the rules' rows."""
        views = {view.id: view for view in pack.queries("views")}
        queries = views | {rule.id: rule for rule in pack.rules()}
        self._declare_views()

        def run(name: str) -> None:
            if name in views:
                added = self._run(queries[name], f"INSERT INTO {name} FROM ({{}})")
                self._planner.set_size(name, added[0]["Count"] if added else 0)
            else:
                insert = f"INSERT INTO hit BY NAME SELECT '{name}' AS rule, * FROM ({{}})"
                self._run(queries[name], insert)

        needs: dict[str, set[str]] = {}
        for name, query in queries.items():
            # An edited query may name a view in a way that `reads` misses, and would find it empty.
            is_known = query.key in outline()
            needs[name] = needs.keys() & (query.reads if is_known else views)
        in_order_of_need(self._workers, run, needs)

    def rows_of(self, folder: str) -> list[Record]:
        self._planner.refresh()
        return [row for rows in self._workers.map(self._run, pack.queries(folder)) for row in rows]

    def fill(self, tables: Mapping[str, str]) -> None:
        """Add each folder's rows to its table. A query may read those of earlier folders."""
        self._planner.refresh()
        queries: dict[str, tuple[pack.Query, str]] = {}
        needs = {}
        for folder, table in tables.items():
            earlier = dict(queries)
            for query in pack.queries(folder):
                needs[query.key] = [key for key in earlier if earlier[key][1] in query.reads]
                queries[query.key] = query, table

        def run(key: str) -> None:
            query, table = queries[key]
            if self._run(query, f"INSERT INTO {table} BY NAME {{}}"):
                self._planner.set_size(table, 1)

        in_order_of_need(self._workers, run, needs)

    def _declare_views(self) -> None:
        """Where the outline's columns may be wrong, ask DuckDB for them."""
        views = pack.queries("views")
        is_tuned = any(view.key in self._policy.site.thresholds for view in views)
        if is_tuned or not self._may_skip or not view_tables():
            for view in views:
                self._execute(view, f"CREATE OR REPLACE TABLE {view.id} AS FROM ({{}}) LIMIT 0")

    def _run(self, query: pack.Query, statement: str = "{}") -> list[Record]:
        is_skipped = self._may_skip and self._planner.is_empty(query)
        return [] if is_skipped else self._execute(query, statement)

    def _execute(self, query: pack.Query, statement: str) -> list[Record]:
        sql = self._policy.sql_of(query)
        try:
            return self._database.query(statement.format(f"{sql}\n"))
        except duckdb.Error as error:
            if query.key not in self._policy.site.thresholds:
                raise
            problem = str(error).partition("\n")[0]
            raise InquestError(f"thresholds.{query.key}: it fails with these: {problem}") from error
