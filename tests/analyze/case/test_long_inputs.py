"""Inputs too long to keep whole must give the findings and citations that short ones do."""

import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from fixtures.large_cluster import listing, pods
from fixtures.large_inputs import Truth, prometheus_text, query_range
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs import text
from gpu_inquest.analyze.inputs.streams import CUT_SHORT, Stream
from gpu_inquest.analyze.store import database
from tests.support import FALL, write_files

CITED = """
SELECT capture_id, rule, summary, first_at, last_at, list(text) AS texts
FROM finding
JOIN finding_evidence USING (capture_id, finding_id)
JOIN source_line USING (capture_id, source_id, line)
WHERE rule LIKE 'clocks/%' OR rule LIKE 'metrics/%'
GROUP BY ALL
ORDER BY ALL
"""
LABELS = '{gpu="0",UUID="GPU-aa",modelName="NVIDIA H100 80GB HBM3"}'


def history(scrapes, *, stamped=True):
    """Two minutes of heat, one of power brake, and an Xid that a milder one soon hides."""
    for n in range(scrapes):
        values = {
            "GPU_TEMP": 94 if 701 <= n < 709 else 55 + n * 7 % 11,
            "GPU_UTIL": 100,
            "CLOCKS_EVENT_REASONS": 128 if 1203 <= n < 1207 else 0,
            "XID_ERRORS": 0 if n < 1500 else 79 if n == 1500 else 45,
        }
        stamp = f" {1772409600 + 15 * n}000" if stamped else ""
        yield "".join(f"DCGM_FI_DEV_{name}{LABELS} {v}{stamp}\n" for name, v in values.items())


def test_a_long_history_keeps_every_change_and_cites_it(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "SPILL_SAMPLES", 1000)
    files = {
        "short": "".join(history(1900)),
        "long": "".join(history(30_000)),
        "unstamped": "".join(history(30_000, stamped=False)),
        "text": "".join(prometheus_text(10**6, Truth())),
        "json": "".join(query_range(4000, Truth(), indented=True)),
    }
    write_files(tmp_path, **files)
    with open_case([[tmp_path / name] for name in files]) as case:
        found = {name: {} for name in files}
        for row in case.query(CITED):
            found[list(files)[row.pop("capture_id") - 1]][row["rule"]] = row
        (kept,) = case.query(
            "SELECT count(*) AS n, sum(stands_for) AS total FROM gpu_state WHERE capture_id = 2"
        )
        case.save(tmp_path / "case.duckdb")
    assert kept["n"] < 1000
    assert kept["total"] == 30_000
    assert {"clocks/overheating", "clocks/power_brake", "metrics/last_xid"} <= set(found["short"])
    assert found["long"].keys() == found["short"].keys()
    for rule, short in found["short"].items():
        summary = short["summary"].replace("of 1900", "of 30000")
        assert found["long"][rule] | {"texts": []} == short | {"summary": summary, "texts": []}
    assert "in 8 of 30000 readings" in found["unstamped"]["clocks/overheating"]["summary"]
    assert any(" 128 " in line for line in found["long"]["clocks/power_brake"]["texts"])
    for name in files:
        lines = found[name]["clocks/overheating"]["texts"]
        assert any(" 94 " in f"{line} " for line in lines), name
        assert name == "json" or set(lines) <= set(files[name].splitlines())
    with duckdb.connect((tmp_path / "case.duckdb").rename(tmp_path / "moved.duckdb")) as saved:
        count = saved.execute("SELECT count(*) FROM metric_sample WHERE capture_id = 2").fetchall()
    assert count == [(120_000,)]


def test_a_job_log_past_the_document_limit_keeps_its_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    step = " iteration {:6}/   900 | elapsed time per iteration (ms): 1500.0 | lm loss: 2.5 |\n"
    failure = "RuntimeError: CUDA error: unspecified launch failure\n"
    write_files(tmp_path, job=failure + "".join(map(step.format, range(1, 501))))
    with open_case([[tmp_path / "job"]], Settings(limits=["document=10k"])) as case:
        steps = case.query("SELECT line, step FROM training_step ORDER BY line")
        assert case.query("FROM event WHERE kind LIKE 'job_%'")
    assert steps == [{"line": n + 1, "step": n} for n in range(1, 501)]


