"""Leads on simulated histories: found under noise, and never made of it.

`SEEDS=30 pytest -s tests/rules/test_slowdowns.py -k noise` prints the rates in docs/workloads.md.
"""

import itertools
import os
from collections import Counter, defaultdict

import pytest

from fixtures.simulator.history import NOISES, NORMAL, History
from fixtures.simulator.host import HOSTS, load_host
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from tests.support.batches import write_inputs

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("SEEDS", "10"))
FAULTY = sorted(path.stem for path in HOSTS.glob("gray-*.toml"))
OUTCOMES = ("step_s", "first_token_s", "inter_token_s", "queue_s")
# Loud enough that every series often strays past its least change.
LOUD = dict.fromkeys(NORMAL, 8) | {"clock_mhz": 25, "disk_ms": 20, "load": 15, "write_mb": 20}
RULE_OF = {"gray-nvlink-retries": "gray/straggler"}  # It folds under the link's own finding.
MPS_NODE = """apiVersion: v1
kind: Node
metadata:
  name: sim-gray-shared-gpu
  labels:
    nvidia.com/gpu.sharing-strategy: mps
status:
  capacity:
    nvidia.com/gpu: "8"
"""
TIMEOUT = (
    "{:%FT%TZ} [Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, "
    "OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600011 milliseconds before timing out.\n"
)


def history(name, **changes):
    host = load_host(name)
    host.sections["history"] |= changes
    return History(host).files()


def leads(folder, histories):
    """Each history's gray findings, with their notes and signals."""
    found = defaultdict(list)
    with open_case(write_inputs(folder, histories), Settings()) as database:
        for finding in database.query(
            """
            SELECT *,
                (SELECT list(heading || ': ' || text ORDER BY heading, position)
                 FROM finding_note AS n
                 WHERE (n.capture_id, n.finding_id) = (f.capture_id, f.finding_id)) AS notes,
                (SELECT list(signal ORDER BY position) FROM finding_signal AS s
                 WHERE (s.capture_id, s.rule, s.component) = (f.capture_id, f.rule, f.component)
                ) AS signals
            FROM finding AS f WHERE rule LIKE 'gray/%'
            """
        ):
            found[finding["capture_id"]].append(finding)
    return [found[number] for number in range(1, len(histories) + 1)]


def rules_of(findings):
    return [finding["rule"] for finding in findings]


def expected_rule(name):
    return RULE_OF.get(name) or load_host(name).truth["findings"][0].split()[0]


def rates(title, trials, failed):
    total, failures = Counter(trials), Counter(itertools.compress(trials, failed))
    print(f"\n{title}:", ", ".join(f"{kind} {failures[kind]}/{total[kind]}" for kind in total))
    return sum(failures.values()) / len(trials)


def test_noise_alone_yields_no_lead(tmp_path):
    trials = list(itertools.product(NOISES, range(SEEDS), ("training", "serving")))
    histories = [
        history("healthy-training", work=work, moves=[], noise=noise, seed=seed, loudness=LOUD)
        for noise, seed, work in trials
    ]
    found = leads(tmp_path, histories)
    assert rates("false leads", [trial[0] for trial in trials], found) <= 0.005


def test_noise_is_not_blamed_for_a_real_slowdown(tmp_path):
    loudness = {what: size for what, size in LOUD.items() if what not in OUTCOMES}
    moves = [{"what": what, "to": 1.6 * NORMAL[what][0], "minutes_ago": 40} for what in OUTCOMES]
    trials = list(itertools.product(NOISES, range(SEEDS), ("training", "serving")))
    histories = [
        history(
            "gray-release",
            work=work,
            moves=moves,
            noise=noise,
            seed=seed,
            loudness=loudness,
            release_minutes_ago=0,
        )
        for noise, seed, work in trials
    ]
    wrong = [rules_of(one) != ["gray/unexplained_slowdown"] for one in leads(tmp_path, histories)]
    assert rates("wrong suspects", [trial[0] for trial in trials], wrong) <= 0.015


