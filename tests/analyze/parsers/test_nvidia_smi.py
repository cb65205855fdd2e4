"""nvidia-smi as people paste it, and states that change from reading to reading."""

import re

import pytest

from fixtures.simulator.host import load_host
from fixtures.simulator.nvidia_smi_tree import text as query_text
from gpu_inquest.analyze.parsers.nvidia import nvidia_smi_columns
from tests.support import open_each, write_each

LISTING = query_text(load_host("hot-gpu"))
ADDRESS = "00000000:19:00.0"
UUID = "GPU-5151aaaa-0000-4000-8000-000000000001"


def series(column, values):
    labels = f'gpu="0",pci_bus_id="{ADDRESS}"'
    return "".join(
        f"DCGM_FI_DEV_{column}{{{labels}}} {value} {(1772409600 + 300 * n) * 1000}\n"
        for n, value in enumerate(values)
    )


MANGLED = {
    "unindented": re.sub(r"(?m)^ +", "", LISTING),
    "squeezed": re.sub(r" +", " ", LISTING),
    "tabs": LISTING.replace("    ", "\t"),
    "remarks": LISTING.replace(": Active", ": Active   <-- here"),
    "after_a_fru": " Product Name          : SIM-SERVER\n" + LISTING,
}
FRAGMENTS = {
    "part_of_the_xml": (
        "<remapped_rows>\n<remapped_row_pending>Yes</remapped_row_pending>\n</remapped_rows>\n"
        "<temperature><gpu_temp>41 C</gpu_temp>\n",
        {"remap_pending": True, "temp_c": 41, "cut_off": False},
    ),
    "no_heading": (
        "  Correctable Error : 0\n  Pending : Yes\n  Remapping Failure Occurred : No\n",
        {"remap_pending": True},
    ),
    "first_line_trimmed": (
        "Remapped Rows\n        Pending : No\n    Fan Speed : 40 %\n",
        {"remap_pending": False, "fan_pct": 40},
    ),
    "grep_with_numbers": (
        "210:    Fabric\n211-        State : In Progress\n",
        {"fabric_state": "In Progress"},
    ),
    "module_power_is_not_the_gpus": (
        f"GPU {ADDRESS}\n    Module Power Readings\n        Average Power Draw : 900.00 W\n"
        "    Fan Speed : 40 %\n",
        {"power_w": None},
    ),
    "columns_from_the_command": (
        "$ nvidia-smi --query-gpu=temperature.gpu,fan.speed --format=csv,noheader\n61, 45\n",
        {"temp_c": 61, "fan_pct": 45},
    ),
    "columns_from_the_values": (
        f"0, {UUID}, P0, 61, 271.35 W\n",
        {"pstate": 0, "power_w": 271.35, "temp_c": None},
    ),
    "a_round_wattage_may_be_a_limit": (f"{UUID}, P0, 300.00 W\n", {"power_w": None}),
    "numbers_are_not_taken_for_remap_flags": (
        f"{ADDRESS}, P0, 0, 0, 0, 1\n",
        {"remap_failure": None},
    ),
    "one_column": ("clocks_event_reasons.active\n0x0000000000000088\n", {"hw_power_brake": True}),
    "reset_in_place_of_a_value": ("0, [GPU requires reset]\n", {"recovery_action": "Reset"}),
    "action_by_index": ("3, Reset\n", {"gpu": "gpu3", "recovery_action": "Reset"}),
    "action_by_temperature": ("41, Reset\n", {"gpu": "unidentified-gpu"}),
    "action_by_uuid": (f"{UUID}, Drain P2P\n", {"gpu": UUID, "recovery_action": "Drain P2P"}),
    "action_by_model": ("0, NVIDIA L4, Reboot\n", {"gpu": "gpu0", "recovery_action": "Reboot"}),
    "action_among_others": (f"{ADDRESS}, Reset, P0\n", {"pstate": 0, "recovery_action": "Reset"}),
    "none_may_answer_any_query": (f"{UUID}, P0, None\n", {"recovery_action": None}),
}
OTHERS = {
    "unknown_action": "gpu_recovery_action\nNone\nSome New Action\n",
    "words_after_actions": "gpu_recovery_action\nNone\nNone\n\nThanks\n",
    "listing": LISTING,
    "long_state": series("GPU_TEMP", [60, *[94] * 288, 60]),
    "flapping": series("GPU_TEMP", [94, 94, 60, 60] * 72),
    "other_tools": "Inlet, 220.50 W\n0000:19:00.0, up\nhost,temperature.inlet\nnode1,24\n"
    "[    0.000000] Linux version 6.8.0 (simulated)\n",
    "two_bare_queries": f"{UUID}, P0\n{UUID}, 271.35 W\n",
    "mangled_row": f"index, uuid, pstate\n0, {UUID}\n1, {UUID[:-1]}2, P8\n",
    "bad_field": 'Field "clocks_event_reasons.active" is not a valid field to query.\n',
    "error_between_rows": f"pci.bus_id, pstate\n{ADDRESS}, P0\n"
    "Unable to determine the device handle for GPU1: 0000:31:00.0: Unknown Error\n"
    "00000000:49:00.0, P8\n",
    "short_and_whole_name": f"|   0  NVIDIA GeForce ...  Off  | {ADDRESS} Off |  N/A |\n"
    f"name, pci.bus_id\nNVIDIA GeForce RTX 4090, {ADDRESS}\n",
}
ACTIONS = "0, None\n1, Reset\n"
# In each, the GPU with index 1 asks for a reset, and GPU 0 for nothing.
RESETS = {
    "after_bare_rows": f"0, {UUID}, P0\n{ACTIONS}",
    "after_as_many_headings": f"index, temperature.gpu\n0, 40\n1, 41\n\n{ACTIONS}",
    "after_unanswered_cells": f"index, fan.speed\n0, [N/A]\n1, [N/A]\n{ACTIONS}",
    "after_processes": f"pid, process_name, used_gpu_memory [MiB]\n7, python, 5 MiB\n{ACTIONS}",
    "after_models": f"0, NVIDIA L4, None\n1, NVIDIA L4, None\n{ACTIONS}",
    "after_uuids": f"{UUID}, None\n{ACTIONS}",
    "before_models": "0, None\n\n0, NVIDIA L4, None\n1, NVIDIA L4, Reset\n",
    "around_a_placeholder": "0, None\n2, [Not Supported]\n1, Reset\n",
    "models_out_of_order": "1, NVIDIA A100-SXM4-80GB, Reset\n0, Tesla T4, None\n",
    "indented": "\t0, None\n    1, Reset\n",
    "under_a_typed_title": f"gpu, recovery action\n{ACTIONS}",
    "apart_from_another_table": f"step, owner\n\n{ACTIONS}",
}
NO_RESETS = {
    "all_none": "0, None\n1, None\n",
    "no_gpu_named": "switch, Reset\n4, Reset, by the operator\nInlet, Reset, 220.50 W\n",
    "measures_of_a_host": "node1, Reboot, 512 MiB, 40 %\n",
    "adapter": "NVIDIA ConnectX-7, Reboot\n1, NVIDIA Quantum-2 QM9700, Reboot\n",
    "remark": "NVIDIA driver updated, Reboot\nNVIDIA H100 was swapped, Reboot\n",
    "runbook": "Step, Action\n1, Drain\n2, Reboot\n",
    "tickets": f"ticket, gpu, action taken\nT-1, {UUID}, Reset\n",
}
# What stands above and before each action, for every way to ask for it.
ACTION_FORMS = {
    "one_column": ("gpu_recovery_action\n", ""),
    "under_its_command": (
        "$ nvidia-smi --query-gpu=gpu_recovery_action --format=csv,noheader\n",
        "",
    ),
    "with_a_header": ("index, gpu_recovery_action\n", "{}, "),
    "bare": ("", "{}, "),
}
EACH_ACTION = {
    f"{form} {action}": f"{top}{before.format(0)}None\n{before.format(1)}{action}\n"
    for form, (top, before) in ACTION_FORMS.items()
    for action in nvidia_smi_columns.ACTIONS
}
BANNER = "[    0.000000] Linux version 6.8.0 (simulated)\n"
TEXTS = MANGLED | {name: text for name, (text, _) in FRAGMENTS.items()} | OTHERS | RESETS
TEXTS |= {name: BANNER + text for name, text in NO_RESETS.items()} | EACH_ACTION


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    with open_each(write_each(tmp_path_factory.mktemp("smi"), TEXTS)) as cases:
        yield lambda name, table, columns="*": cases[name].rows(
            f"SELECT {columns} FROM {table} WHERE capture_id = $capture ORDER BY ALL"
        )