def test_a_long_job_log_keeps_steps_that_begin_late_and_ranks_after_a_dmesg(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    chatter = ["loading shards, please wait"] * 700
    step = " iteration {:6}/   900 | elapsed time per iteration (ms): 1500.0 | lm loss: 2.5 |"
    lines = ["RuntimeError: CUDA error: out of memory", *chatter, f"[ 12.000000] {FALL}", *chatter]
    for number in (1, 2):
        lines += [f"2026-03-02 03:0{number}:00 saved", *["-"] * 30, step.format(number), *chatter]
    lines.append("[rank5]: ValueError: bad batch")
    write_files(tmp_path, job="\n".join(lines))
    with open_case([[tmp_path / "job"]]) as case:
        steps = case.query(
            "SELECT line, text, minute(wall) AS minute "
            "FROM training_step JOIN source_line USING (source_id, line) ORDER BY line"
        )
        assert case.query("SELECT line FROM rank_line WHERE rank = 5") == [{"line": len(lines)}]
    assert steps == [
        {"line": lines.index(step.format(n)) + 1, "text": step.format(n), "minute": n}
        for n in (1, 2)
    ]


def test_what_a_long_text_holds_past_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    steps = [f" iteration {n:6}/   900 | lm loss: 2.5 |\n" for n in range(100, 700)]
    failure = "RuntimeError: CUDA error: out of memory\n"
    listed = "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee)\n"
    service = "Mar  2 03:00:00 sim-a runner[5]: starting\n"
    # Two such lines in a row would be a kernel's.
    loading, saving = "loading shard1: done in 3 s\n", "saving shard1: done in 4 s\n"
    files = {
        "apart": [failure, *steps[:300], loading, *steps[300:305], saving, *steps[305:]],
        "late": [listed, service, *["please wait\n"] * 1200, *steps],
        "dump": [*listing(pods(3)), failure, *steps],
    }
    write_files(tmp_path, **{name: "".join(lines) for name, lines in files.items()})
    with open_case(
        [[tmp_path / name] for name in files], Settings(limits=["document=22k"])
    ) as case:
        counts = case.query("SELECT count(*) AS steps FROM training_step GROUP BY capture_id")
        kinds = case.query("SELECT DISTINCT kind FROM source WHERE path = 'apart'")
    assert counts == [{"steps": 600}] * 3
    assert kinds == [{"kind": "job_log"}]


def test_many_snapshots_of_one_ring_buffer_are_one_boot(tmp_path):
    start = f"[    0.000000] Linux version 6.8.0 (simulated@example) #45\n[ 5000.123456] {FALL}\n"
    later = "[{}.500000] eth0: renamed from veth1\n"
    write_files(tmp_path, **{f"dmesg{n}": start + later.format(6000 + n) for n in range(60)})
    with open_case([[tmp_path]]) as case:
        assert case.query("SELECT boot FROM event WHERE code = 79") == [{"boot": 1}]


def test_look_alikes_of_hosts_logs_and_panels(tmp_path):
    title = "DCGM_FI_DEV_GPU_TEMP{gpu=0}"
    files = {
        "drbd": 'node_drbd_up{node="local"} 1\nnode_drbd_up{node="remote"} 1\n',
        "summary": "kernel:         5.15.0-185-generic\n",
        "other_csv": "time,pressure\n1772409600,4\n",
        "recased": f"TIME , {title}\n1772409600000 , 41\n",
        "reordered": f"{title},Time\n41,1772409600000\n",
        "rows": f"value; time; SERIES\n41;1772409600000;{title}\n",
    }
    write_files(tmp_path, **files)
    log = write_files(tmp_path / "log", kernel=f"kernel: {FALL}\n")
    with open_case([[tmp_path / name, log] for name in files]) as case:
        kinds = case.query("SELECT path, kind FROM source WHERE path NOT LIKE 'log/%'")
        samples = case.query("SELECT stamp, value FROM metric_sample WHERE capture_id > 1")
    unread = {"summary": None, "other_csv": None}
    assert sorted(map(tuple, map(dict.values, kinds))) == sorted(
        (dict.fromkeys(files, "metrics") | unread).items()
    )
    assert samples == [{"stamp": 1772409600, "value": 41}] * 3


def test_facts_reach_the_host_whose_part_they_name(tmp_path):
    line = "Mar  2 10:00:0{} sim-{} kernel: NVRM: Xid (PCI:0000:{}:00): 79, GPU has fallen off\n"
    log = "".join(line.format(n, *host) for n in range(3) for host in (("a", "19"), ("b", "3b")))
    facts = '[[reseat]]\npart = "0000:3b:00.0"\ndate = 2026-03-03\n'
    write_files(tmp_path, syslog=log, facts=facts)
    with open_case([[tmp_path / "syslog", tmp_path / "facts"]]) as case:
        assert len(case.query("FROM capture")) == 2
        assert case.query("SELECT capture_id, component FROM operator_test") == [
            {"capture_id": 2, "component": "0000:3b:00.0"}
        ]


CONTENT = json.dumps(list(range(60_000))).encode()
PACKED = gzip.compress(CONTENT)
# With an extra field, a name, a comment and a header checksum.
FULL_HEADER = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x02\x00ab" + b"name\0note\0" + b"\0\0"


@pytest.mark.parametrize(
    ("packed", "copies", "damage"),
    [
        pytest.param(PACKED + bytes(9000) + PACKED + bytes(3), 2, None, id="members"),
        pytest.param(FULL_HEADER + PACKED[10:], 1, None, id="header"),
        pytest.param(gzip.compress(b"") + PACKED, 1, None, id="empty-member"),
        pytest.param(PACKED[:-3], 1, CUT_SHORT, id="cut"),
        pytest.param(PACKED[:-8] + bytes(8), 1, "corrupt", id="checksum"),
        pytest.param(PACKED + b"junk", 1, "corrupt", id="junk"),
    ],
)
def test_gzip_gives_every_byte_before_its_damage(tmp_path, packed, copies, damage):
    write_files(tmp_path, packed=packed)
    with (tmp_path / "packed").open("rb") as file:
        stream = Stream(file.read).decompressed(lambda _: None)
        assert stream.read(10**7) == CONTENT * copies
    assert damage in stream.damage if damage else stream.damage is None


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        pytest.param(["-"], signal.SIGINT, id="ctrl-c"),
        pytest.param(["-"], signal.SIGTERM, id="sigterm"),
        pytest.param(["-"], signal.SIGHUP, id="sighup"),
        pytest.param(["sql", "-", "FROM finding"], signal.SIGTERM, id="sql"),
        pytest.param(["compare", "-", __file__], signal.SIGTERM, id="compare"),
    ],
)
def test_a_long_run_shows_progress_and_leaves_nothing_when_stopped(tmp_path, arguments, number):
    terminal, its_end = pty.openpty()
    process = subprocess.Popen(
        [Path(sys.executable).with_name("analyze"), *arguments],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=its_end,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    os.close(its_end)
    with process, open(terminal, "rb", buffering=0) as screen:  # noqa: PTH123
        process.stdin.write(f"[ 10.000000] {FALL}\n".encode() * 150_000)  # And the pipe stays open.
        process.stdin.flush()
        shown, deadline = b"", time.monotonic() + 120
        while b"Reading: " not in shown and time.monotonic() < deadline:
            shown += screen.read(4096)
        assert b"Reading: " in shown
        assert list(tmp_path.iterdir())
        process.send_signal(number)
        assert process.wait(120) == -number
    assert not list(tmp_path.iterdir())
