"""What folds under what, what leads, and the checks that keep both from rotting. All simulated."""

import re
from dataclasses import replace

import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.base.errors import InquestError
from gpu_inquest.analyze.base.settings import Settings
from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.site import policy
from gpu_inquest.rules import checks
from gpu_inquest.rules.fold_format import read_folds
from scripts.outline_pack import syntax_tree
from tests.support import FALL, ROOT, write_files
from tests.support.batches import analyse_each

NO_MODULE = "modprobe: FATAL: Module nvidia not found in directory /lib/modules/6.8.0-60-generic\n"
NOUVEAU = "[  900.000000] NVRM: GPU 0000:19:00.0 is already bound to nouveau.\n"
UNSUPPORTED = (
    "[  900.000000] NVRM: The NVIDIA GPU 0000:19:00.0 (PCI ID: 10de:2b85)\n"
    "NVRM: installed in this system requires use of the NVIDIA open kernel modules.\n"
)
CUDA_ERROR = "RuntimeError: CUDA error: unspecified launch failure\n"
NEXT_KERNEL = """Linux sim 6.8.0-60-generic #1 SMP x86_64 GNU/Linux
ii  linux-image-6.8.0-60-generic  1.0  amd64  Signed kernel image
ii  linux-image-6.8.0-100-generic  1.0  amd64  Signed kernel image
nvidia, 470.57.02, 6.8.0-60-generic, x86_64: installed
"""
NCCL = "NCCL WARN NET/IB : Got completion with error 4, opcode 0, len 0, vendor err 81 (Send)\n"
ACS = "ACSCtl: SrcValid+ TransBlk- ReqRedir+ CmpltRedir+\n"
NMI = "[  900.000000] NMI: PCI system error (SERR) for reason a1 on CPU 0.\n"
BUS_ERROR = "1 | 03/02/2026 | 09:00:01 | Critical Interrupt #0x90 | Bus Fatal Error | Asserted\n"
NO_NODE = (
    "9m   Warning   FailedScheduling   pod/train-0   "
    "0/1 nodes are available: 1 node(s) were unschedulable.\n"
)
NOT_READY = "NAME   STATUS   ROLES   AGE   VERSION\nsim   NotReady   <none>   9d   v1.33.1\n"
WITHHELD = (
    "Name:  sim\nRoles:  <none>\nLabels:  kubernetes.io/os=linux\n"
    "Capacity:\n  nvidia.com/gpu:  8\nAllocatable:\n  nvidia.com/gpu:  7\n"
)
# The files, a rule that fires on them, and the rule that it folds under.
FOLDS = {
    "no_module": ([NO_MODULE, CUDA_ERROR], "job/cuda_error", "driver/not_loaded"),
    "nouveau": ([NOUVEAU, CUDA_ERROR], "job/cuda_error", "driver/gpu_held"),
    "unsupported": ([UNSUPPORTED, CUDA_ERROR], "job/cuda_error", "driver/gpu_unsupported"),
    "trap": ([NO_MODULE, NEXT_KERNEL], "trap/module_not_built", "driver/not_loaded"),
    "trap_alone": ([NEXT_KERNEL], "trap/module_not_built", None),
    "nmi": ([NMI, BUS_ERROR], "system/machine_check", "chassis/bus_error"),
    "no_node": ([NO_NODE, NOT_READY], "scheduler/cannot_schedule", "scheduler/node_down"),
    "other_reason": ([NO_NODE, WITHHELD], "scheduler/cannot_schedule", None),
    "not_ready": ([WITHHELD, NOT_READY], "scheduler/gpu_missing", "scheduler/node_down"),
    # Advice never counts, so a symptom under it would leave the headline clear.
    "advice": ([NCCL, ACS], "job/nccl_protection_error", None),
}


def fall(stamp, bus):
    return f"{stamp} NVRM: Xid (PCI:0000:{bus}:00): 79, GPU has fallen off the bus.\n"


