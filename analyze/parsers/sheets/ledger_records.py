"""The allocations CSV and the completions CSV. See docs/ledgers.md."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.text import Chunk
from ...tables.ledger import AllocationRecord, CompletionRecord
from ...tables.schema import Row
from .. import Batch, stream_parser
from .sheets import Form, Sheet

JOB = "job(?:[ _]id)?"
WHEN = "(?:[ _](?:time|at))?"
ALLOCATIONS = Form(
    {
        "job": JOB,
        "node": "node|host",
        "device": "device",
        "kind": "kind",
        "start": f"start{WHEN}",
        "end": f"end{WHEN}",
        "queued": f"queued{WHEN}",
    },
    required=("job", "device", "start", "end"),
)
COMPLETIONS = Form(
    {"job": JOB, "id": "id", "time": "time(?:stamp)?", "status": "status", "latency": "latency_s"},
    required=("job", "id", "time", "status"),
)
KINDS = pa.array(["gpu", "mig", "slot"])


@stream_parser("allocations", ALLOCATIONS.signature)
def allocations(chunks: Iterable[Chunk]) -> Iterator[Batch | Row]:
    sheet = Sheet(ALLOCATIONS)
    for rows in sheet.batches(chunks):
        rows = sheet.with_times(rows, "start", required=True)
        rows = sheet.with_times(rows, "end", required=False)
        rows = sheet.with_times(rows, "queued", required=False)
        is_slice = pc.fill_null(pc.starts_with(rows["device"], "MIG-", ignore_case=True), False)
        kinds = pc.coalesce(_words(rows["kind"]), pc.if_else(is_slice, "mig", "gpu"))
        rows = _with(rows, "kind", kinds)
        rows = sheet.keep(rows, pc.is_in(kinds, KINDS), "kind", "gpu, mig or slot")
        yield Batch(AllocationRecord, rows, records=len(rows))
    yield from (*sheet.examples.values(), *sheet.issues())


@stream_parser("completions", COMPLETIONS.signature)
def completions(chunks: Iterable[Chunk]) -> Iterator[Batch | Row]:
    sheet = Sheet(COMPLETIONS)
    for rows in sheet.batches(chunks):
        rows = sheet.with_times(rows, "time", required=True)
        rows = sheet.keep(rows, rows["status"].is_valid(), "status", "accepted, or why it was lost")
        numeric = pc.match_substring_regex(rows["latency"], r"^\d{1,9}([.,]\d+)?([eE]-?\d\d?)?$")
        rows = sheet.keep(rows, pc.fill_null(numeric, True), "latency", "a number of seconds")
        latencies = pc.replace_substring(rows["latency"], ",", ".").cast(pa.float64())
        rows = _with(rows, "status", _words(rows["status"]))
        yield Batch(CompletionRecord, rows.append_column("latency_s", latencies), records=len(rows))
    yield from (*sheet.examples.values(), *sheet.issues())


def _words(texts: pa.ChunkedArray) -> pa.Array:
    """In lower case, and without what typing adds: wide letters and a full stop."""
    encoded = texts.combine_chunks().dictionary_encode()
    plain = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC")), ". ")
    return plain.take(encoded.indices)


def _with(rows: pa.Table, column: str, values: pa.Array) -> pa.Table:
    return rows.set_column(rows.column_names.index(column), column, values)
