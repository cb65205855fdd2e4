"""Capacity, allocation and completion. The expected figures were worked out from the records."""

import json

import pytest

from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.site.site_file import site_from
from tests.support import FALL, ROOT, run, write_files
from tests.support.ledger_records import (
    HELD,
    WINDOW,
    allocations,
    at,
    completions,
    example,
    figures,
    inventory,
    ledgers,
    notes,
    uuid,
)

pytestmark = pytest.mark.slow

TERMS = "reference_rate = 5\ncost_per_gpu_hour = 2.5"
SHARED = ROOT.parent / "shared" / "ledger"
LOCAL = "%Y-%m-%dT%H:%M:%S"


def sacct(*jobs):
    rows = [
        f"{number}|{state}|{nodes}|gres/gpu={gpus},node=1|{'|'.join(at(t, LOCAL) for t in times)}\n"
        for number, (state, nodes, gpus, *times) in enumerate(jobs, 101)
    ]
    return "JobID|State|NodeList|AllocTRES|Submit|Start|End\n" + "".join(rows)


def slurm_node(name, state="IDLE", reason=""):
    return (
        f"NodeName={name} Arch=x86_64 CoresPerSocket=8\n   Gres=gpu:4\n   State={state}\n{reason}\n"
    )


def kernel_log(*lines):
    routine = [(2 + n / 1000, f"usb 1-{n}: new high-speed USB device") for n in range(300)]
    lines = (lines[0], *routine, *lines[1:])  # A few lines alone would be an excerpt.
    return "".join(f"{at(hour, LOCAL)}+00:00 sim1 kernel: {text}\n" for hour, text in lines)


BOOT = "Linux version 6.8.0-simulated (builder@simulated) #1 SMP"
CARD = f"NVRM: GPU at PCI:0000:19:00: {uuid(1)}"
APPLICATION = "NVRM: Xid (PCI:0000:19:00): 13, pid=7, name=python, Graphics Exception"
JOBS = sacct(("COMPLETED", "sim1", 2, 8, 8, 12), ("COMPLETED", "sim1", 3, 10, 12, 14))
TWO_NODES = allocations(*HELD) + allocations(("far", 9, "gpu", 8, 13), node="sim2")
MIG = "MIG-51a1ed00-0000-5000-8000-00000000000"
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "train-0", "namespace": "sim", "creationTimestamp": at(14)},
    "spec": {
        "nodeName": "sim1",
        "containers": [{"resources": {"limits": {"nvidia.com/gpu": "2"}}}],
    },
    "status": {"phase": "Running", "startTime": at(15)},
}
INPUTS = {
    "example": example(),
    "twice": example() | {f"copy/{name}": text for name, text in example().items()},
    "no window": example(),
    "another day": example(),
    "no inventory": {"a": allocations(*HELD)},
    "no records": {"gpus": inventory()},
    "only output": {"gpus": inventory(), "c": example()["completions.csv"]},
    "fell": example() | {"log": kernel_log((1, BOOT), (13, CARD), (13, FALL), (16, BOOT))},
    "harmless": example() | {"log": kernel_log((1, BOOT), (13, CARD), (19, APPLICATION))},
    "slurm": {"gpus": inventory(), "sacct": JOBS},
    "slurm and csv": example() | {"sacct": JOBS},
    "drained": {
        "sacct": JOBS,
        "nodes": slurm_node("sim1", "IDLE+DRAIN", f"   Reason=new fans [root@{at(13, LOCAL)}]\n")
        + slurm_node("sim2", "DOWN", f"   Reason=Not responding [slurm@{at(17, LOCAL)}]\n"),
    },
    "two nodes": {"gpus": inventory(), "a": TWO_NODES, "c": example()["completions.csv"]},
    "two inventories": {"sim1/gpus": inventory(), "sim2/gpus": inventory(2, 8), "a": TWO_NODES},
    "another host": {"gpus": inventory(first=20), "a": allocations(*HELD)},
    "indexes": {
        "gpus": inventory(),
        "a": allocations(("a", "0", "gpu", 8, 12), ("b", 0, "gpu", 9, 13)),
    },
    "slices": {
        "gpus": inventory(1)
        + "".join(f"  MIG 1g.10gb Device {n}: (UUID: {MIG}{n})\n" for n in (0, 1)),
        "a": allocations(("a", f"{MIG}0", "mig", 8, 12), ("b", f"{MIG}1", "mig", 9, 13)),
    },
    "lost card": {
        "gpus": inventory(3),
        "a": allocations(*(("a", n, "gpu", 8, 9) for n in range(4))),
    },
    "no device": {"gpus": inventory(), "a": allocations(*[("a", "", "gpu", 8, 9)] * 3)},
    "pod": {"gpus": inventory(), "pods": json.dumps(POD)},
    "backwards": {"a": allocations(("a", 0, "gpu", 8, 9), ("b", 0, "gpu", 12, 10))},
    "queued": {
        "gpus": inventory(),
        "a": f"job,node,device,kind,start,end,queued\nj,n,0,gpu,{at(11)},{at(12)},{at(9)}\n",
    },
}
WINDOWS = {"no window": (None, None), "another day": ("2026-06-01", "2026-06-02")}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return ledgers(tmp_path_factory.mktemp("ledgers"), INPUTS, TERMS, WINDOWS)


