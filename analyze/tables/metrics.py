"""Time series, in the same columns whichever format they came in."""

from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line

SeriesId = Annotated[int, "Series number within the source"]


@table("metric_series")
class MetricSeries(NamedTuple):
    """One metric with one set of labels."""

    line: Annotated[int, "The line of its last sample"]
    series_id: SeriesId
    name: Annotated[str, "Metric name, or a Grafana legend; empty for a query that drops it"]
    labels: Annotated[dict[str, str], "Labels", IDENTIFYING]
    gpu: Annotated[str | None, "The GPU that it measures, as in `alias`"]
    last_value: Annotated[float, "The value of its last sample"]
    last_stamp: Annotated[float | None, "Its last sample's time, in epoch seconds"] = None
    unit: Annotated[str | None, "The unit of its values, where Grafana printed one"] = None
    local_time: Annotated[bool, "Its stamps had no zone, and were read as if in UTC"] = False
    lines: Annotated[
        dict[str, int] | None, "For a GPU, the first line of each extreme or state, by its value"
    ] = None


@table("metric_sample")
class MetricSample(NamedTuple):
    """One value of a series, as exported: it may be NaN or a marker for no value."""

    line: Line
    series_id: SeriesId
    stamp: Annotated[float | None, "Seconds since 1970; NULL means the time of capture"]
    value: Annotated[float, "Value"]


@table("site_progress", ())
class SiteProgress(NamedTuple):
    """The metric that the site file names as its measure of progress."""

    metric: Annotated[str, "Metric name, or a Grafana legend"]
    kind: Annotated[str, "counter, rate or duration"]
