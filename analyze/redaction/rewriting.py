"""Read and rewrite the text in every table of a case, the views' tables too."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ... import rules as pack
from ..store.database import Database
from . import columns
from .alarms import redacted_alarms
from .redactor import Redactor
from .shapes import one_of_each
from .vocabulary import is_ordinary

BATCH_ROWS = 30_000
TEXT_COLUMNS = """
SELECT
    table_name, database_name,
    list(column_name ORDER BY column_index) AS names
FROM duckdb_columns()
SEMI JOIN (FROM duckdb_tables() WHERE estimated_size > 0) USING (table_oid)
WHERE data_type LIKE '%VARCHAR%'
GROUP BY ALL ORDER BY ALL
"""
# The pack's rules are public. A site's own may name its hosts.
SET_SITE_RULES_APART = """
CREATE TABLE scratch.rule_of_site AS FROM rule WHERE starts_with(rule, 'site/');
DELETE FROM rule WHERE starts_with(rule, 'site/')
"""
PUT_SITE_RULES_BACK = "INSERT INTO rule FROM rule_of_site; DROP TABLE rule_of_site"


class TextColumns(NamedTuple):
    table: str
    home: str  # Its database.
    names: list[str]


def case_texts(database: Database) -> Iterator[str]:
    """Every text that could hold a name, in an order that is always the same."""
    for part in _text_columns(database):
        for batch in _batches(database, part):
            texts: set[str] = set()
            for column in batch.select(part.names).columns:
                if pa.types.is_string(column.type):
                    texts.update(one_of_each(column.unique().drop_null()).to_pylist())
                else:
                    texts.update(text for value in column.to_pylist() for text in _texts(value))
            yield from sorted(texts)


def rewrite_case(database: Database, redactor: Redactor) -> None:
    alarms = redacted_alarms(database, redactor)
    text = lru_cache(BATCH_ROWS)(lambda cell: alarms.get(cell) or redactor.text(cell))

    def rewriter(column: str) -> Callable[[str], str]:
        if column == "pointer":
            return lambda cell: redactor.text(cell, paths=False)
        if column in columns.PROSE_COLUMNS:
            return redactor.prose
        if column in columns.NAME_COLUMNS:
            return lambda cell: redactor.stand_ins.get(cell) or text(cell)
        return text

    database.query(SET_SITE_RULES_APART)
    for part in _text_columns(database):
        _rewrite_table(database, part, rewriter)
    database.query(PUT_SITE_RULES_BACK)


def _rewrite_table(
    database: Database, part: TextColumns, rewriter: Callable[[str], Callable[[str], str]]
) -> None:
    """The new text is held by the database, which can spill it. It keeps the rows' order."""
    changed: set[str] = set()
    for number, batch in enumerate(_batches(database, part)):
        new = {name: _rewritten(batch[name], rewriter(name)) for name in part.names}
        changed.update(name for name in new if not new[name].equals(batch[name]))
        if changed or number or batch.num_rows == BATCH_ROWS:
            keep = "INSERT INTO redacted" if number else "CREATE TABLE scratch.redacted AS"
            database.run_with(f"{keep} FROM batch", "batch", pa.table(new))
    if changed:
        replacements = ", ".join(f'redacted."{name}" AS "{name}"' for name in sorted(changed))
        database.query(
            f'CREATE OR REPLACE TABLE {part.home}."{part.table}" AS '
            f'SELECT original.* REPLACE ({replacements}) FROM "{part.table}" AS original '
            "POSITIONAL JOIN redacted"
        )
    database.query("DROP TABLE IF EXISTS scratch.redacted")


def _text_columns(database: Database) -> Iterator[TextColumns]:
    # Catalogs and rules are public, and the plan is made again after the rewrite.
    skipped = {*pack.catalog_names(), "rule", *(query.id for query in pack.queries("plan"))}
    for row in database.query(TEXT_COLUMNS):
        table = row["table_name"]
        names = [name for name in row["names"] if not columns.is_harmless(table, name)]
        if names and table not in skipped:
            yield TextColumns(table, row["database_name"], names)


def _batches(database: Database, part: TextColumns) -> Iterator[pa.Table]:
    names = ", ".join(f'"{name}"' for name in part.names)
    last = -1
    while True:
        sql = f'SELECT rowid, {names} FROM "{part.table}" WHERE rowid > {last} LIMIT {BATCH_ROWS}'
        batch = database.arrow(sql)
        if batch.num_rows:
            yield batch
        if batch.num_rows < BATCH_ROWS:
            return
        last = batch["rowid"][-1].as_py()


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _rewritten(column: pa.ChunkedArray, rewrite: Callable[[str], str]) -> pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        values = [_changed(value, rewrite) for value in column.to_pylist()]
        return pa.chunked_array([pa.array(values, column.type)])
    old = column.unique().drop_null().sort()
    new = pa.array(map(rewrite, old.to_pylist()), column.type)
    return pc.take(new, pc.index_in(column, old))


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    """The value with every text in it changed. Arrow gives a map as a list of pairs."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {field: _changed(item, change) for field, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        return list({_key(key, change): _changed(item, change) for key, item in value}.items())
    return [_changed(item, change) for item in value] if isinstance(value, list) else value


def _key(key: Any, change: Callable[[str], str]) -> Any:
    """The label `gpu` keeps its name on a host that is called gpu."""
    return key if isinstance(key, str) and is_ordinary(key) else _changed(key, change)
