"""smartctl's text for ATA, SAS and NVMe drives, with either form of the attribute table."""

import re
from collections.abc import Iterator

from ...base.values import Converter, Fields, integer, name
from ...tables.drives import DriveReading, SmartAttribute
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document
from .smartctl_logs import LOG_SIGNATURE, LONGEST_ROW, logs

SIGNATURE = (
    r"^[\s>]*(smartctl \d+\.\d+ |=== START OF .*(SMART DATA|INFORMATION) SECTION|ID# ATTRIBUTE_NAME"
    r"|SMART (overall-health|Health Status:)|SMART/Health Information"
    r"|\d{1,3}\s[\w/-]+\s+(0x[0-9a-f]{4}|[P-][O-][S-][R-][C-][K-]\+?)\s+\d{3}\s+\d{3}\s"
    r"|Critical Warning: +0x|Media and Data Integrity Errors:|Available Spare:"
    r"|Elements in grown defect list:|Error counter log:|Smartctl open device"
    rf"|{LOG_SIGNATURE})"
)
ATTRIBUTE = re.compile(
    r"(?P<id>\d{1,3})\s+(?P<name>\S+)\s+(?P<flags>0x[0-9a-f]{4}|[POSRCK+-]{6,7})\s+"
    r"(?P<value>[\d-]+)\s+[\d-]+\s+(?P<threshold>[\d-]+)\s+"
    r"(?:(?P<type>Pre-fail|Old_age)\s+\S+\s+)?(?P<failed>\S+)\s+(?P<raw>\S.*)"
)
# The last of seven columns in a SAS error table counts uncorrected errors.
SAS_ERRORS = re.compile(r"(?:read|write|verify):(?:\s+\S+){6}\s+(\d+)\s*$")
TOOL_ERROR = re.compile(
    r"Smartctl open device.*failed|Unable to detect device type|Device is in (STANDBY|SLEEP)"
    r"|SMART support is:\s+(Unavailable|Disabled)|Read .*SMART.* failed"
    r"|please (try adding|specify)",
    re.IGNORECASE,
)
COMMAND = re.compile(r"\bsmartctl[ _]-|\bsmartctl /dev")
# `smartctl -H` names the NVMe warning bits, from the lowest up, and prints no value.
WARNING_LINES = (
    "- available spare has fallen",
    "- temperature is above or below",
    "- NVM subsystem reliability",
    "- media has been placed in read only",
    "- volatile memory backup",
    "- persistent memory region",
)
NO_HEALTH_DATA = "it holds no SMART health data"


def _passed(text: str | None) -> bool | None:
    verdict = (text or "").strip()
    if verdict.startswith(("PASSED", "OK")):
        return True
    if verdict.lower().startswith("warning"):  # Such as heat, which is no fault of the medium.
        return None
    # A SAS drive gives its reason in place of FAILED. Anything else was cut off or is unknown.
    return False if re.search(r"(?i)fail|exceeded|asc=", verdict) else None


def _solid_state(text: str | None) -> bool:
    return "Solid" in (text or "")


def device_in(command: str) -> str | None:
    """The drive that a command line, or a file named after one, asks about."""
    path = re.search(r"[/.]dev[/.](nvme\d+|sd[a-z]{1,3}|sg\d+|bus[/.]\d+)", command)
    raid_port = re.search(r"-d[ _]?((?:sat\+)?[a-z3]+,[\d,/]+)", command)
    if path is None:
        return None
    return f"/dev/{path[1].replace('.', '/')}" + (f" [{raid_port[1]}]" if raid_port else "")


KEYS: dict[str, tuple[str, Converter]] = {
    "device model": ("model", name),
    "model number": ("model", name),
    "product": ("model", name),
    "serial number": ("serial", name),
    "firmware version": ("firmware", name),
    "revision": ("firmware", name),
    "smart overall-health self-assessment test result": ("passed", _passed),
    "smart health status": ("passed", _passed),
    "power on hours": ("power_on_hours", integer),
    "critical warning": ("critical_warning", integer),
    "available spare": ("spare_pct", integer),
    "available spare threshold": ("spare_threshold_pct", integer),
    "percentage used": ("used_pct", integer),
    "percentage used endurance indicator": ("used_pct", integer),
    "media and data integrity errors": ("media_errors", integer),
    "elements in grown defect list": ("grown_defects", integer),
    "temperature": ("temperature_c", integer),
    "current drive temperature": ("temperature_c", integer),
    "error information log entries": ("error_log_entries", integer),
    "rotation rate": ("solid_state", _solid_state),
    "accumulated power on time, hours": ("power_on_hours", lambda text: integer((text or "")[8:])),
}
HEALTH_COLUMNS = {
    "passed",
    "too_hot",
    "critical_warning",
    "spare_pct",
    "media_errors",
    "grown_defects",
}
IDENTITY = {"model", "serial", "firmware", "solid_state"}


