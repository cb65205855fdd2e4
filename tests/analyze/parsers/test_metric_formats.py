"""Every metric format gives the same series. All input here is simulated."""

import json

import pytest

from gpu_inquest.analyze.inputs.text import Chunk
from gpu_inquest.analyze.parsers import Batch
from gpu_inquest.analyze.parsers.metrics import prometheus_json
from gpu_inquest.analyze.tables.metrics import MetricSeries
from gpu_inquest.analyze.tables.sources import ParseIssue
from tests.support import open_each, write_each

START = 1767225600
NAME = "DCGM_FI_DEV_GPU_TEMP"
SAMPLES = [(START, 40.0), (START + 15, 41.5), (START + 30, 1200.0)]
SELECTOR = NAME + '{gpu="0",UUID="GPU-aa"}'
QUOTED = '"' + SELECTOR.replace('"', '""') + '"'


def answer(*runs, key="values", **options):
    labels = {"__name__": NAME, "gpu": "0", "UUID": "GPU-aa"}
    result = [{"metric": labels, key: run} for run in runs]
    return json.dumps({"status": "success", "data": {"result": result}}, **options) + "\n"


def pairs(samples):
    return [[stamp, str(value)] for stamp, value in samples]


SAME = {
    "text": "".join(f"{SELECTOR} {value} {stamp}000\n" for stamp, value in SAMPLES),
    "openmetrics": "".join(f'{SELECTOR} {v} {s}.0 # {{trace="a"}} 1\n' for s, v in SAMPLES)
    + "# EOF\n",
    "compact": answer(pairs(SAMPLES), separators=(",", ":")),
    "indented": answer(pairs(SAMPLES), indent=2),
    "pages": answer(pairs(SAMPLES[:2])) + answer(pairs(SAMPLES[2:])),
    "instants": "".join(answer(pair, key="value") for pair in pairs(SAMPLES)),
    "grafana": f'"Time",{QUOTED}\n' + "".join(f"{s}000,{v}\n" for s, v in SAMPLES),
    "grafana-formatted": f'"Time",{QUOTED}\n2026-01-01 00:00:00,40 °C\n'
    '2026-01-01 00:00:15,41.5 °C\n2026-01-01 00:00:30,"1,200 °C"\n',
    "grafana-newest-first": f"sep=;\nTime;{QUOTED}\n2026-01-01T01:00:30+01:00;1200\n"
    "2026-01-01T01:00:15+01:00;41,5\n2026-01-01T01:00:00+01:00;40\n",
    "grafana-rows": "Series;Time;Value\n" + "".join(f"{QUOTED};{s}000;{v}\n" for s, v in SAMPLES),
}
FAILED = {
    "error": '{"status":"error","errorType":"bad_data","error":"too many points"}\n',
    "empty": '{"status":"success","data":{"resultType":"matrix","result":[]}}\n',
}
UNITS = """Time,DCGM_FI_DEV_FB_USED,DCGM_FI_DEV_SM_CLOCK,Latency
1767225600000,512 MiB,1.5 GHz,250 ms
1767225615000,2 GiB,900 MHz,2 mins
"""
INPUTS = SAME | FAILED | {"units": UNITS}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    with open_each(write_each(tmp_path_factory.mktemp("metrics"), INPUTS)) as cases:
        yield lambda name, sql: [
            tuple(row.values())
            for row in cases[name].rows(f"{sql} WHERE capture_id = $capture ORDER BY ALL")
        ]


@pytest.mark.parametrize("name", SAME)
def test_each_format_gives_the_same_series(name, rows):
    assert rows(name, "SELECT stamp, value FROM metric_sample") == SAMPLES
    series = "SELECT name, labels['gpu'], gpu, last_stamp, last_value FROM metric_series"
    assert rows(name, series) == [(NAME, "0", "GPU-aa", *SAMPLES[-1])]
    assert rows(name, "SELECT status FROM source") == [("read",)]


def test_stamps_with_no_zone_are_marked(rows):
    marked = [n for n in SAME if rows(n, "SELECT local_time FROM metric_series") == [(True,)]]
    assert marked == ["grafana-formatted"]


def test_formatted_cells_return_to_one_unit(rows):
    table = "metric_series JOIN metric_sample USING (capture_id, series_id)"
    assert rows("units", f"SELECT unit, value FROM {table}") == [
        ("MHz", 900),
        ("MHz", 1500),
        ("MiB", 512),
        ("MiB", 2048),
        ("s", 0.25),
        ("s", 120),
    ]


def test_a_series_in_json_is_cited_by_pointer(rows):
    assert rows("compact", "SELECT DISTINCT pointer FROM source_line") == [("/data/result/0",)]


@pytest.mark.parametrize(
    ("name", "reason"), [("error", "too many points"), ("empty", "the query matched no series")]
)
def test_an_answer_with_no_series_is_a_failed_capture(name, reason, rows):
    expected = [("failed_capture", f"Prometheus: {reason}")]
    assert rows(name, "SELECT status, detail FROM source") == expected


def scan(*parts):
    items = list(prometheus_json.answers(Chunk(1, part.encode()) for part in parts))
    samples = [
        (row["stamp"], row["value"])
        for item in items
        if isinstance(item, Batch)
        for row in item.rows.to_pylist()
    ]
    return samples, [item for item in items if isinstance(item, MetricSeries | ParseIssue)]


@pytest.mark.parametrize("name", ["compact", "indented", "pages", "instants"])
@pytest.mark.slow
def test_json_may_be_cut_into_chunks_anywhere(name):
    text = SAME[name]
    for cut in range(1, len(text)):
        assert scan(text[:cut], text[cut:]) == scan(text), cut


def test_a_long_series_is_read_in_several_runs(monkeypatch):
    monkeypatch.setattr(prometheus_json, "BATCH_BYTES", 100)
    samples = [(START + second, second / 2) for second in range(200)]
    assert scan(answer(pairs(samples)))[0] == samples


def test_json_that_is_cut_short_keeps_its_whole_samples():
    text = SAME["compact"]
    samples, (issue, _) = scan(text[: text.index("1200") + 2])
    assert samples == SAMPLES[:2]
    assert issue.damaged


def test_native_histograms_are_not_taken_for_samples():
    text = '{"metric":{"a":"b"},"values":[[1,"2"]],"histograms":[[3,{"count":"4"}]]}'
    samples, (series,) = scan(text)
    assert samples == [(1, 2)]
    assert series.labels == {"a": "b"}
