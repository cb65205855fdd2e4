"""The rules across hosts. `hosts."a b"` in a case gives each of those hosts the same files."""

import json
import random
import tomllib
from datetime import datetime, timedelta

import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.cli.reference import explanation, select
from gpu_inquest.analyze.fleet.database import open_fleet
from gpu_inquest.analyze.fleet.host_files import extract, place_captures
from gpu_inquest.analyze.site.policy import Policy, read_policy
from gpu_inquest.reports.fleet.reader import FleetReader
from gpu_inquest.reports.fleet.text import finding_document
from tests.support.batches import write_inputs

CASES = {
    f"{rule.id}:{name}": case
    for rule in rules.fleet_rules()
    for name, case in tomllib.loads(rule.test_path.read_text(encoding="utf-8")).items()
}


@pytest.fixture(scope="module")
def extracts(tmp_path_factory):
    owners, names, contents = [], [], []
    for case_id, case in CASES.items():
        for hosts, texts in case["hosts"].items():
            texts = [texts] if isinstance(texts, str) else texts
            for host in hosts.split():
                owners.append(case_id)
                names.append(f"{len(names)}/{host}")
                contents.append({f"{n}.txt": t.replace("HOST", host) for n, t in enumerate(texts)})
    groups = write_inputs(tmp_path_factory.mktemp("cases"), contents)
    with open_case(groups, Settings(whole_logs=True, zone="UTC")) as database:
        found = extract(database, place_captures(database, names), names)
    by_case = {case_id: [] for case_id in CASES}
    for case_id, rows in zip(owners, found, strict=True):
        by_case[case_id].append(json.loads(json.dumps(rows, default=str)))  # As in a receipt.
    return by_case


def outcome(extracts, rule, policy=None):
    with open_fleet(extracts, {}, policy or Policy()) as connection:
        fleet = FleetReader(connection, "0", "0+0")
        status = next(row["status"] for row in fleet.coverage if row["rule"] == rule)
        return status, [finding_document(f) for f in fleet.findings if f["rule"] == rule]


@pytest.mark.parametrize("case_id", CASES)
def test_case(case_id, extracts):
    status, findings = outcome(extracts[case_id], case_id.partition(":")[0])
    expected = CASES[case_id].get("findings", [])
    assert (status, len(findings)) == (CASES[case_id]["status"], len(expected))
    for finding, wanted in zip(findings, expected, strict=True):
        assert {name: finding[name] for name in wanted} == wanted
        if finding["first"]:
            assert finding["evidence"]
            assert all(cited["text"] and cited["line"] for cited in finding["evidence"])


@pytest.mark.parametrize("rule", rules.fleet_rules(), ids=lambda rule: rule.id)
def test_rule_is_cited_tested_and_listed(rule):
    statuses = {case["status"] for key, case in CASES.items() if key.startswith(f"{rule.id}:")}
    assert {"fired", "clear"} <= statuses
    assert all([rule.why, rule.action, rule.overturned_by, rule.references, rule.needs])
    assert rule.verdict in rules.VERDICTS[1:]  # A comparison alone never replaces a part.
    assert rule in select("fleet", None)
    assert rule not in rules.rules()
    assert rule.title in next(explanation(rule.id))


def test_a_site_file_sets_their_thresholds(extracts, tmp_path):
    site = tmp_path / "site.toml"
    site.write_text('format = 1\n[thresholds."views/fleet_wave"]\nleast_hosts = 4\n')
    policy = read_policy(Settings(site=site))
    case = extracts["fleet/network_event:one_switch"]
    assert outcome(case, "fleet/network_event", policy) == ("clear", [])


def test_chance_meetings_in_a_large_fleet_are_no_shared_cause(extracts):
    model = extracts["fleet/network_event:one_switch"][0]
    chance = random.Random(1)
    scattered = [chance.randrange(86400) for _ in range(1000)]
    ordered = sorted(scattered)
    assert any(third - first <= 60 for first, third in zip(ordered, ordered[2:], strict=False))

    def host(number, second):
        changes = {
            "fleet_capture": {"name": f"n{number}", "input": f"n{number}"},
            "fleet_event": {"first_at": str(datetime(2026, 3, 2) + timedelta(seconds=second))},
        }
        return {
            table: [row | {"capture_id": number} | changes.get(table, {}) for row in rows]
            for table, rows in model.items()
        }

    noise = [host(*pair) for pair in enumerate(scattered)]
    assert outcome(noise, "fleet/network_event") == ("clear", [])
    rack = [host(number, 40_000) for number in range(1000, 1020)]
    _, (finding,) = outcome(noise + rack, "fleet/network_event")
    assert {f"n{number}" for number in range(1000, 1020)} <= set(finding["hosts"])