@pytest.mark.parametrize("name", MANGLED)
def test_a_mangled_listing_reads_as_the_clean_one(name, rows):
    columns = "* EXCLUDE (capture_id, source_id, line, lines)"
    clean = rows("listing", "gpu_reading", columns)
    assert len(clean) == 4
    assert rows(name, "gpu_reading", columns) == clean


@pytest.mark.parametrize("name", FRAGMENTS)
def test_fragment(name, rows):
    expected = FRAGMENTS[name][1]
    assert rows(name, "gpu_reading", ", ".join(expected)) == [expected]


def test_columns_that_cannot_be_named_are_reported(rows):
    assert rows("columns_from_the_values", "source", "status, detail") == [
        {"status": "partial", "detail": "with no header, 1 of its 5 columns cannot be named"}
    ]


@pytest.mark.parametrize("name", RESETS)
def test_a_headerless_recovery_action_is_read(name, rows):
    read = rows(name, "gpu_reading", "gpu, recovery_action")
    actions = {(row["gpu"], row["recovery_action"]) for row in read if row["recovery_action"]}
    assert actions == {("gpu0", "None"), ("gpu1", "Reset")}


@pytest.mark.parametrize("name", EACH_ACTION)
def test_every_recovery_action_is_read_in_every_form(name, rows):
    summary = f"The driver asks for this recovery action: {name.partition(' ')[2]}"
    assert rows(name, "finding", "verdict, summary") == [{"verdict": "reset", "summary": summary}]


