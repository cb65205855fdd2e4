"""DuckDB's own guards for SQL that a user wrote. Attach its database READ_ONLY first."""

import duckdb


def lock_down(connection: duckdb.DuckDBPyConnection) -> None:
    """From now on the connection opens no file, URL or extension, and no setting can be changed."""
    connection.execute(
        "SET TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true"
    )


def is_one_select(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """A SELECT can still hold a DELETE in its WITH clause, which only read-only mode stops."""
    return [s.type for s in connection.extract_statements(sql)] == [duckdb.StatementType.SELECT]


def one_line(error: Exception) -> str:
    """DuckDB's message, without its copy of the query."""
    return " ".join(str(error).split("\nLINE ")[0].split())
