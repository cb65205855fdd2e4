"""The ledgers, for the JSON, the report and the terminal."""

from collections.abc import Iterator

from ..case_reader import CaseReader, Record, iso

MOST_LISTED = 100
MOST_PROBLEMS = 3
# In an input of several hosts, a pool's CSVs belong to none, and form a capture with no host name.
LEDGER = """
SELECT ledger.*
FROM ledger JOIN capture_origin USING (capture_id)
WHERE capture_id = $capture OR host IS NULL
    AND input_id = (SELECT input_id FROM capture_origin WHERE capture_id = $capture)
    AND capture_id IN (SELECT capture_id FROM source WHERE kind IN ('allocations', 'completions'))
ORDER BY accepted IS NULL, allocated_gpu_hours IS NULL, capture_id <> $capture, capture_id
LIMIT 1
"""
LISTS = {
    "holders": "ledger_holder WHERE capture_id = {} "
    "ORDER BY device_hours DESC, mig_partition_hours DESC, slot_hours DESC, holder",
    "lost_by_status": "ledger_loss WHERE capture_id = {} ORDER BY attempts DESC, status",
    "notes": "ledger_note WHERE capture_id = {} ORDER BY NOT is_problem, kind, text",
}


def ledger_document(case: CaseReader) -> Record | None:
    """The JSON's `ledger`, or None if there are no workload records. Unknown is None."""
    found = case.rows(LEDGER)
    if not found:
        return None
    capture_id = found[0].pop("capture_id")
    lists = {
        name: case.rows(
            f"SELECT * EXCLUDE (capture_id) FROM {sql.format(capture_id)} LIMIT {MOST_LISTED}"
        )
        for name, sql in LISTS.items()
    }
    return found[0] | {end: iso(found[0][end]) for end in ("since", "until")} | lists


def ledger_lines(case: CaseReader) -> Iterator[tuple[str, str]]:
    """Labelled lines for the terminal, if a window or the ledger's terms were given."""
    ledger = case.cached(ledger_document)
    if ledger is None:
        for note in case.rows("SELECT text FROM ledger_note WHERE capture_id = $capture"):
            yield "Ledger", note["text"]
    elif ledger["asked"]:
        if figures := "; ".join(_figures(ledger)):
            span = "" if ledger["window_stated"] else f" ({ledger['since']} to {ledger['until']})"
            yield "Ledger", figures + span
        problems = [note["text"] for note in ledger["notes"] if note["is_problem"]]
        yield from (("Ledger", problem) for problem in problems[:MOST_PROBLEMS])


def _figures(ledger: Record) -> Iterator[str]:
    held, capacity = ledger["allocated_gpu_hours"], ledger["capacity_gpu_hours"]
    if held is not None:
        whole = "" if capacity is None else f" of {_amount(capacity)}"
        yield f"{_amount(held)}{whole} GPU-hours allocated"
    if ledger["failed_gpu_hours"]:
        yield f"{_amount(ledger['failed_gpu_hours'])} GPU-hours failed"
    if ledger["accepted"] is not None:
        yield f"{ledger['accepted']:,} accepted"
    if (rate := ledger["accepted_per_allocated_gpu_hour"]) is not None:
        yield f"{_amount(rate)} per allocated GPU-hour"
    if (shortfall := ledger["shortfall"]) is not None:
        side = "below" if shortfall > 0 else "above"
        yield f"{_amount(abs(shortfall) * 100)}% {side} the reference"


def _amount(value: float) -> str:
    return f"{value:.3g}" if value < 1 else f"{value:,.1f}".removesuffix(".0")