def test_every_diagnosis_is_found_under_noise(tmp_path):
    trials = list(itertools.product(NOISES, range(max(SEEDS // 10, 1)), FAULTY))
    loudness = dict.fromkeys(NORMAL, 2)
    histories = [
        history(name, noise=noise, seed=f"{name}{seed}", loudness=loudness)
        for noise, seed, name in trials
    ]
    missed = [
        rules_of(found) != [expected_rule(name)]
        for (_, _, name), found in zip(trials, leads(tmp_path, histories), strict=True)
    ]
    rates("missed", [trial[2] for trial in trials], missed)
    assert rates("missed", [trial[0] for trial in trials], missed) <= 0.15
    # A series' own swings hide a small move, and no other noise should.
    assert {trial[0] for trial in itertools.compress(trials, missed)} <= {"periodic"}


def test_each_twin_without_the_fault_stays_quiet(tmp_path):
    twins = [history(name, moves=[]) for name in FAULTY]
    assert leads(tmp_path, twins) == [[]] * len(FAULTY)


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    histories = {name: history(name) for name in FAULTY} | {
        "mig": history("gray-shared-gpu", tenant={"minutes_ago": 42, "mig": True}),
        "mps": history("gray-shared-gpu") | {"node.yaml": MPS_NODE},
        "a day": history("gray-throttled", minutes=1440),
        "over": history(
            "gray-unexplained",
            moves=[{"what": "step_s", "to": 14, "minutes_ago": 60, "lasting": 20}],
        ),
    }
    found = leads(tmp_path_factory.mktemp("told"), list(histories.values()))
    return {name: finding for name, (finding,) in zip(histories, found, strict=True)}


@pytest.mark.parametrize("name", FAULTY)
def test_a_lead_gives_its_size_what_was_ruled_out_and_one_trial(name, told):
    headings = [note.partition(":")[0] for note in told[name]["notes"]]
    assert {"How much it changed", "In the order that they moved", "Ruled out"} <= set(headings)
    warning, trial, rollback = (n for n in told[name]["notes"] if n.startswith("To settle it"))
    assert "erases the evidence" in warning
    assert "Change only" in trial
    assert "Rollback" in rollback


def test_heat_comes_before_clocks_and_clocks_before_throughput(told):
    assert told["gray-throttled"]["signals"] == ["temp_c", "sm_clock_mhz", "samples_per_s"]
    assert told["a day"]["rule"] == "gray/throttled"


def test_a_queue_that_grows_later_is_called_too_late(told):
    (note,) = (note for note in told["gray-more-writes"]["notes"] if "disk latency" in note)
    assert "3 min after" in note
    assert note.endswith("too late to be the cause")


def test_a_mig_neighbour_is_no_suspect_and_each_mode_is_explained(told):
    assert told["mig"]["rule"] == "gray/unexplained_slowdown"
    assert any("Sharing of the GPU: MIG" in note for note in told["mig"]["notes"])
    assert told["mps"]["summary"].endswith("shared by MPS")
    assert any("GPU: Time-slicing" in note for note in told["gray-shared-gpu"]["notes"])


def test_a_slowdown_that_ended_is_recovered(told):
    assert (told["over"]["state"], told["gray-unexplained"]["state"]) == ("recovered", "active")
    assert (told["over"]["last_at"] - told["over"]["first_at"]).total_seconds() == 19 * 60


def test_one_cause_is_one_finding(tmp_path):
    host = load_host("gray-throttled")
    reasons = f'DCGM_FI_DEV_CLOCKS_EVENT_REASONS{{UUID="{host.gpus[1].uuid}"}}'
    thermal = "".join(f"{reasons} 32 {host.ago(n).timestamp():.0f}\n" for n in range(43, 0, -1))
    timeout = {"job.log": TIMEOUT.format(host.ago(30))}
    inputs = [
        history("gray-throttled") | {"reasons.prom": thermal} | timeout,
        history("gray-network-path") | timeout,
    ]
    with open_case(write_inputs(tmp_path, inputs), Settings()) as database:
        found = database.query("FROM finding ORDER BY capture_id, rank")
    assert rules_of(f for f in found if f["counted"]) == ["clocks/overheating", "gray/network_path"]
    folded = Counter(rules_of(f for f in found if f["caused_by"]))
    assert (folded["gray/throttled"], folded["job/collective_timeout"]) == (1, 2)
