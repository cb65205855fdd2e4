import gzip
import json

import pytest

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs import text
from tests.support import FALL, GPU, SAMPLES, rules_fired, tarball, xids
from tests.support.batches import analyse_each, cited

REPORT = (SAMPLES / "bug-report.log").read_text()
BANNER = "Linux version 6.8.0-45-generic (simulated@example) #45 SMP"
FAILED_REMAP = (
    "GPU 00000000:19:00.0\n    Remapped Rows\n        Remapping Failure Occurred : {}\n"
    "        Pending : No\n"
)
NODES = json.dumps(
    {"kind": "NodeList", "items": [{"metadata": {"name": f"sim-{n}"}} for n in "ab"]}, indent=1
)
PODS = json.dumps(
    {
        "kind": "PodList",
        "items": [
            {"metadata": {"name": f"plugin-{n}"}, "spec": {"nodeName": f"sim-{n}"}} for n in "ab"
        ],
    },
    indent=1,
)


def syslog(*lines):
    return "".join(f"Mar  2 {time}:00 {host} kernel: {text}\n" for time, host, text in lines)


def prefixed(host, output):
    return [f"{host}: {line}\n" for line in output.splitlines()]


def interleaved(*outputs):
    return "".join(line for lines in zip(*outputs, strict=True) for line in lines)


def series(host, uuid, value, name="DCGM_FI_DEV_ROW_REMAP_FAILURE"):
    labels = f'gpu="0",UUID="GPU-{uuid}",pci_bus_id="00000000:19:00.0",Hostname="{host}"'
    return f"{name}{{{labels}}} {value}\n"


def listing(cards):
    return "".join(f"GPU {n}: NVIDIA L4 (UUID: GPU-{card * 8})\n" for n, card in enumerate(cards))


