"""The rule pack's tables in a case database: its catalogs, and its views while they are empty."""

from collections.abc import Iterable
from pathlib import Path

import duckdb

from ... import rules as pack
from ..store.database import STAMP_MACROS
from .skipping import view_tables

TIMELINE_CATALOGS = ("log_pattern", "month_name", "part_kind", "xid")


def prepare_for_timeline(connection: duckdb.DuckDBPyConnection) -> None:
    _load_catalogs(connection, TIMELINE_CATALOGS)
    for script in (Path(__file__).with_name("catalogs.sql"), STAMP_MACROS):
        connection.execute(script.read_text(encoding="utf-8"))


def prepare_for_rules(connection: duckdb.DuckDBPyConnection) -> None:
    _load_catalogs(connection, (n for n in pack.catalog_names() if n not in TIMELINE_CATALOGS))
    # The first listing of the tables is slow, and the planner will ask for one.
    connection.execute(f"{view_tables()} SELECT count(*) FROM duckdb_tables()").fetchall()


def _load_catalogs(connection: duckdb.DuckDBPyConnection, names: Iterable[str]) -> None:
    for name in names:
        connection.from_arrow(pack.catalog(name)).create(name)
