"""Declare a table once, and get its Arrow schema, its DuckDB table and its reference page."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args

import pyarrow as pa

Row = tuple[Any, ...]
RowType = TypeVar("RowType", bound=type[Row])

# Marks a column whose values can identify a person, a host or a workload.
IDENTIFYING = "identifying"
# A table's own `host` in Parquet, since many warehouses refuse a column named as the partition.
STATED_HOST = "stated_host"

TYPES: dict[object, tuple[pa.DataType, str]] = {
    str: (pa.string(), "VARCHAR"),
    int: (pa.int64(), "BIGINT"),
    float: (pa.float64(), "DOUBLE"),
    bool: (pa.bool_(), "BOOLEAN"),
    datetime: (pa.timestamp("us"), "TIMESTAMP"),
    list[str]: (pa.list_(pa.string()), "VARCHAR[]"),
    dict[str, int]: (pa.map_(pa.string(), pa.int64()), "MAP(VARCHAR, BIGINT)"),
    dict[str, str]: (pa.map_(pa.string(), pa.string()), "MAP(VARCHAR, VARCHAR)"),
}


@dataclass(frozen=True)
class Column:
    name: str
    arrow_type: pa.DataType
    sql_type: str
    description: str
    identifying: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    key_count: int  # The leading columns, which the loader fills and the row type lacks.
    temporary: bool

    @property
    def arrow_schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.arrow_type) for column in self.columns])

    @property
    def create_sql(self) -> str:
        columns = ", ".join(f'"{column.name}" {column.sql_type}' for column in self.columns)
        return f"CREATE TABLE {'scratch.' * self.temporary}{self.name} ({columns});"


CAPTURE_KEY = (Column("capture_id", *TYPES[int], "The capture that the row belongs to"),)
SOURCE_KEY = (*CAPTURE_KEY, Column("source_id", *TYPES[int], "The source that it was read from"))

TABLES: dict[type[Row], Table] = {}


def table(
    name: str, keys: tuple[Column, ...] = SOURCE_KEY, *, temporary: bool = False
) -> Callable[[RowType], RowType]:
    """Register a NamedTuple whose fields are `Annotated[type, "description"]`."""

    def register(row_type: RowType) -> RowType:
        columns = tuple(_column(*field) for field in row_type.__annotations__.items())
        description = " ".join((row_type.__doc__ or "").split())
        TABLES[row_type] = Table(name, description, keys + columns, len(keys), temporary)
        return row_type

    return register


def _column(name: str, annotation: object) -> Column:
    kind, description, *marks = get_args(annotation)
    if isinstance(kind, UnionType):
        (kind,) = (option for option in get_args(kind) if option is not NoneType)
    return Column(name, *TYPES[kind], description, IDENTIFYING in marks)
