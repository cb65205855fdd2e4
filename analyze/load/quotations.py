"""Keep citations true to the file where its text had to be changed for the parsers."""

import pyarrow as pa

from ..store.database import Database

RESTORE = """
UPDATE source_line SET text = written.text FROM written
WHERE (source_line.capture_id, source_line.source_id, source_line.line)
    = (written.capture_id, written.source_id, written.line)
"""
# A `line` counts newlines, so a place in a file that has none is given as a pointer.
SET_POINTERS = """
UPDATE source_line SET pointer = format('line {} (ended by {})', line, line_end) FROM recounted
WHERE (source_line.capture_id, source_line.source_id) = (recounted.capture_id, recounted.source_id)
    AND pointer IS NULL
"""


class Quotations:
    def __init__(self, input_id: int) -> None:
        self._input_id = input_id
        self._written: list[dict[str, object]] = []
        self._recounted: list[dict[str, object]] = []

    def add(self, source_ids: range, line_end: str | None, as_written: dict[int, str]) -> None:
        for source_id in source_ids:
            key = {"capture_id": self._input_id, "source_id": source_id}
            self._written += [key | {"line": n, "text": text} for n, text in as_written.items()]
            self._recounted += [key | {"line_end": line_end}] if line_end else []

    def restore(self, database: Database) -> None:
        """Put the lines as written back in source_line. Call it once the rows are flushed."""
        if self._written:
            database.run_with(RESTORE, "written", pa.Table.from_pylist(self._written))
        if self._recounted:
            database.run_with(SET_POINTERS, "recounted", pa.Table.from_pylist(self._recounted))