# The log, and the rule and part of its headline. The other finding comes first in the alphabet.
TIES = {
    "earlier": (
        fall("2026-03-02T03:00:00Z sim kernel:", "9b")
        + fall("2026-03-02T09:00:00Z sim kernel:", "19"),
        ("xid/fell_off_bus", "0000:9b:00.0"),
    ),
    "earlier_with_no_clock": (
        fall("[ 1000.000000]", "9b") + fall("[ 9000.000000]", "19"),
        ("xid/fell_off_bus", "0000:9b:00.0"),
    ),
    "surer": (
        "NAME    READY   STATUS             RESTARTS   AGE\n"
        "sim-a   0/1     Pending            0          3h\n"
        "sim-b   0/1     ImagePullBackOff   0          3h\n",
        ("scheduler/cannot_start", "pod/sim-b"),
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    inputs = {
        name: {f"part{n}": text for n, text in enumerate(texts)}
        for name, (texts, *_) in FOLDS.items()
    }
    inputs |= {name: text for name, (text, _) in TIES.items()}
    return analyse_each(tmp_path_factory.mktemp("folds"), inputs)


@pytest.mark.parametrize("name", FOLDS)
def test_fold(name, results):
    _, effect, cause = FOLDS[name]
    findings = results[name][0]["findings"]
    rule_of = {finding["id"]: finding["rule"] for finding in findings}
    assert [rule_of.get(f["caused_by"]) for f in findings if f["rule"] == effect] == [cause]


@pytest.mark.parametrize("name", TIES)
def test_a_tie_goes_to_the_surer_finding_and_then_the_earlier(name, results):
    first, second = results[name][0]["findings"]
    assert (first["verdict"], first["severity"]) == (second["verdict"], second["severity"])
    assert not second["caused_by"]
    assert (first["rule"], first["component"]) == TIES[name][1]


def test_a_site_file_sets_a_declared_folds_window(tmp_path):
    log = (
        "2026-03-02T03:00:00Z sim kernel: mlx5_core 0000:1a:00.0: poll_health:825:(pid 0): "
        "device's health compromised - reached miss count\n"
        "2026-03-02T03:05:00Z sim kernel: mlx5_core 0000:2a:00.0 eth0: Link down\n"
    )
    write_files(tmp_path, log=log, site='thresholds."folds/network".within_s = 60')
    folded = []
    for site in (None, tmp_path / "site"):
        with open_case([[tmp_path / "log"]], Settings(site=site)) as database:
            (row,) = database.query("FROM finding WHERE rule = 'network/link_lost'")
            folded.append(bool(row["caused_by"]))
    assert folded == [True, False]


def test_a_sites_rule_folds_under_ours_and_is_broken_by_an_unknown_id(tmp_path):
    rule = """-- title = "Ours"
-- verdict = "software"
-- needs = ["kernel_log"]
-- why = "We said so."
-- action = "Look."
-- folds_under = ["{}"]
SELECT capture_id, component, event_id, 'An Xid' AS summary FROM event WHERE kind = 'xid'
"""
    texts = {"good.sql": rule.format("xid/fell_off_bus"), "bad.sql": rule.format("xid/fel?")}
    texts["grave.sql"] = rule.format("xid/channel_cleanup").replace("'xid'", "'xid' AND code = 45")
    texts["good.sql"] += " AND code = 79"
    cleanup = "[ 1.000000] NVRM: Xid (PCI:0000:3b:00): 45, pid=7, name=sim, Ch 00000001\n"
    settings = Settings(rules=write_files(tmp_path / "rules", **texts))
    with open_case(
        [[write_files(tmp_path / "in", log=f"{cleanup}[ 9000.000000] {FALL}")]], settings
    ) as database:
        found = database.query("SELECT rule, caused_by FROM finding ORDER BY rank")
        broken = database.query("FROM broken_rule")
    assert [tuple(row.values()) for row in found] == [
        ("xid/fell_off_bus", None),
        ("site/grave", None),
        ("xid/channel_cleanup", None),
        ("site/good", "f1"),
    ]
    problem = "folds_under: there is no rule 'xid/fel?'"
    assert broken == [{"rule": "site/bad", "problem": problem}]


def test_the_pack_names_nothing_that_does_not_exist():
    assert checks.pack_mistakes() == []


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        ({"effect": {"rule": ["driver/module_not_loaded"]}}, "rule 'driver/module_not_loaded'"),
        ({"cause": {"rule": ["xid/*", "!xid/gone*"]}}, "rule 'xid/gone*'"),
        ({"gravest_first": ["no_such_group"]}, "rule 'no_such_group'"),
        ({"cause": {"verdict": ["fix"]}}, "verdict 'fix'"),
        ({"cause": {"state": ["open"]}}, "state 'open'"),
        ({"effect": {"tag": ["restart"]}}, "tag 'restart'"),
        ({"same": ["gpu"]}, "value of `same` 'gpu'"),
        ({"ends_within": "soon_s"}, "threshold 'soon_s'"),
        ("FROM draft WHERE rule IN ('xid/fell_off_bus', 'xid/gone')", "rule 'xid/gone'"),
        ("FROM draft WHERE rule LIKE 'xids/%' AND component LIKE 'port/%'", "rule 'xids/*'"),
        ("FROM draft WHERE is_listed(rule, 'xid/* pcie/acs*')", "rule 'pcie/acs*'"),
    ],
)
def test_a_name_that_names_nothing_stops_the_run(edit, name, monkeypatch):
    changes = {"sql": edit} if isinstance(edit, str) else {"folds": list(read_folds([edit], {}))}
    edited = replace(rules.fold_sets()[0], **changes)
    monkeypatch.setattr(checks, "all_queries", lambda: [edited])
    monkeypatch.setattr(policy, "pack_mistakes", checks.pack_mistakes.__wrapped__)
    with pytest.raises(InquestError, match=re.escape(f"{edited.path}: there is no {name}")):
        policy.read_policy(Settings())