@parser("smart", SIGNATURE)
def drives(document: Document) -> Iterator[Row]:
    report: list[tuple[int, str]] = []
    seen: set[str] = set()
    device = device_in(document.hint)
    for number, whole in document:
        text = whole.lstrip("> \t").rstrip()
        # A paste may lack the banners, so a field that repeats starts the next drive.
        key = text.partition(":")[0].lower()
        attribute = ATTRIBUTE.match(text)
        field = KEYS[key][0] if key in KEYS else attribute["id"] if attribute else None
        field = None if field == "temperature_c" else field  # Other tools print one too.
        names_a_drive = field in ("model", "serial") and seen - IDENTITY
        command = COMMAND.search(text) and device_in(text[:LONGEST_ROW])
        if field in seen or names_a_drive or command or re.match(r"smartctl \d+\.\d+ ", text):
            rows = list(_drive(report, device, required=False))
            yield from rows
            report, seen, device = [], set(), command or (None if rows else device)
        if field:
            seen.add(field)
        if text:
            report.append((number, text))
    yield from _drive(report, device, required=True)


def _drive(report: list[tuple[int, str]], device: str | None, required: bool) -> Iterator[Row]:
    if not report:
        return
    start = report[0][0]
    fields, named_bits = Fields(), Fields()
    attributes = []
    failure = None
    for number, text in report:
        key, _, value = text.partition(":")
        if key.lower() in KEYS:
            column, convert = KEYS[key.lower()]
            fields.set(column, convert(value), number)
            if column == "passed" and "temperature exceeded" in value.lower():
                fields.set("too_hot", True, number)
        elif attribute := ATTRIBUTE.match(text):
            attributes.append(_attribute(attribute, number, start))
        elif errors := SAS_ERRORS.match(text):
            fields.add("media_errors", integer(errors[1]), number)
        elif text.startswith("number of hours powered up"):
            fields.set("power_on_hours", integer(text.partition("=")[2].partition(".")[0]), number)
        elif text.startswith(WARNING_LINES):
            bit = next(n for n, words in enumerate(WARNING_LINES) if text.startswith(words))
            named_bits.add("critical_warning", 1 << bit, number)
        elif TOOL_ERROR.search(text[:LONGEST_ROW]):
            failure = failure or ParseIssue(number, " ".join(text.split()), failed_capture=True)
    for column, bits in named_bits.values.items():
        fields.set(column, bits, named_bits.lines[column])
    for row in attributes:
        if row.name.startswith("Power_On_Hours"):
            fields.set("power_on_hours", row.raw_value, row.line)
    logged = list(logs(report, start))
    has_health = bool(attributes or logged or HEALTH_COLUMNS & fields.values.keys())
    # Other tools print a model too, so one counts alone only under smartctl's own heading.
    is_named = "model" in fields.values and any("INFORMATION SECTION" in text for _, text in report)
    if has_health or is_named:
        yield DriveReading(start, fields.lines, device, **fields.values)
        yield from attributes
        yield from logged
    is_bare = required and any(re.match(r"smartctl \d|=== START|ID# ", text) for _, text in report)
    if not has_health and (failure or is_named or is_bare):
        yield failure or ParseIssue(None, NO_HEALTH_DATA, failed_capture=True)


def _attribute(match: re.Match[str], line: int, drive_line: int) -> SmartAttribute:
    return SmartAttribute(
        line=line,
        drive_line=drive_line,
        id=int(match["id"]),
        name=match["name"],
        prefail=match["type"] == "Pre-fail" or match["flags"].startswith("P"),
        value=integer(match["value"]),
        threshold=integer(match["threshold"]),
        failing_now=match["failed"].endswith("NOW"),
        raw_text=match["raw"].strip(),
        raw_value=integer(match["raw"].split()[0]),
    )
