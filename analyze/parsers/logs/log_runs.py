"""Thin a storm to the lines that collapse_bursts.sql needs in order to give the same bursts.

A run is a series of repeats of one message. Its first and last lines stay, and so does the line
before its first, which shows how the clocks moved. Wherever the SQL might end a burst, a run ends
too. Thinned rows can be thinned again with later ones.
"""

import pyarrow as pa
import pyarrow.compute as pc

ROWS = pa.schema(
    {
        "line": pa.int64(),
        "text": pa.string(),
        "is_edge": pa.bool_(),
        "key": pa.string(),  # Equal for repeats of a message. A line with none is never dropped.
        "pid": pa.string(),
        "uptime_s": pa.float64(),
        "wall_s": pa.float64(),  # Whole seconds, comparable only between rows with one key.
        "gap_s": pa.float64(),
        "is_timeless": pa.bool_(),  # Its run goes on over gaps and boots.
        "may_be_boot": pa.bool_(),
        "lines": pa.int64(),  # This line and the dropped repeats before it.
        "continues": pa.bool_(),  # Not the first line of its run.
        "goes_on": pa.bool_(),  # Not the last line of its run.
    }
)
# The limits of collapse_bursts.sql, less a margin for rounding to whole seconds.
UPTIME_FALL_S, CLOCK_JUMP_S, GAP_MARGIN_S = 1, 28, 1
# If splitting by pid would add more bursts than this, only the first NAMED_PIDS pids start one.
MOST_BURSTS_BY_PID, NAMED_PIDS = 1000, 200


def as_rows(columns: dict[str, pa.Array]) -> pa.Table:
    """Fill in the missing columns of ROWS, as for lines that are not thinned and may be boots."""
    count = len(columns["line"])
    defaults = {
        "is_edge": False,
        "is_timeless": False,
        "may_be_boot": True,
        "lines": 1,
        "continues": False,
        "goes_on": False,
    }
    return pa.table(
        {
            field.name: columns[field.name]
            if field.name in columns
            else pa.repeat(pa.scalar(defaults.get(field.name), field.type), count)
            for field in ROWS
        }
    )


def thin(table: pa.Table) -> pa.Table:
    """Drop the middle of each run. The rows are in line order, before and after."""
    if table["key"].null_count == len(table):
        return table
    rows = {name: table[name].combine_chunks() for name in table.column_names}
    groups, names_a_pid = _groups(rows["key"], rows["pid"])
    order = pc.sort_indices(groups).cast(pa.int64())  # The sort is stable.

    def step(values: pa.Array) -> pa.Array:
        return pc.pairwise_diff(values.take(order))

    seconds = pc.coalesce(rows["uptime_s"], rows["wall_s"])
    longest_s = pc.subtract(rows["gap_s"].take(order), GAP_MARGIN_S)
    jumps = _clocks_jump(rows)
    may_reboot = pc.or_(rows["may_be_boot"], jumps)
    is_newest_first = (pc.sum(pc.sign(pc.pairwise_diff(rows["uptime_s"]))).as_py() or 0) < 0
    is_timeless = pc.and_not(rows["is_timeless"], is_newest_first)
    breaks = _any(
        pc.greater(pc.abs(step(seconds)), longest_s),
        pc.not_equal(step(pc.cumulative_sum(may_reboot.cast(pa.int64()))), 0),
        names_a_pid.take(order),
    )
    # A timeless line may still be the only one to show that the clocks jumped.
    breaks = pc.if_else(is_timeless.take(order), may_reboot.take(order), breaks)
    is_alike = pc.equal(step(groups), 0).fill_null(False)
    continues = pc.and_(is_alike, pc.or_(rows["continues"].take(order), pc.invert(breaks)))
    goes_on = _next(continues, False)
    places = pc.inverse_permutation(order)
    is_middle = pc.and_(continues, goes_on)
    # The middle of a timeless run is passed over, as if no pattern knew those lines.
    is_passed = pc.and_not(pc.and_(is_middle.take(places), is_timeless), _next(jumps, False))
    is_first = pc.if_else(is_passed, None, pc.invert(continues.take(places)))
    shows_clocks = _next(pc.fill_null_backward(is_first), True)
    if is_newest_first:  # A run's oldest line is then its last, and the one before is below.
        is_last = pc.invert(goes_on.take(places))
        shows_clocks = pc.or_(shows_clocks, _next(is_last[::-1], True)[::-1])
    shows_clocks = pc.and_not(shows_clocks, is_passed).take(order)
    kept = pc.indices_nonzero(pc.or_(pc.invert(is_middle), shows_clocks))
    totals = pc.cumulative_sum(rows["lines"].take(order)).take(kept)
    origins, continues = order.take(kept), continues.take(kept)
    changed = {
        "lines": pc.coalesce(pc.pairwise_diff(totals), totals),
        "continues": continues,
        "goes_on": goes_on.take(kept),
        "pid": rows["pid"].take(pc.fill_null_forward(pc.if_else(continues, None, origins))),
    }
    unchanged = {name: rows[name].take(origins) for name in rows if name not in changed}
    return pa.table(changed | unchanged).select(table.column_names).sort_by("line")


def _groups(keys: pa.Array, pids: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each line's group of repeats, and whether the line must start a run to name its pid."""
    encoded = keys.dictionary_encode()
    numbers = encoded.indices
    pid_numbers = pids.fill_null("").dictionary_encode().indices.cast(pa.int64())
    by_pid = pc.add(pc.multiply(pid_numbers, len(keys)), numbers).dictionary_encode()
    if len(by_pid.dictionary) - len(encoded.dictionary) <= MOST_BURSTS_BY_PID:
        return by_pid.indices, pa.repeat(False, len(keys))
    # Pids are numbered in order of appearance.
    is_new = pc.greater(pc.pairwise_diff(pc.cumulative_max(pid_numbers)), 0)
    return numbers, pc.and_(is_new, pc.less(pid_numbers, NAMED_PIDS))


def _clocks_jump(rows: dict[str, pa.Array]) -> pa.Array:
    """Whether the clocks move, just before each line, as they would at a reboot."""
    uptime_step = pc.pairwise_diff(pc.fill_null_forward(rows["uptime_s"]))
    drift = pc.pairwise_diff(pc.fill_null_forward(pc.subtract(rows["wall_s"], rows["uptime_s"])))
    jumps = _any(pc.less(uptime_step, -UPTIME_FALL_S), pc.greater(pc.abs(drift), CLOCK_JUMP_S))
    return pc.and_not(jumps, rows["continues"])


def _any(first: pa.Array, *others: pa.Array) -> pa.Array:
    for other in others:
        first = pc.or_kleene(first, other)
    return first.fill_null(False)


def _next(values: pa.Array, last: bool) -> pa.Array:
    return pa.concat_arrays([values[1:], pa.array([last])])
