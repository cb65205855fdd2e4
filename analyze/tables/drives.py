"""What smartctl and nvme-cli say about drives, from their text and their JSON alike."""

from typing import Annotated, NamedTuple

from .schema import table
from .sources import Line, Lines


@table("drive_reading")
class DriveReading(NamedTuple):
    """One drive's identity and health summary."""

    line: Line
    lines: Lines
    device: Annotated[str | None, "Device path"] = None
    model: Annotated[str | None, "Model"] = None
    serial: Annotated[str | None, "Serial number; NULL if masked"] = None
    firmware: Annotated[str | None, "Firmware version"] = None
    passed: Annotated[bool | None, "The drive's own health verdict"] = None
    power_on_hours: Annotated[int | None, "Hours powered on"] = None
    critical_warning: Annotated[int | None, "NVMe warning bits"] = None
    spare_pct: Annotated[int | None, "NVMe spare capacity left"] = None
    spare_threshold_pct: Annotated[int | None, "The least spare that the vendor allows"] = None
    used_pct: Annotated[int | None, "Rated endurance used"] = None
    media_errors: Annotated[int | None, "Unrecovered errors (NVMe and SAS)"] = None
    grown_defects: Annotated[int | None, "SAS sectors reallocated in service"] = None
    temperature_c: Annotated[int | None, "Temperature (NVMe and SAS)"] = None
    error_log_entries: Annotated[int | None, "NVMe commands that ever ended in an error"] = None
    solid_state: Annotated[bool | None, "It has no platters"] = None
    too_hot: Annotated[bool | None, "A SAS drive gives heat as its reason for not passing"] = None


@table("smart_attribute")
class SmartAttribute(NamedTuple):
    """One row of an ATA attribute table."""

    line: Line
    drive_line: Annotated[int, "The `line` of its drive_reading"]
    id: Annotated[int, "Attribute number"]
    name: Annotated[str, "Attribute name; vendors reuse numbers"]
    prefail: Annotated[bool, "Reaching the threshold predicts failure"]
    value: Annotated[int | None, "Normalised value; lower is worse"]
    threshold: Annotated[int | None, "The vendor's limit for `value`"]
    failing_now: Annotated[bool, "smartctl marks it as at its threshold"]
    raw_text: Annotated[str, "Raw value as printed"]
    raw_value: Annotated[int | None, "The first number in raw_text"]


@table("drive_self_test")
class DriveSelfTest(NamedTuple):
    """An entry of a drive's self-test log."""

    line: Line
    drive_line: Annotated[int, "The `line` of its drive_reading"]
    test: Annotated[str, "Kind of test, such as Extended offline"]
    status: Annotated[str, "How it ended, in smartctl's words"]
    power_on_hours: Annotated[int | None, "The drive's age then; ATA and SAS wrap at 65536"]


@table("drive_logged_error")
class DriveLoggedError(NamedTuple):
    """An entry of a drive's own error log."""

    line: Line
    drive_line: Annotated[int, "The `line` of its drive_reading"]
    description: Annotated[str | None, "ATA error bits, such as UNC or ICRC, or the NVMe status"]
    nvme_status: Annotated[int | None, "NVMe status code type times 256, plus the status code"]
    power_on_hours: Annotated[int | None, "The drive's age then; ATA wraps at 65536"] = None