CENTRAL = syslog(
    ("03:00", "sim-a", "eth0: up"),
    ("03:01", "sim-b", FALL),
    ("03:02", "sim-a", FALL),
    ("03:03", "sim-c", "eth0: up"),
    ("04:00", "sim-b.example.org", "eth0: up"),
)
SPLIT = {
    "central_syslog": (CENTRAL, ["sim-a", "sim-b.example.org", "sim-c"]),
    "logs_end_to_end": (
        syslog(("03:00", "sim-a", BANNER), ("09:00", "sim-a", FALL), ("02:00", "sim-b", BANNER)),
        ["sim-a", "sim-b"],
    ),
    "rfc5424": (
        "".join(f"<4>1 2026-03-02T03:00:00Z sim-{n} kernel - - - {FALL}\n" for n in "aba"),
        ["sim-a", "sim-b"],
    ),
    "journal_json": (
        "".join(
            json.dumps({"_TRANSPORT": "kernel", "_HOSTNAME": f"sim-{n}", "MESSAGE": FALL}) + "\n"
            for n in "aba"
        ),
        ["sim-a", "sim-b"],
    ),
    "a_report_with_no_name": (
        {n: REPORT.replace("sim-report", n) for n in ("sim-a", "sim-b")}
        | {"x": REPORT.replace("sim-report", "localhost").replace("GPU-51a1", "GPU-51a2")},
        ["sim-a", "sim-b", "localhost"],
    ),
    "one_name_in_two_domains": (
        syslog(("03:00", "sim.east.example", FALL), ("04:00", "sim.west.example", FALL)),
        ["sim.east.example", "sim.west.example"],
    ),
    "a_log_each": (
        {
            "a/log": syslog(("03:00", "sim-a", FALL)),
            "a/smi": FAILED_REMAP.format("No"),
            "b/log": syslog(("04:00", "sim-b", "eth0: up")),
            "smi_sim-b.txt": FAILED_REMAP.format("Yes"),
            "nodes.json": NODES,
        },
        ["sim-a", "sim-b"],
    ),
    "evidence_of_neither": (
        {"log": CENTRAL, "smi": FAILED_REMAP.format("Yes")},
        ["sim-a", "sim-b.example.org", "sim-c", None],
    ),
    "bug_reports": (
        tarball({n: REPORT.replace("sim-report", n).encode() for n in ("sim-a", "sim-b")}),
        ["sim-a", "sim-b"],
    ),
    "bug_reports_end_to_end": (
        REPORT + REPORT.replace("sim-report", "sim-b"),
        ["sim-report", "sim-b"],
    ),
    "must_gather": (
        {
            "must-gather.log": f"+ grep '{FALL}'\n",
            "gpu_nodes.status": "NAME STATUS ROLES AGE VERSION\nsim-a Ready worker 9d v1.31.1\n",
            **{f"nvidia-bug-report_sim-{n}.log.gz": gzip.compress(REPORT.encode()) for n in "ab"},
        },
        ["sim-a", "sim-b"],
    ),
    "troubleshoot": (
        {
            "cluster-resources/nodes.json": NODES,
            "cluster-resources/pods/gpu.json": PODS,
            "cluster-resources/pods/logs/gpu/plugin-b/main.log": FALL,
            "host-collectors/sim-a/run-host/smi.txt": FAILED_REMAP.format("Yes"),
            "host-collectors/sim-b/run-host/smi.txt": FAILED_REMAP.format("No"),
        },
        ["sim-b", "sim-a"],
    ),
    "nvsentinel": (
        {f"sim-{n}/0301/nvidia-bug-report-sim-{n}-0301.log": REPORT for n in "ab"},
        ["sim-a", "sim-b"],
    ),
    "nvdebug": (
        {
            "nvdebug_logs_1_2/dut-1/host/report.log": REPORT,
            "nvdebug_logs_1_2/dut-1/host/smi.txt": FAILED_REMAP.format("No"),
            "nvdebug_logs_1_2/dut-2/host/smi.txt": FAILED_REMAP.format("Yes"),
        },
        ["sim-report", "dut-2"],
    ),
    "pdsh": (
        interleaved(
            prefixed("sim1", FAILED_REMAP.format("No")),
            prefixed("sim2", FAILED_REMAP.format("Yes")),
        ),
        ["sim1", "sim2"],
    ),
    "pdsh_with_its_prompt": (
        f"$ pdsh -w alpha,beta dmesg\nalpha: [ 9.000000] {FALL}\n"
        "beta: dmesg: read kernel buffer failed: Operation not permitted\n"
        "pdsh@head: beta: ssh exited with exit code 1\n",
        ["alpha", "beta"],
    ),
    "clush_folded": (
        "".join(
            f"{'-' * 15}\n{hosts}\n{'-' * 15}\n{FAILED_REMAP.format(failed)}"
            for hosts, failed in (("sim[1-3] (3)", "No"), ("sim4", "Yes"))
        ),
        ["sim[1-3]", "sim4"],
    ),
    "prompts": (
        "".join(f"root@sim-{n}:~# dmesg\n[ 9.000000] {FALL}\n" for n in "ab"),
        ["sim-a", "sim-b"],
    ),
    "exporter": (series("sim-a", "aaaa", 0) + series("sim-b", "bbbb", 1), ["sim-a", "sim-b"]),
    "a_scrape_each": (
        {"a": series("sim-a", "aaaa", 0), "b": series("sim-b", "bbbb", 1)},
        ["sim-a", "sim-b"],
    ),
    "other_cards_in_the_same_slots": (
        {"left/smi": listing("ab"), "right/smi": listing("cd"), "right/dmesg": FALL},
        ["left", "right"],
    ),
}
WHOLE = {
    "short_and_full_name": syslog(("03:00", "sim", FALL), ("09:00", "sim.example.org", FALL)),
    "localhost": syslog(
        ("03:00", "localhost", BANNER), ("03:01", "sim", FALL), ("04:00", "localhost", BANNER)
    ),
    "renamed_at_boot": syslog(("03:00", "sim-old", FALL), ("04:00", "sim-new", BANNER)),
    "renamed_while_up": syslog(("03:00", "sim-old", FALL))
    + "Mar  2 03:30:00 sim-new systemd-hostnamed[9]: Hostname set to <sim-new> (static)\n"
    + syslog(("04:00", "sim-new", FALL)),
    "renamed_between_rotations": {
        "kern.log.1": syslog(("03:00", "sim-old", FALL)),
        "kern.log": syslog(("04:00", "sim-new", FALL)),
    },
    "renamed_in_a_bug_report": REPORT.replace("23:30:00 sim-report", "23:30:00 sim-old", 1),
    "log_levels": "2026-03-02T03:00:00Z INFO main[1]: up\n"
    f"2026-03-02T03:01:00Z ERROR gpu[1]: {FALL}",
    "device_prefixes": f"eth0: link up\neth1: link up\nnvme0n1: p1\nmd0: {FALL}\n",
    "exporter_in_a_pod": {
        "log": syslog(("03:00", "sim", FALL)),
        "scrape": series("exporter-x1", "aaaa", 0) + series("exporter-x2", "aaaa", 0),
    },
    "prompt_of_a_container": f"root@sim:~# dmesg\n[ 9.000000] {FALL}\n"
    f"root@3f2a1b:/# nvidia-smi -q\n{FAILED_REMAP.format('No')}",
    "one_card_changed": {"before": listing("ab"), "after": listing("ac")},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    inputs = {name: content for name, (content, _) in SPLIT.items()} | WHOLE
    return analyse_each(tmp_path_factory.mktemp("hosts"), inputs)


@pytest.mark.parametrize("name", SPLIT)
def test_each_host_is_a_capture(name, results):
    assert [capture["host"]["name"] for capture in results[name]] == SPLIT[name][1]


@pytest.mark.parametrize("name", WHOLE)
def test_one_host_stays_whole(name, results):
    assert len(results[name]) == 1


def test_each_host_of_a_central_log_cites_its_own_lines(results):
    lines = [cited(capture, "xid/fell_off_bus") for capture in results["central_syslog"]]
    assert lines == [[("input", 3)], [("input", 2)], []]


@pytest.mark.parametrize("name", ["a_log_each", "pdsh", "clush_folded", "exporter", "nvdebug"])
def test_only_the_second_hosts_card_is_condemned(name, results):
    assert [capture["verdict"] == "replace" for capture in results[name]] == [False, True]
    assert results[name][1]["findings"][0]["component"] == GPU


def test_lines_and_samples_follow_their_host(results):
    assert cited(results["pdsh"][1], "memory/row_remap_failure")[0] == ("input", 6)
    samples = [[row["value"] for row in one["metric_sample"]] for one in results["exporter"]]
    assert samples == [[0], [1]]
    assert results["exporter"][1]["findings"][0]["evidence"][0]["line"] == 2


def test_a_host_that_gave_only_an_error_is_not_healthy(results):
    assert rules_fired(results["pdsh_with_its_prompt"][1]) == ["evidence/nothing_captured"]


@pytest.mark.parametrize("name", ["a_log_each", "troubleshoot", "must_gather"])
def test_the_cluster_is_context_for_every_host(name, results):
    assert len(results[name]) > 1
    for capture in results[name]:
        assert "node/sim-a" in [component["id"] for component in capture["components"]]


def test_a_header_belongs_to_one_capture(results):
    assert [len(one["host_reading"]) for one in results["a_report_with_no_name"]] == [1, 1, 1]


def test_a_pods_log_goes_to_its_node(results):
    assert [one["host"]["name"] for one in results["troubleshoot"] if xids(one)] == ["sim-b"]


def test_reports_together_give_the_findings_that_they_give_apart(results, tmp_path):
    (alone,) = analyse_each(tmp_path, {"alone": REPORT})["alone"]
    for capture in results["bug_reports"] + results["must_gather"]:
        assert (capture["events"], rules_fired(capture)) == (alone["events"], rules_fired(alone))


def test_a_host_that_first_appears_late_in_a_long_log(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 1000)
    quiet = [("03:00", "sim-a", "eth0: up")] * 100
    log = syslog(*quiet, ("03:01", "sim-b", FALL), *quiet, ("03:02", "sim-a", FALL))
    monkeypatch.setattr("gpu_inquest.analyze.load.file_reader.CHUNK_BYTES", 1000)
    captures = analyse_each(tmp_path, {"long": log})["long"]
    assert [cited(one, "xid/fell_off_bus") for one in captures] == [
        [("input", 202)],
        [("input", 101)],
    ]


@pytest.mark.parametrize("beside", ["link up", "sim-a is this host", "wrapped\n  onto a line"])
def test_one_line_of_another_host_deep_in_a_long_log_is_that_hosts(tmp_path, monkeypatch, beside):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    routine = [("03:00", "sim-a", "eth0: renamed from veth1")] * 300
    odd = [("03:00", "sim-a", beside), ("03:00", "sim-b", FALL)]
    (tmp_path / "messages").write_text(syslog(*routine, *odd, *routine))
    with open_case([[tmp_path / "messages"]]) as case:
        fallen = case.query(
            "SELECT host FROM event JOIN capture USING (capture_id) WHERE code = 79"
        )
    assert fallen == [{"host": "sim-b"}]


def test_another_hosts_line_among_programs_that_log_no_pid(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 100_000)
    routine = "Mar  2 03:00:00 sim-a systemd: Started Session 5 of user root.\n" * 2400
    own, other = syslog(("03:00", "sim-a", "eth0: renamed")), syslog(("03:00", "sim-b", FALL))
    (tmp_path / "messages").write_text(routine + other + routine + own)
    with open_case([[tmp_path / "messages"]]) as case:
        sql = "SELECT host FROM event JOIN capture USING (capture_id) WHERE code = 79"
        assert case.query(sql) == [{"host": "sim-b"}]
