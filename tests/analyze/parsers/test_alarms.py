"""Alarming lines that no pattern knows: their prefixes, their templates, and their counts."""

import itertools
import random

import pytest

from gpu_inquest import rules
from gpu_inquest.analyze.inputs.text import Chunk
from gpu_inquest.analyze.parsers.logs import alarm_lines
from gpu_inquest.analyze.parsers.logs.alarm_signs import read_alarm, template_of
from gpu_inquest.analyze.parsers.logs.kernel_log import kernel_log
from gpu_inquest.analyze.parsers.logs.log_prefixes import split_line
from gpu_inquest.analyze.tables.logs import LogAlarm, LogHit

MESSAGE = "acmenic 0000:19:00.0: Doorbell failed"


@pytest.mark.parametrize(
    ("prefix", "level"),
    [
        ("", None),
        ("[   12.345678] ", None),
        ("<3>[   12.345678] ", 3),
        ("[   12.345678][ T1234] ", None),
        ("kern  :crit  : [   12.345678] ", 2),
        ("4,812,12345678,-;", 4),
        ("[Mon Mar  2 03:01:07 2026] ", None),
        ("2026-03-02T03:01:07,123456+01:00 ", None),
        ("Mar  2 03:01:07 node17 kernel: ", None),
        ("Mar  2 03:01:07 NODE kernel: [   12.345678] ", None),
        ("2026-03-02T03:01:07.123456+0100 node17 kernel: <2>[   12.345678] ", 2),
        ("1772420467.123456 node17 kernel: ", None),
    ],
)
def test_every_form_of_the_kernels_log_gives_the_same_message(prefix, level):
    assert split_line(prefix + MESSAGE, "kernel_log") == (prefix, MESSAGE, "kernel", level)


@pytest.mark.parametrize(
    ("line", "log", "message", "writer"),
    [
        (
            "Mar  2 03:01:07 node17 acmed[7]: it failed",
            "kernel_log",
            "acmed[7]: it failed",
            "program",
        ),
        ("Mar  2 03:01:07 node17 acmed: it failed", "kernel_log", "acmed: it failed", "program"),
        ("[    3.000000] systemd[1]: it failed", "kernel_log", "systemd[1]: it failed", "program"),
        ("Mar  2 03:01:07 DGX-01 acmed: it failed", "kernel_log", "acmed: it failed", "program"),
        ("Mar  2 03:01:07 node17 (acmed): failed", "kernel_log", "(acmed): failed", "program"),
        (
            "Mar  2 03:01:07 n1 ad[7]: bad kernel: x",
            "kernel_log",
            "ad[7]: bad kernel: x",
            "program",
        ),
        (
            "2026-03-02 03:01:07,123 ERROR loader: it failed",
            "job_log",
            "ERROR loader: it failed",
            "job",
        ),
        (" 3: [rank3]: KeyError: 'x'", "job_log", "KeyError: 'x'", "job"),
        ("kernel: message repeated 4 times: [ it failed]", "kernel_log", "it failed", "kernel"),
    ],
)
def test_who_wrote_a_line(line, log, message, writer):
    assert split_line(line, log)[1:3] == (message, writer)


@pytest.mark.parametrize(
    ("messages", "template"),
    [
        (
            [
                "mlx5_core 0000:3b:00.0 eth2: ring 7 failed (-5)",
                "mlx5_core 0000:dc:00.1 ens1f0np0: ring 12 failed (-110)",
            ],
            "mlx5_core *: ring * failed (*)",
        ),
        (
            [
                "acmefs (sda): bad inode in /data/alice/x",
                "acmefs (nvme0n1p2): bad inode in /home/bob",
            ],
            "acmefs (*): bad inode in *",
        ),
        (
            [
                "BUG: Bad map in process trainer  pfn:1a4c3f2",
                "BUG: Bad map in process vllm pfn:ffffffff",
            ],
            "BUG: Bad map in process * pfn:*",
        ),
        (
            ["acmefs: lost gpu-alpha-17.example.org", "acmefs: lost 192.0.2.9"],
            "acmefs: lost *",
        ),
    ],
)
def test_numbers_addresses_and_names_are_masked_whole(messages, template):
    assert {template_of(message) for message in messages} == {template}


@pytest.mark.parametrize(
    "message",
    [
        "acmefs (sda): re-mounted. Opts: errors=remount-ro",
        "acmeraid 0000:65:00.0: scrub done with 0 uncorrectable errors",
        "acmeraid 0000:65:00.0: Uncorrectable errors : 0",
        "acmeraid 0000:65:00.0: Command timeout set to 30 seconds",
        "acmenic 0000:19:00.0: Error reporting enabled",
        "acmefs: opened /var/crash/fatal-error.log",
        " acme_handle_fault+0x13f/0x160 [acme]",
        "pcieport 0000:16:01.0: DPC: error containment capabilities: Int Msg #0, PoisonedTLP+",
    ],
)
def test_an_alarming_word_that_reports_nothing(message):
    assert read_alarm(message.strip(), "kernel") is None


@pytest.mark.parametrize(
    "message",
    [
        "acmenic: link 0 fatal error",
        "acmenic: queue 0 timeout",
        "acmenic: reset of 0000:19:00.0 failed",
        "acmenic: reset failed: no answer from the firmware",
        "acmenic: uncorrectable error on bank: 0",
        "acmenic: timeout polling the mailbox",
        "acmenic: uncorrectable error threshold exceeded",
        "acmenic: mailbox error=7",
        "acmenic: unhandled exception in the firmware",
        "[Firmware Bug]: fatal error with no record",
    ],
)
def test_a_fault_that_looks_like_a_harmless_phrase(message):
    signs = read_alarm(message, "kernel").signs
    assert {"words of a grave failure", "words of a hang or a loss", "words of failure"} & {*signs}


