"""Remove secrets from a case's tables, so that no output can hold one."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ... import rules as pack
from ...bundle.scrub.secrets import HINT, find_secrets, remove_secrets
from ...bundle.scrub.secrets.tables import HEADER_HINT
from ..base.secrets import may_hold_secret, worth_seeking
from ..store.database import Database, Record

MANY_LINES = 50_000
BATCH_ROWS = 100_000
LINE_TABLES = ("source_line", "log_line", "other_line")
TEXT_COLUMNS = """
SELECT table_name, estimated_size, list('"' || column_name || '"' ORDER BY column_index) AS columns
FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name)
WHERE data_type LIKE '%VARCHAR%' AND estimated_size > 0
GROUP BY ALL ORDER BY ALL
"""
# A secret may go on over the lines around it, and a private key or a table's column over many.
NEAR_A_HINT = """
SELECT rowid AS id, capture_id, source_id, line, text
FROM {table} SEMI JOIN (
    SELECT capture_id, source_id, unnest(range(line - reach, line + reach + 1)) AS line
    FROM (
        SELECT capture_id, source_id, line, CASE
            WHEN contains(text, 'PRIVATE KEY') THEN 120
            WHEN regexp_matches(text, $header) THEN 2000 ELSE 6 END AS reach
        FROM (SELECT *, {searched} AS searched FROM {table})
        WHERE regexp_matches(searched, $pattern))
) USING (capture_id, source_id, line)
ORDER BY capture_id, source_id, line, id
"""
WITH_NEXT_LINE = "concat(text, lead(text) OVER (PARTITION BY capture_id, source_id ORDER BY line))"


def remove_secrets_from_case(database: Database, known: Collection[str] = ()) -> None:
    """Remove each where it is marked, then wherever else it stands, as with those `known`."""
    database.flush()
    catalogs = pack.catalog_names()
    tables = [row for row in database.query(TEXT_COLUMNS) if row["table_name"] not in catalogs]
    found: set[str] = set()
    others = [table for table in tables if table["table_name"] not in LINE_TABLES]
    for table in tables:
        if table not in others:
            _rewrite_lines(database, table, found)
    for table in _matching(database, others, HINT):
        _rewrite_cells(database, table, HINT, found)
    if sought := sorted({*known, *worth_seeking(found)}):
        pattern = "|".join(re.escape(value[:40]) for value in sought)
        for table in _matching(database, tables, pattern):
            _rewrite_cells(database, table, pattern, set(), sought)


def rows_without_secrets(rows: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """A query's rows. A column may be a file's lines, so its cells are read together."""
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    texts = {
        at: "\n".join(map(str, column))
        for at, column in enumerate(columns)
        if any(isinstance(cell, str | list | dict) for cell in column)
    }
    found = {value for text in texts.values() for value in _secrets_in(text)}
    sought = worth_seeking(found)
    for at, text in texts.items():
        if may_hold_secret(text) or any(value in text for value in sought):
            if all(isinstance(cell, str) for cell in columns[at]):
                columns[at] = _lines_without_secrets(columns[at], sought)
            else:
                columns[at] = [_cleaned(cell, set(), sought) for cell in columns[at]]
    return zip(*columns, strict=True)


def _secrets_in(text: str) -> set[str]:
    return find_secrets(text) if may_hold_secret(text) else set()


def _matching(database: Database, tables: list[Record], pattern: str) -> list[Record]:
    """The tables in which some text matches. One query, as each costs more than its rows do."""
    cells = " UNION ALL ".join(
        f"SELECT {at} AS place, {_as_one_text(table)} AS text FROM {_own_rows(table)}"
        for at, table in enumerate(tables)
    )
    places: set[int] = set()

    def search() -> None:
        for batch in database.connection.sql(cells).to_arrow_reader(BATCH_ROWS):
            is_hit = pc.match_substring_regex(batch["text"], f"(?m){pattern}")
            places.update(batch["place"].filter(is_hit).unique().to_pylist())

    if cells:
        database.within_limit(search)
    return [tables[at] for at in sorted(places)]


def _as_one_text(table: Record) -> str:
    return f"concat_ws(chr(10), {', '.join(f'{name}::VARCHAR' for name in table['columns'])})"


def _own_rows(table: Record) -> str:
    """The pack's rules are public, but a site's may hold a command with its password."""
    name = table["table_name"]
    return f'"{name}" WHERE ' + ("starts_with(rule, 'site/')" if name == "rule" else "true")


def _rewrite_lines(database: Database, table: Record, found: set[str]) -> None:
    searched = WITH_NEXT_LINE if table["estimated_size"] < MANY_LINES else "text"
    sql = NEAR_A_HINT.format(table=table["table_name"], searched=searched)
    hints = {"pattern": HINT, "header": HEADER_HINT}
    rows = database.within_limit(lambda: database.connection.execute(sql, hints).fetchall())
    changes: dict[int, str] = {}
    for _, run in itertools.groupby(enumerate(rows), lambda r: (*r[1][1:3], r[1][3] - r[0])):
        ids, lines = zip(*((row[0], row[4] or "") for _, row in run), strict=True)
        new = _lines_without_secrets(lines)
        if tuple(new) != lines:
            found |= find_secrets("\n".join(lines))
            changes |= {at: b for at, a, b in zip(ids, lines, new, strict=True) if a != b}
    _update(database, table, "text", pa.string(), changes)


def _lines_without_secrets(lines: Sequence[str], sought: Sequence[str] = ()) -> list[str]:
    pieces = iter(remove_secrets("\n".join(lines), sought).split("\n"))
    return ["\n".join(itertools.islice(pieces, line.count("\n") + 1)) for line in lines]


def _rewrite_cells(
    database: Database, table: Record, pattern: str, found: set[str], sought: Sequence[str] = ()
) -> None:
    rows = database.arrow(
        f"SELECT rowid, {', '.join(table['columns'])} FROM {_own_rows(table)} "
        f"AND regexp_matches({_as_one_text(table)}, $pattern)",
        {"pattern": f"(?m){pattern}"},
    )
    ids = rows.column(0).to_pylist()
    for name in rows.column_names[1:]:
        changes = {}
        for at, cell in zip(ids, rows[name].to_pylist(), strict=True):
            if (new := _cleaned(cell, found, sought)) != cell:
                changes[at] = new
        _update(database, table, name, rows[name].type, changes)


def _cleaned(cell: Any, found: set[str], sought: Sequence[str]) -> Any:
    """The cell less its secrets, which are added to `found`. Arrow gives a map as pairs."""
    match cell:
        case str() if may_hold_secret(cell) or any(value in cell for value in sought):
            new = remove_secrets(cell, sought)
            found |= find_secrets(cell) if new != cell else set()
            return new
        case tuple((str(key), str(value))):  # A label, whose name may mark it as a secret.
            pair = _cleaned(f"{key}={value}", found, sought)
            return key, pair.partition("=")[2] if pair != f"{key}={value}" else value
        case list():
            return [_cleaned(item, found, sought) for item in cell]
        case dict():
            return dict(_cleaned(pair, found, sought) for pair in cell.items())
        case tuple((key, value)):
            return key, _cleaned(value, found, sought)
    return cell


def _update(
    database: Database, table: Record, column: str, kind: pa.DataType, changes: dict[int, Any]
) -> None:
    if changes:
        database.run_with(
            f'UPDATE "{table["table_name"]}" AS old SET "{column}" = new.cell '
            "FROM new WHERE old.rowid = new.id",
            "new",
            pa.table({"id": list(changes), "cell": pa.array(list(changes.values()), kind)}),
        )
