"""The self-test and error logs in smartctl's text."""

import re
from collections.abc import Iterator

from ...base.values import integer
from ...tables.drives import DriveLoggedError, DriveSelfTest

TEST_NAME = (
    r"(?:Short|Extended|Conveyance|Selective)(?: offline| captive)?|Offline|Default"
    r"|(?:Back|Fore)ground (?:short|long)"
)
LOG_SIGNATURE = (
    rf"#? ?\d\d? +(?:{TEST_NAME}) +(?:Completed|Failed|Fatal|Aborted|Interrupted)"
    r"|Error \d+ (?:\[\d+\] )?occurred at disk power-on|Num +ErrCount +SQId"
)
# After the status come the share left to test (ATA) or the segment (SAS), then the hours.
SELF_TEST = re.compile(
    rf"#? ?\d\d? (?P<test>{TEST_NAME}) (?P<status>[A-Z]\D*?)"
    r" ?(?:\d?\d0%|(?:-|\d+)(?= \d+ \S+ \[))? (?P<hours>\d+) "
)
ATA_ERROR_AGE = re.compile(r"Error \d+ (?:\[\d+\] )?occurred at disk power-on lifetime: (\d+)")
ATA_ERROR = re.compile(r"[0-9a-f]{2} [0-9a-f -]{17,40} (Error: [A-Z].*)")
NVME_ERROR = re.compile(
    r"\d+ \d+ (?:\d+|-) (?:0x[0-9a-f]{4}|-) (?P<status>0x[0-9a-f]{4}) \S+ \S+ \S+ \S+ ?(?P<said>.*)"
)
LONGEST_ROW = 200


def nvme_status(field: int | None, *, has_phase_bit: bool) -> int | None:
    """The status code and its type, without the flags around them."""
    return None if field is None else (field >> has_phase_bit) & 0x7FF


def logs(
    report: list[tuple[int, str]], drive_line: int
) -> Iterator[DriveSelfTest | DriveLoggedError]:
    age = None
    for number, whole in report:
        text = " ".join(whole[:LONGEST_ROW].split())
        if test := SELF_TEST.match(f"{text} "):
            hours = integer(test["hours"])
            yield DriveSelfTest(number, drive_line, test["test"], test["status"], hours)
        elif occurred := ATA_ERROR_AGE.match(text):
            age = integer(occurred[1])
        elif error := ATA_ERROR.match(text):
            yield DriveLoggedError(number, drive_line, error[1], None, age)
        elif error := NVME_ERROR.match(text):
            status = nvme_status(integer(error["status"]), has_phase_bit=True)
            yield DriveLoggedError(number, drive_line, error["said"] or None, status)
