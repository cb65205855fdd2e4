"""From each tool's samples to named signals. Every input here is simulated."""

from datetime import UTC, datetime

import pytest

from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from tests.support import write_input
from tests.support.batches import write_inputs

START = 1772420400
GPU = '{gpu="0",UUID="GPU-11111111-2222-3333-4444-555555555555"}'
SITE = r"""
[progress]
metric = "frames_total"
pattern = 'batch (?P<step>\d+): (?P<rate>[\d,.]+) frames/s'
"""


def scraped(series, step_s=10):
    return "# TYPE up gauge\n" + "".join(
        f"{name} {value} {(START + step_s * nth) * 1000}\n"
        for name, values in series.items()
        for nth, value in enumerate(values)
        if value is not None
    )


def bucket(bound):
    return f'vllm:time_to_first_token_seconds_bucket{{model_name="m",le="{bound}"}}'


def rounds(path, *texts):
    return "".join(
        f"==> sampled 2026-03-02T03:00:{10 * nth:02}Z <==\n==> {path} <==\n{text}\n"
        for nth, text in enumerate(texts)
    )


def frames(nth):
    when = datetime.fromtimestamp(START + 60 * nth, UTC)
    return f"{when:%F %T} batch {nth}: {'1,200' if nth < 20 else '600'} frames/s\n"


