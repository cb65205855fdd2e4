"""Skip the queries that cannot return a row. Checking is far cheaper than planning them.

`rules/outline.jsonl` says what each query needs. One that has changed since is simply run.
"""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from typing import Any

from ... import rules as pack
from ..base.linear_regex import linear
from ..store.database import Database
from ..tables.schema import TABLES

# What a query needs. It is True (nothing), the name of a table that must have rows, {"all": [...]},
# {"any": [...]}, or {"has": [table, test]}: a value in the table's filter column passes the test.
Condition = bool | str | dict[str, Any]

OUTLINE = pack.PACK / "outline.jsonl"
# Tables that are seldom empty, and the column that queries filter each by.
FILTER_COLUMNS = {
    "event": "kind",
    "log_burst": "kind",
    "component": "kind",
    "draft": "rule",
    "finding": "rule",
    "source": "kind",
    "file_line": "path",
    "gpu_fault": "family",
    "gpu_fault_group": "family",
    "gpu_metric_sample": "signal",
    "metric_series": "name",
    "host_setting": "tool",
}
MOST_VALUES = 500  # Testing more would cost more than the query.
TESTS: dict[str, Callable[[Any, str], object]] = {
    "all": lambda tests, value: all(_passes(test, value) for test in tests),
    "any": lambda tests, value: any(_passes(test, value) for test in tests),
    "in": lambda texts, value: value in texts,
    "starts": lambda start, value: value.startswith(start),
    "matches": lambda pattern, value: linear(pattern).search(value),
}


class Skipper:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._outline = outline()
        self.refresh()

    def refresh(self) -> None:
        """Call this, or `set_size`, after any table has been filled."""
        self._empty = self._database.empty_tables()
        self._values: dict[str, set[str]] = {}

    def set_size(self, table: str, rows: int) -> None:
        self._values.pop(table, None)
        if rows:
            self._empty.discard(table)
        else:
            self._empty.add(table)

    def is_empty(self, query: pack.Query) -> bool:
        return query.key in self._outline and not self.holds(self._outline[query.key]["needs"])

    def holds(self, condition: Condition) -> bool:
        if not isinstance(condition, dict):
            return condition not in self._empty
        if "has" not in condition:
            ((word, parts),) = condition.items()
            return (all if word == "all" else any)(map(self.holds, parts))
        table, test = condition["has"]
        values = self._distinct_values(table)
        return len(values) > MOST_VALUES or any(_passes(test, value) for value in values)

    def _distinct_values(self, table: str) -> set[str]:
        if table not in self._values:
            sql = f"SELECT DISTINCT {FILTER_COLUMNS[table]} AS value FROM {table}"
            rows = self._database.query(f"{sql} LIMIT {MOST_VALUES + 1}")
            self._values[table] = {row["value"] or "" for row in rows}
        return self._values[table]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def views_digest() -> str:
    """A digest of everything that decides the views' columns."""
    views = pack.queries("views")
    shapes = {table.name: table.create_sql for table in TABLES.values()}
    for name in pack.catalog_names():
        shapes[name] = repr([(field.name, str(field.type)) for field in pack.catalog(name).schema])
    read = sorted(shapes.keys() & {name for view in views for name in view.reads})
    return digest("".join([*(view.sql for view in views), *(shapes[name] for name in read)]))


@cache
def outline() -> dict[str, dict[str, Any]]:
    """The outline's line for each query that has not changed since the line was written."""
    head, *lines = map(json.loads, OUTLINE.read_bytes().splitlines())
    knows_views = head["views"] == views_digest()
    current = {q.key: digest(q.sql) for q in pack.all_queries() if knows_views or not q.is_view}
    return {line["query"]: line for line in lines if current.get(line["query"]) == line["sql"]}


def _passes(test: dict[str, Any], value: str) -> object:
    ((word, argument),) = test.items()
    return TESTS[word](argument, value)