def test_so_does_one_in_a_catalog(monkeypatch):
    monkeypatch.setattr(checks, "rules", lambda: [r for r in rules.rules() if "hot" not in r.id])
    mistakes = checks.pack_mistakes.__wrapped__()
    assert "catalogs/comparison_rule.tsv: there is no rule 'clocks/running_hot'" in mistakes


def test_the_code_names_no_rule_that_does_not_exist():
    ids = {rule.id for rule in rules.rules()}
    shape = rf"[\"']((?:{'|'.join({name.partition('/')[0] for name in ids})})/[a-z_]+)[\"']"
    code = [*ROOT.glob("reports/**/*.py"), *ROOT.glob("analyze/judge/*.py")]
    named = {name for path in code for name in re.findall(shape, path.read_text(encoding="utf-8"))}
    assert named
    assert named - ids == set()


def columns_matched(sql):
    """Each column that is tested against a text, with the function or operator that does it."""

    def walk(node, test):
        if isinstance(node, dict):
            name = node.get("function_name") or str(node.get("type"))
            if re.match(r"COMPARE_|!?~~|regexp|contains|(starts|ends)_with|.*like|split_", name):
                test = name if "'STRING'" in repr(node) else None
            elif "SUBQUERY" in name or "SELECT" in name:
                test = None
            if test and "column_names" in node:
                yield node["column_names"][-1], test
        children = node.values() if isinstance(node, dict) else node
        for child in children if isinstance(node, dict | list) else ():
            yield from walk(child, test)

    return set(walk(syntax_tree(sql), None))


def unchecked_matches(sql):
    """A summary's wording may change, and an id inside a regular expression cannot be checked."""
    return {
        (column, test)
        for column, test in columns_matched(sql)
        if column == "summary" or (column == "rule" and test.startswith("regexp"))
    }


def test_no_query_matches_a_summary_or_hides_an_id_in_a_regular_expression():
    bad = ["summary LIKE 'It%'", "contains(lower(d.summary), 'x')", "regexp_matches(rule, '^x')"]
    assert all(unchecked_matches(f"FROM draft AS d WHERE {test}") for test in bad)
    found = {query.key: unchecked_matches(query.sql) for query in rules.all_queries() if query.sql}
    assert {key: matches for key, matches in found.items() if matches} == {}