def test_an_unknown_recovery_action_is_not_health(rows):
    assert rows("unknown_action", "finding", "verdict") == [{"verdict": "inconclusive"}]
    assert rows("words_after_actions", "finding") == []


@pytest.mark.parametrize("name", NO_RESETS)
def test_the_word_reset_alone_is_no_recovery_action(name, rows):
    assert rows(name, "gpu_reading", "recovery_action") == []


def test_an_action_under_a_foreign_header_is_not_dropped_unsaid(rows):
    assert "not nvidia-smi's" in rows("tickets", "parse_issue", "message")[0]["message"]


def test_headerless_rows_of_another_shape_start_another_answer(rows):
    assert rows("two_bare_queries", "gpu_reading", "line, pstate, power_w") == [
        {"line": 1, "pstate": 0, "power_w": None},
        {"line": 2, "pstate": None, "power_w": 271.35},
    ]


def test_a_short_row_does_not_end_a_headed_answer(rows):
    assert rows("mangled_row", "gpu_sighting", "gpu_index") == [{"gpu_index": 1}]


def test_a_wrong_query_is_a_failed_capture_and_no_driver_fault(rows):
    assert rows("bad_field", "source", "status") == [{"status": "failed_capture"}]
    assert rows("bad_field", "smi_error") == []


def test_other_tools_tables_invent_no_gpu(rows):
    assert rows("other_tools", "gpu_sighting") == []
    assert {"kind": "nvidia_smi"} not in rows("other_tools", "source", "kind")


def test_a_lost_gpu_does_not_cost_the_rows_after_it(rows):
    assert [row["pstate"] for row in rows("error_between_rows", "gpu_reading")] == [0, 8]


def test_a_whole_model_name_replaces_a_shortened_one(rows):
    assert {"model": "NVIDIA GeForce RTX 4090"} in rows(
        "short_and_whole_name", "component", "model"
    )


def test_a_state_in_288_samples_is_one_interval(rows):
    (event,) = rows("long_state", "event")
    (finding,) = rows("long_state", "finding")
    assert (str(event["first_at"]), str(event["last_at"])) == (
        "2026-03-02 00:05:00",
        "2026-03-03 00:00:00",
    )
    assert (finding["first_at"], finding["last_at"]) == (event["first_at"], event["last_at"])


def test_a_state_that_comes_and_goes_is_one_flapping_finding(rows):
    (event,) = rows("flapping", "event")
    (finding,) = rows("flapping", "finding")
    assert event["title"] == "GPU at its temperature limit, flapping"
    assert "flapping 72 times, about every 20 min" in finding["summary"]