@pytest.mark.parametrize(
    ("name", "columns", "values"),
    [
        ("example", "capacity allocated idle reserve", [40, 25, 15, 0]),
        ("example", "device_hours mig_partition_hours slot_hours", [16, 6, 12]),
        ("example", "accepted duplicates retried lost", [100, 1, 1, 3]),
        ("example", "accepted_per_allocated_gpu_hour accepted_per_available_gpu_hour", [4, 2.5]),
        ("example", "shortfall cost cost_per_accepted", [0.2, 100, 1]),
        ("example", "failed stranded no_demand", [None, None, None]),
        ("twice", "allocated slot_hours accepted lost", [25, 12, 100, 3]),
        ("no window", "since until accepted", [at(6), at(20), 102]),
        ("another day", "capacity accepted shortfall", [96, None, None]),
        ("no inventory", "capacity allocated idle", [None, 25, None]),
        ("only output", "allocated accepted_per_available_gpu_hour shortfall", [None, 2.5, None]),
        ("fell", "capacity allocated failed failed_allocated idle", [40, 25, 3, 1, 13]),
        ("harmless", "failed idle", [0, 15]),
        ("slurm", "capacity allocated stranded no_demand", [40, 14, 4, 22]),
        ("slurm and csv", "allocated allocation_basis", [25, "allocations CSV"]),
        ("drained", "nodes capacity allocated maintenance failed", [2, 80, 14, 17, 4]),
        ("two nodes", "capacity allocated cost_per_accepted", [None, 30, None]),
        ("two inventories", "capacity allocated", [60, 30]),
        ("another host", "capacity allocated", [None, 25]),
        ("indexes", "capacity allocated", [40, 5]),
        ("slices", "capacity allocated mig_partition_hours", [10, 5, 8]),
        ("lost card", "capacity allocated", [40, 4]),
        ("no device", "capacity allocated", [40, 3]),
        ("pod", "capacity allocated stranded", [40, 6, 2]),
        ("backwards", "allocated", [1]),
        ("queued", "allocated stranded no_demand", [1, 2, 37]),
    ],
)
def test_figures(name, columns, values, kept):
    assert figures(kept[name], columns) == values


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("no window", "own_span", "--since or --until"),
        ("another day", "output_outside", "2026-05-04 07:30"),
        ("two nodes", "pool_unknown", "GPUs on sim2"),
        ("lost card", "unlisted_device", uuid(3).lower()),
        ("pod", "snapshot", "still remembers"),
        ("lost card", "allocations_partial", "09:00 UTC"),
        ("backwards", "ends_before_start", "line 3"),
    ],
)
def test_what_limits_a_figure_is_said(name, kind, words, kept):
    assert words in notes(kept[name])[kind]
    assert kind not in notes(kept["example"])


def test_there_is_no_ledger_without_records(kept):
    assert kept["no records"] is None


def test_a_listing_that_spans_no_time_gives_no_ledger_unasked(tmp_path):
    inputs = {"pod": {"pods": json.dumps(POD)}}
    assert ledgers(tmp_path, inputs, windows={"pod": (None, None)}) == {"pod": None}


def test_the_sites_pool_reserve_and_maintenance(tmp_path):
    terms = f"""gpus = 6\nreserve_gpus = 1
    maintenance = [
        {{from = {at(8)}, until = {at(9)}, gpus = 1}},
        {{from = {at(17)}, until = 2026-05-04, host = "sim1"}},
        {{from = {at(9)}, until = {at(12)}, host = "other*"}},
    ]"""
    inputs = {
        "pool": {"gpus": inventory(), "a": TWO_NODES, "log": kernel_log((1, BOOT))},
        "crowded": {"a": allocations(*(("a", n, "gpu", 8, 9) for n in range(7)))},
    }
    found = ledgers(tmp_path, inputs, terms)
    assert figures(found["pool"], "capacity allocated maintenance idle reserve") == [
        60,
        30,
        3,
        27,
        10,
    ]
    assert found["crowded"]["capacity_gpu_hours"] is None
    assert "7 GPUs were held at once" in notes(found["crowded"])["pool_too_small"]


def series(name, labels, values, hours=(8, 13, 18)):
    stamps = [at(hour, lambda time: int(time.timestamp())) for hour in hours]
    return "".join(f"{name}{{{labels}}} {v} {s}\n" for v, s in zip(values, stamps, strict=True))


def histogram(buckets):
    name = "vllm:e2e_request_latency_seconds_bucket"
    lines = (series(name, f'model_name="sim",le="{le}"', counts) for le, counts in buckets.items())
    return {"gpus": inventory(), "a": allocations(*HELD), "metrics": "".join(lines)}


