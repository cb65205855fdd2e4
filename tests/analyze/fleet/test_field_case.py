"""Twenty marketplace hosts, with dozens of things that look wrong and one part that is."""

from collections import Counter

import pytest

from fixtures.fleet import load_fleet
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.reports.text.findings_json import findings_document
from tests.support import assert_matches_truth, open_each

FLEET = load_fleet("marketplace")


def analysed(bundles, settings):
    with open_each(dict(enumerate(bundles)), settings) as cases:
        return {result["host"]["name"]: result for result in map(findings_document, cases.values())}


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    return FLEET.collect(tmp_path_factory.mktemp("fleet"))


@pytest.fixture(scope="module")
def results(bundles):
    return analysed(bundles, Settings(site=FLEET.site))


def findings(results):
    return [finding for result in results.values() for finding in result["findings"]]


def test_the_evidence_shows_the_fleet_as_described(results):
    gpus = [[c for c in result["components"] if c["kind"] == "gpu"] for result in results.values()]
    assert Counter((cards[0]["model"], len(cards)) for cards in gpus) == {
        ("NVIDIA A16", 4): 1,
        ("NVIDIA A16", 8): 2,
        ("NVIDIA L4", 1): 15,
        ("NVIDIA RTX A4000", 1): 1,
        ("NVIDIA RTX A6000", 1): 1,
    }
    assert len({card["uuid"] for cards in gpus for card in cards}) == 37


def test_each_host_matches_its_truth(results):
    for host in FLEET.hosts:
        assert_matches_truth(results[host.name], host)


def test_one_drive_is_replaced_and_every_look_alike_is_explained(results):
    outcomes = Counter(
        (f["rule"], "expected" if f["expected"] else f["verdict"])
        for f in findings(results)
        if not f["caused_by"]
    )
    assert [f["rule"] for f in findings(results) if f["verdict"] == "replace"] == [
        "disk/sectors_mounting"
    ]
    assert outcomes == {
        ("disk/sectors_mounting", "replace"): 1,
        ("trap/nouveau_not_blacklisted", "configuration"): 6,
        ("upkeep/no_firewall", "expected"): 20,
        ("upkeep/automatic_updates_off", "expected"): 20,
        ("upkeep/unexpected_reboot", "expected"): 3,
        ("clocks/software_power_cap", "benign"): 4,
        ("disk/busy", "benign"): 2,
        ("memory/lifetime_sram_error", "benign"): 1,
        ("pcie/link_idle", "benign"): 1,
    }


@pytest.mark.parametrize("rule", ["upkeep/kernel_needs_reboot", "inventory/part_missing"])
def test_silence_rests_on_evidence(results, rule):
    rows = [row for result in results.values() for row in result["coverage"]]
    assert {row["status"] for row in rows if row["rule"] == rule} == {"clear"}


def test_without_the_site_file_the_profile_is_offered_and_not_applied(bundles):
    results = analysed(bundles[:2], Settings())
    assert [f for f in findings(results) if f["expected"]] == []
    assert results["sim-a16-2"]["verdict"] == "inconclusive"
    for result in results.values():
        best = result["site"]["profiles"][0]
        assert (best["option"], best["applied"]) == ("--profile marketplace-host", False)