def test_noise_has_its_reason_and_source():
    rows = rules.catalog("log_noise").to_pylist()
    assert rows and all(row["reason"] and row["source"] for row in rows)


def test_a_sign_has_one_weight():
    signs = rules.catalog("alarm_sign").to_pylist()
    assert len({sign["sign"] for sign in signs}) == len({(s["sign"], s["weight"]) for s in signs})


def counts(messages, lines_in_a_chunk=10_000):
    """The lines that the parser counts, by template and address."""
    lines = [f"[{5000 + n / 1000:12.6f}] {message}\n" for n, message in enumerate(messages)]
    chunks = [
        Chunk(start + 1, "".join(lines[start : start + lines_in_a_chunk]).encode())
        for start in range(0, len(lines), lines_in_a_chunk)
    ]
    templates, found, rows = {}, {}, 0
    for item in kernel_log(chunks):
        if isinstance(item, LogAlarm):
            templates[str(item.code)] = item.template
        elif getattr(item, "row_type", None) is LogHit:
            for hit in item.rows.to_pylist():
                if hit["kind"] == "alarm":
                    key = templates[hit["code"]], hit["address"]
                    found[key] = found.get(key, 0) + hit["lines"]
                    rows += 1
    return found, rows


def test_a_storm_is_counted_exactly_in_a_few_rows():
    messages = [f"acmenic 0000:{n % 2}9:00.0: ring {n % 50} timed out" for n in range(60_000)]
    messages[31_234] = "acmenic 0000:f9:00.0: ring 7 timed out"
    found, rows = counts(messages)
    template = "acmenic *: ring * timed out"
    assert found == {
        (template, "0000:09:00.0"): 29_999,
        (template, "0000:19:00.0"): 30_000,
        (template, "0000:f9:00.0"): 1,
    }
    assert rows < 100


def test_one_error_among_a_storm_of_none():
    messages = ["acmeraid 0000:65:00.0: 0 uncorrectable errors found"] * 30_000
    messages[15_555] = "acmeraid 0000:65:00.0: 3 uncorrectable errors found"
    found, _ = counts(messages)
    assert found == {("acmeraid * uncorrectable errors found", "0000:65:00.0"): 1}


def test_faults_among_lines_that_each_hold_a_random_name():
    dice = random.Random(1)
    names = ("".join(dice.choices("ghjkmnpqrstvwxz", k=10)) for _ in range(30_000))
    messages = [f'acmed[9]: scrub of "{name}" found 0 uncorrectable errors' for name in names]
    messages[15_555] = messages[15_555].replace(" 0 ", " 3 ")
    messages[25_555] = MESSAGE
    found, rows = counts(messages)
    assert sorted(found.values()) == [1, 1] and rows == 2


def test_a_quoted_address_in_a_storm_is_no_mere_name():
    messages = ["acmed[9]: failed to reach the store"] * 6000
    for n in (1, 2, 3):
        messages[1000 * n] = f'acmed[9]: GPU "0000:{n}9:00.0" has an uncorrectable error'
    found = {address: lines for (_, address), lines in counts(messages)[0].items() if address}
    assert found == {f"0000:{n}9:00.0": 1 for n in (1, 2, 3)}


def test_one_bad_status_among_many_harmless_ones():
    messages = [f"nvme0: Admin Cmd(0x6), I/O Error (sct 0x0 / sc 0x{n})" for n in "2" * 50 + "6"]
    assert list(counts(messages)[0].values()) == [1]


def test_a_sign_at_the_start_of_a_message_is_found_behind_its_stamp():
    assert list(counts(["ata3.00: disabled"])[0].values()) == [1]


def test_an_unknown_line_inside_a_storm_of_known_ones():
    messages = ["NVRM: Xid (PCI:0000:19:00): 13, pid=4242, Graphics Exception: error"] * 30_000
    messages[15_555] = MESSAGE
    assert counts(messages)[0] == {("acmenic *: Doorbell failed", "0000:19:00.0"): 1}


def test_past_the_most_templates_only_the_alarming_words_are_kept(monkeypatch):
    monkeypatch.setattr(alarm_lines, "MOST_TEMPLATES", 2)
    messages = [f"acme: {name} failed" for name in ("north", "south", "west", "up")]
    found, _ = counts([*messages, "acme: the rest is corrupt"])
    assert {template: lines for (template, _), lines in found.items()} == {
        "acme: north failed": 1,
        "acme: south failed": 1,
        "* failed *": 2,
        "* corrupt *": 1,
    }


def test_a_programs_lines_about_many_pods_are_counted_in_a_few_rows(monkeypatch):
    monkeypatch.setattr(alarm_lines, "MANY_ALARMS", 100)
    names = map("".join, itertools.product("ghjkmnpq", repeat=3))
    messages = [f'kubelet[7]: Error syncing pod="train-{name}"' for name in names]
    messages[200] = 'kubelet[7]: Fatal error for pod="train-ggg"'
    read = []
    monkeypatch.setattr(alarm_lines, "read_alarm", lambda *a: read.append(a) or read_alarm(*a))
    assert counts(messages)[0] == {
        ("kubelet[*]: Error syncing pod=*", None): 511,
        ("kubelet[*]: Fatal error for pod=*", None): 1,
    }
    assert len(read) == 3