DISK_HEADING = "Device r/s w/s rkB/s wkB/s r_await w_await aqu-sz %util\n"
CASES = {
    "a reset": (scraped({"node_vmstat_pswpin": [0, 2500, 5000, 2500]}), "swap_mb_s", [1.024] * 3),
    "a gap": (
        scraped({"tgi_request_count": [*range(0, 2000, 10), *[None] * 6, 9000, 9010]}),
        "requests_per_s",
        [1] * 200,
    ),
    "markers": (
        scraped({f"DCGM_FI_DEV_GPU_TEMP{GPU}": [60, "NaN", 2147483634, 0, "+Inf", 62]}),
        "temp_c",
        [60, 62],
    ),
    "a new name": (
        scraped({f"DCGM_FI_DEV_SM_CLOCK_HERTZ{GPU}": [1.7e9, 1.2e9]}),
        "sm_clock_mhz",
        [1700, 1200],
    ),
    "a histogram": (
        scraped({bucket(0.1): [5, 95], bucket(0.5): [5, 105], bucket("+Inf"): [5, 105]}),
        "first_token_p95_ms",
        [300],
    ),
    "Triton": (
        scraped(
            {
                'nv_inference_request_success{model="m"}': [0, 10, 10, 30],
                'nv_inference_queue_duration_us{model="m"}': [0, 50000, 50000, 250000],
            }
        ),
        "queue_ms",
        [5, 10],
    ),
    "a first failure": (
        scraped(
            {
                "tgi_request_count": [0, 100, 200, 300],
                'tgi_request_failure{err="overloaded"}': [None, None, 1, 11],
                'tgi_request_failure{err="dropped"}': [None, None, 1, 51],
            }
        ),
        "error_pct",
        [0, 0, 10],
    ),
    "kube-state-metrics": (
        scraped(
            {
                'kube_pod_status_phase{pod="a",phase="Pending"}': [1, 1],
                'kube_pod_status_phase{pod="b",phase="Pending"}': [1, 0],
                'kube_pod_status_phase{pod="b",phase="Running"}': [0, 1],
            }
        ),
        "pods_pending",
        [2, 1],
    ),
    "pages": (
        {
            "1.prom": scraped({"tgi_request_count": [0, 10]}),
            "2.prom": scraped({"tgi_request_count": [None, None, 30, 60]}),
        },
        "requests_per_s",
        [1, 2, 3],
    ),
    "/proc/stat": (
        rounds("/proc/stat", "cpu  100 0 0 100 0 0 0 0 0 0", "cpu  700 0 150 300 50 0 0 0 0 0"),
        "cpu_busy_pct",
        [75],
    ),
    "/proc/diskstats": (
        rounds(
            "/proc/diskstats",
            " 8 0 sda 10 0 80 10 0 0 0 0 0 5 10",
            " 8 0 sda 20 0 160 60 10 0 80 150 0 9 210",
        ),
        "disk_wait_ms",
        [10],
    ),
    "iostat": (
        "".join(
            f"03/02/2026 03:00:{nth}0 PM\n{DISK_HEADING}sda 9.0 0.0 90.0 0.0 {wait} 0.0 1.0 9.0\n\n"
            for nth, wait in enumerate([99.0, 4.0, 8.0])
        ),
        "disk_wait_ms",
        [4, 8],
    ),
    "sar past midnight": (
        "Linux 6.8.0 (sim) \t2026-03-02 \t_x86_64_\t(4 CPU)\n\n23:40:00 pswpin/s pswpout/s\n"
        "23:50:00 250.00 0.00\n00:00:00 500.00 0.00\nAverage: 375.00 0.00\n",
        "swap_mb_s",
        [1.024, 2.048],
    ),
    "a site's metric": (scraped({"frames_total": [0, 50, 70]}), "progress_per_s", [5, 2]),
    "a site's pattern": (
        "".join(map(frames, range(40))),
        "progress_per_s",
        [1200] * 20 + [600] * 20,
    ),
}
OTHERS = {
    "long": scraped({f"DCGM_FI_DEV_GPU_TEMP{GPU}": [60] * 4000 + [95] + [60] * 4000}),
    "alerts": scraped(
        {
            'ALERTS{alertname="Hot",alertstate="firing"}': [1, 1, 1, *[None] * 20, 1],
            'ALERTS{alertname="Slow",alertstate="pending"}': [1, 1],
            'ALERTS{alertname="Watchdog",alertstate="firing"}': [1, 1],
        },
        step_s=60,
    ),
    "undated": "".join(
        f" iteration {n}/ 99 | elapsed time per iteration (ms): {9000 if n < 30 else 18000} |\n"
        for n in range(1, 60)
    ),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    inputs = {name: case[0] for name, case in CASES.items()} | OTHERS
    settings = Settings(site=write_input(folder / "site.toml", SITE))
    with open_case(write_inputs(folder, inputs.values()), settings) as database:
        yield lambda name, table, order: database.query(
            f"FROM {table} WHERE capture_id = {list(inputs).index(name) + 1} ORDER BY {order}"
        )


@pytest.mark.parametrize("name", CASES)
def test_values(name, rows):
    _, signal, expected = CASES[name]
    found = [row["value"] for row in rows(name, "signal_sample", "tick") if row["signal"] == signal]
    assert found == pytest.approx(expected)


def test_text_tools_are_dated(rows):
    assert rows("iostat", "signal_sample", "tick")[0]["at"] == datetime(2026, 3, 2, 15, 0, 10)
    assert rows("sar past midnight", "signal_sample", "tick")[-1]["at"] == datetime(2026, 3, 3)


def test_a_long_series_is_bounded_and_keeps_its_spike(rows):
    samples = rows("long", "signal_sample", "tick")
    assert 300 < len(samples) <= 721
    assert (min(row["low"] for row in samples), max(row["high"] for row in samples)) == (60, 95)


def test_alerts_that_fired_are_spans_on_the_timeline(rows):
    events = rows("alerts", "event", "first_at")
    spans = [(e["title"], (e["last_at"] - e["first_at"]).total_seconds()) for e in events]
    assert spans == [("Alert Hot fired", 120), ("Alert Hot fired", 0)]


def test_a_sites_pattern_shows_a_slowdown_and_cites_its_first_line(rows):
    (finding,) = rows("a site's pattern", "finding", "rank")
    assert finding["summary"].startswith("Progress fell 50%")
    assert [row["line"] for row in rows("a site's pattern", "finding_evidence", "line")] == [21]


def test_a_log_with_no_times_shows_a_slowdown_and_claims_no_date(rows):
    (finding,) = rows("undated", "finding", "rank")
    assert (finding["rule"], finding["first_at"]) == ("gray/unexplained_slowdown", None)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("pattern = '(?P<step>\\d+'", "progress.*not valid RE2"),
        ("pattern = '(?<=x)(?P<step>1)'", "progress.*not valid RE2"),
        ("pattern = 'step (\\d+)'", "must name its groups"),
        ("pattern = '(?P<speed>\\d+)'", "step, seconds, ms, rate"),
        ("kind = 'gauge'", "progress.kind"),
    ],
)
def test_a_wrong_progress_table_is_explained(key, message, tmp_path):
    settings = Settings(site=write_input(tmp_path / "site.toml", f"[progress]\n{key}\n"))
    with pytest.raises(InquestError, match=message), open_case([], settings):
        pass


@pytest.mark.slow
def test_a_case_that_spills_to_disk_gives_the_same_signals(tmp_path, monkeypatch):
    """The limit is too low for some statements, which must then run without it."""
    monkeypatch.setattr("gpu_inquest.analyze.store.database.SPILL_SAMPLES", 1000)
    monkeypatch.setattr("gpu_inquest.analyze.store.database.MEMORY_LIMIT", "40MB")
    monkeypatch.setattr("gpu_inquest.analyze.store.database.MANY_ROWS", 0)
    inputs = write_inputs(tmp_path, [OTHERS["long"]])
    with open_case(inputs, Settings()) as database:
        assert database.query("SELECT max(high) AS top FROM signal_sample") == [{"top": 95}]
        (limit,) = database.query("SELECT current_setting('memory_limit') AS size")
    assert limit["size"].endswith("MiB")
