"""What the host's parsers give beyond findings: names, times and inventory."""

import time
from datetime import datetime

import pytest

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs.text import Chunk
from gpu_inquest.analyze.parsers import PARSERS
from gpu_inquest.analyze.parsers.bmc import bmc_log
from gpu_inquest.analyze.parsers.document import Document
from gpu_inquest.analyze.parsers.drives.smartctl_text import device_in
from gpu_inquest.analyze.tables.timeline import DatedEvent
from tests.support import write_files

KINDS = {"ipmi", "dmidecode", "smart", "smartd", "host_load", "df", "proc_files", "edac"}
FAILED_GPU = """\
GPU 00000000:19:00.0
    Remapped Rows
        Remapping Failure Occurred : Yes
"""
SLOTS = "".join(
    f"Handle 0x000{n}, DMI type 9, 17 bytes\nSystem Slot Information\n\tDesignation: SLOT{n}\n"
    f"\tCurrent Usage: In Use\n\tBus Address: 0000:{bus}:00.0\n"
    for n, bus in ((1, "31"), (2, "19"))
)


def _events(text):
    rows = bmc_log.entries(Document(Chunk(1, text.encode())))
    return [row for row in rows if isinstance(row, DatedEvent)]


@pytest.mark.parametrize(
    ("stamp", "wall"),
    [
        ("03/02/2026 | 21:00:05", datetime(2026, 3, 2, 21, 0, 5)),
        ("03/02/26 | 09:00:05 PM CEST", datetime(2026, 3, 2, 21, 0, 5)),
        ("13/02/2026 | 21:00:05 -03", datetime(2026, 2, 13, 21, 0, 5)),
        ("02.03.2026 | 21:00:05", datetime(2026, 3, 2, 21, 0, 5)),
        ("2026-03-02 | 21:00:05", datetime(2026, 3, 2, 21, 0, 5)),
        ("01/01/1970 | 00:00:09", None),
        ("01/01/70 | 00:00:09 UTC", None),
        ("Pre-Init |0000000009", None),
        ("31/31/2026 | 21:00:05", None),
    ],
)
def test_every_spelling_of_a_bmc_time(stamp, wall):
    (event,) = _events(f"  1a | {stamp} | Power Supply PS2 Status | Failure detected | Asserted")
    assert (event.kind, event.component, event.first_wall) == ("psu_fault", "psu/2", wall)


def test_a_day_past_twelve_settles_the_order_for_the_whole_log():
    rows = (
        f"{n} | {day}/02/2026 | 09:00:00 | Processor | IERR | Asserted"
        for n, day in enumerate(("03", "13"))
    )
    assert [event.first_wall.month for event in _events("\n".join(rows))] == [2, 2]


@pytest.mark.parametrize(
    ("command", "device"),
    [
        ("sos_commands/ata/smartctl_-a_.dev.sdab", "/dev/sdab"),
        ("$ sudo nvme smart-log /dev/nvme10n1", "/dev/nvme10"),
        ("smartctl -x -d sat+megaraid,12 /dev/bus/0", "/dev/bus/0 [sat+megaraid,12]"),
        ("notes/smart.txt", None),
    ],
)
def test_the_drive_that_a_command_names(command, device):
    assert device_in(command) == device


def test_a_gpu_that_needs_hands_is_given_its_slot(tmp_path):
    write_files(tmp_path, gpu=FAILED_GPU, slots=SLOTS)
    with open_case([[tmp_path]]) as database:
        notes = database.query("SELECT DISTINCT text FROM finding_note WHERE text LIKE '%SLOT%'")
    assert notes == [{"text": "SLOT2"}]


@pytest.mark.parametrize("unit", ["Read SMART ", "1 ", "| ", " ", "a", "-d a", "(|", "smartctl -"])
def test_long_lines_are_read_at_once(unit):
    document = Document(Chunk(1, ((unit * 20_000)[:20_000] + "\n").encode() * 3))
    started = time.process_time()
    for parser in PARSERS:
        if parser.kind in KINDS:
            list(parser.read_document(document))
    assert time.process_time() - started < 2
