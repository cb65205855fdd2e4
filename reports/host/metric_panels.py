"""The signals worth a chart, thinned in a way that keeps every spike."""

import math
from collections import defaultdict
from typing import NamedTuple

from ..case_reader import CaseReader, Record

MOST_PANELS = 6
MOST_SERIES = 8
FEWEST_POINTS = 5
SPANS = 150
# Charted even when steady, since they say what the GPU was doing.
CONTEXT_SIGNALS = ("utilization_pct", "temp_c", "power_w")

SERIES = f"""
WITH dated AS (
    SELECT
        *, count(*) OVER one AS samples,
        tick - min(tick) OVER one AS elapsed, max(tick) OVER one - min(tick) OVER one AS duration,
        floor({SPANS} * elapsed / (duration + 1e-3)) AS span
    FROM signal_sample
    WHERE capture_id = $capture AND "at" IS NOT NULL
    WINDOW one AS (PARTITION BY component, signal, series)
), extremes AS (
    SELECT
        component, signal, series, min(low) AS lowest, max(high) AS highest,
        [(arg_min("at", (low, tick)), min(low)), (arg_max("at", (high, -tick)), max(high))]
            AS points
    FROM dated
    WHERE samples >= {FEWEST_POINTS}
    GROUP BY component, signal, series, span
), whole AS (
    SELECT
        component, signal, series, min(lowest) AS lowest, max(highest) AS highest,
        list_sort(list_distinct(flatten(list(points)))) AS points
    FROM extremes
    GROUP BY ALL
), relied_on AS (
    SELECT signal_component AS part, signal AS named, series AS named_series,
        min(rank * 100 + position) AS place
    FROM finding_signal JOIN finding USING (capture_id, rule, component)
    WHERE capture_id = $capture
    GROUP BY ALL
)
SELECT
    whole.*, place, title, unit, role, count(*) OVER (PARTITION BY signal) AS siblings,
    coalesce((highest - lowest) / greatest(least_change, least_share * highest, 1e-9), 0) AS change,
    place IS NOT NULL OR component <> 'host'
        AND component IN (SELECT component FROM finding WHERE capture_id = $capture AND counted)
        AS has_finding
FROM whole
JOIN signal USING (signal)
LEFT JOIN relied_on
    ON part = component AND named = signal AND named_series IS NOT DISTINCT FROM series
QUALIFY row_number() OVER (
    PARTITION BY signal ORDER BY place, has_finding DESC, change DESC, component, series
) <= {MOST_SERIES}
ORDER BY signal, component, series
"""


class Panel(NamedTuple):
    title: str
    unit: str
    series: list[Record]  # Each has a `name`, and `points` of a time and a value.
    left_out: int


def metric_panels(case: CaseReader) -> list[Panel]:
    if not case.rows("FROM signal_sample LIMIT 1"):
        return []
    by_signal: defaultdict[str, list[Record]] = defaultdict(list)
    for row in case.rows(SERIES):
        part = case.parts.get(row["component"])
        label = part["label"] if part else row["component"]
        label = "" if row["series"] and row["component"] == "host" else label
        by_signal[row["signal"]].append(row | {"name": f"{label} {row['series'] or ''}".strip()})
    shown = [rows for name, rows in by_signal.items() if name in CONTEXT_SIGNALS or _moved(rows)]
    shown.sort(key=_panel_order)
    return [
        Panel(rows[0]["title"], rows[0]["unit"], rows, rows[0]["siblings"] - len(rows))
        for rows in shown[:MOST_PANELS]
    ]


def _moved(rows: list[Record]) -> bool:
    return any(row["place"] or (row["role"] and row["change"] >= 1) for row in rows)


def _panel_order(rows: list[Record]) -> tuple[object, ...]:
    """Signals that findings cite, then outcomes that moved, then those of a part with a finding."""
    suspects = [row for row in rows if row["has_finding"]]
    return (
        min(row["place"] or math.inf for row in rows),
        not (rows[0]["role"] == "outcome" and _moved(rows)),
        not _moved(suspects),
        rows[0]["signal"] != CONTEXT_SIGNALS[0],
        -max(row["change"] for row in rows),
    )