def test_requests_count_only_within_the_objective(tmp_path):
    inputs = {
        "exact": histogram({1: (5, 15, 25), 2: (10, 60, 110), "+Inf": (20, 80, 140)}),
        "between": histogram({1: (5, 15, 25), 5: (10, 60, 110), "+Inf": (20, 80, 140)}),
        "coarse": histogram({5: (10, 60, 110), "+Inf": (20, 80, 140)}),
        # After the restart, the small bucket is already past its old count.
        "restart": histogram({2: (0, 10, 30), "+Inf": (0, 100, 40)}),
        "listed": {
            "c": f"job,id,time,status,latency_s\nj,a,{at(8)},accepted,2\nj,b,{at(17)},accepted,2.1"
        },
    }
    found = ledgers(tmp_path, inputs, "latency_objective_s = 2")
    assert {name: figures(ledger, "accepted lost") for name, ledger in found.items()} == {
        "exact": [100, 20],
        "between": [20, 100],
        "coarse": [None, None],
        "restart": [40, 100],
        "listed": [1, 1],
    }
    assert "between_buckets" not in notes(found["exact"])
    assert "up to 100 may have met it" in notes(found["between"])["between_buckets"]


def test_a_named_counter(tmp_path):
    ours = series("frames_total", 'team="a"', (100, 160, 40))
    others = series("frames_total", 'team="b"', (0, 500, 900))
    failures = series("spoilt_total", 'team="a"', (1, "NaN", 4))
    inputs = {
        "whole": example() | {"completions.csv": ours + others + failures, "again": ours},
        "edges": {"m": series("frames_total", 'team="a"', (0, 100, 200), (3, 13, 23))},
        "brief": {"gpus": inventory(), "m": series("frames_total", 'team="a"', (0, 9), (9, 10))},
        "absent": {"m": others},
    }
    terms = 'counter = "frames_total"\nfailed_counter = "spoilt_total"\nlabels = {team = "a"}'
    found = ledgers(tmp_path, inputs, terms)
    assert figures(found["whole"], "accepted lost accepted_per_allocated_gpu_hour") == [100, 3, 4]
    assert found["edges"]["accepted"] == 100
    assert figures(found["brief"], "accepted accepted_per_available_gpu_hour") == [9, None]
    assert found["absent"]["accepted"] is None
    assert "frames_total" in notes(found["absent"])["no_samples"]


@pytest.mark.parametrize(
    ("window", "words"),
    [(("yesterday", None), "--since: 'yesterday' is not a time"), (WINDOW[::-1], "must be before")],
)
def test_a_bad_window_is_refused(window, words, tmp_path):
    inputs = [[write_files(tmp_path, gpus=inventory())]]
    with pytest.raises(InquestError, match=words), open_case(inputs, Settings(windows=[window])):
        pass


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("reference_rate = 0", "reference_rate: it must be greater than 0"),
        ("reserve_gpus = -1", "reserve_gpus: it must be greater than or equal to 0"),
        ('date_order = "dmy"', "day-first"),
        ('counter = "a"\nlatency_objective_s = 1', "has no latencies"),
        ("maintenance = {from = 2026-05-05, until = 2026-05-04}", "before until"),
    ],
)
def test_bad_terms_are_refused(terms, words):
    with pytest.raises(InquestError, match=words):
        site_from(f"[ledger]\n{terms}")


def test_every_output_has_the_ledger_and_keeps_names_as_text(tmp_path):
    files = example() | {"more.csv": completions(("x", 9, "<b>odd</b>"))}
    write_files(tmp_path, site=f"[ledger]\n{TERMS}")
    window = ("--since", WINDOW[0], "--until", WINDOW[1])
    options = ("--site", "site", "-o", "r.html", "--json", "r.json", *window)
    done = run("analyze", write_files(tmp_path / "in", **files), *options, cwd=tmp_path)
    assert "25 of 40 GPU-hours allocated; 100 accepted" in done.stdout
    assert json.loads((tmp_path / "r.json").read_text())["ledger"]["shortfall"] == 0.2
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Output is 20% below the reference" in page
    assert "&lt;b&gt;odd" in page


@pytest.mark.skipif(not SHARED.exists(), reason="the worked example is kept in ../shared")
def test_the_shared_worked_example():
    windows = [(f"2026-03-0{day}T08:00:00Z", f"2026-03-0{day}T18:00:00Z") for day in (2, 3)]
    settings = Settings(site=SHARED / "site.toml", windows=windows)
    with open_case([[SHARED / "impaired"], [SHARED / "recovered"]], settings) as database:
        rows = database.connection.execute(
            "SELECT capacity_gpu_hours, allocated_gpu_hours, accepted, "
            "accepted_per_allocated_gpu_hour, accepted_per_available_gpu_hour, shortfall, "
            "round(cost_per_accepted, 4) FROM ledger ORDER BY capture_id"
        ).fetchall()
    assert rows == [(80, 72, 5040, 70, 63, 0.3, 0.0635), (80, 72, 6840, 95, 85.5, 0.05, 0.0468)]
