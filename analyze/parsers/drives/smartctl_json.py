"""`smartctl --json`."""

from collections.abc import Iterator

from ...base.values import Fields, integer, name
from ...tables.drives import DriveLoggedError, DriveReading, DriveSelfTest, SmartAttribute
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document, Node
from .smartctl_logs import nvme_status
from .smartctl_text import HEALTH_COLUMNS, NO_HEALTH_DATA

SIGNATURE = (
    r'"(json_format_version|smart_status|ata_smart_attributes'
    r'|nvme_smart_health_information_log)"\s*:'
)

SCSI_WARNING, TEMPERATURE_EXCEEDED = 0x0B, 0x01


@parser("smart", SIGNATURE)
def drives(document: Document) -> Iterator[Row]:
    for top in document.json():
        for drive in list(top) or [top]:
            yield from _drive(drive)


def _drive(drive: Node) -> Iterator[Row]:
    fields = _summary(drive)
    attributes = [
        _attribute(row, number, drive.line)
        for row in drive["ata_smart_attributes"]["table"]
        if (number := row["id"].integer) is not None
    ]
    logged = [*_self_tests(drive), *_errors(drive)]
    has_health = bool(attributes or logged or HEALTH_COLUMNS & fields.values.keys())
    if has_health or "model" in fields.values:
        yield DriveReading(drive.line, fields.lines, **fields.values)
        yield from attributes
        yield from logged
    if not has_health:
        message = next((entry["string"] for entry in drive["smartctl"]["messages"]), drive)
        yield ParseIssue(message.line, message.text or NO_HEALTH_DATA, failed_capture=True)


def _summary(drive: Node) -> Fields:
    nvme = drive["nvme_smart_health_information_log"]
    names = {
        "model": drive["model_name"] or drive["scsi_product"] or drive["product"],
        "serial": drive["serial_number"],
        "firmware": drive["firmware_version"] or drive["scsi_revision"] or drive["revision"],
    }
    counts = {
        "power_on_hours": drive["power_on_time"]["hours"],
        "critical_warning": nvme["critical_warning"] or drive["smart_status"]["nvme"]["value"],
        "spare_pct": nvme["available_spare"],
        "spare_threshold_pct": nvme["available_spare_threshold"],
        "used_pct": nvme["percentage_used"] or drive["scsi_percentage_used_endurance_indicator"],
        "media_errors": nvme["media_errors"],
        "grown_defects": drive["scsi_grown_defect_list"],
        "temperature_c": drive["temperature"]["current"] or nvme["temperature"],
        "error_log_entries": nvme["num_err_log_entries"],
    }
    fields = Fields()
    device, device_type = drive["device"]["name"], drive["device"]["type"].text or ""
    # Drives behind a RAID card share a path, and differ by a type such as `megaraid,3`.
    path = f"{device.text} [{device_type}]" if "," in device_type else device.text
    fields.set("device", path, device.line)
    for column, node in names.items():
        fields.set(column, name(node.text), node.line)
    for column, node in counts.items():
        fields.set(column, node.integer, node.line)
    for _, counters in drive["scsi_error_counter_log"].fields():
        uncorrected = counters["total_uncorrected_errors"]
        fields.add("media_errors", uncorrected.integer, uncorrected.line)
    passed = drive["smart_status"]["passed"]
    reason = drive["smart_status"]["scsi"]
    if reason["asc"].integer != SCSI_WARNING:
        fields.set("passed", passed.flag, passed.line)
    elif reason["ascq"].integer == TEMPERATURE_EXCEEDED:
        fields.set("too_hot", True, passed.line)
    if rotation := drive["rotation_rate"]:
        fields.set("solid_state", rotation.integer == 0, rotation.line)
    return fields


def _self_tests(drive: Node) -> Iterator[DriveSelfTest]:
    ata = drive["ata_smart_self_test_log"]
    tests = [
        *(
            (row["type"], row["status"], row["lifetime_hours"])
            for row in (ata["extended"] or ata["standard"])["table"]
        ),
        *(
            (row["self_test_code"], row["self_test_result"], row["power_on_hours"])
            for row in drive["nvme_self_test_log"]["table"]
        ),
        *(
            (row["code"], row["result"], row["power_on_time"]["hours"])
            for key, row in drive.fields()
            if key.startswith("scsi_self_test_")
        ),
    ]
    for test, result, hours in tests:
        if status := result["string"].text:
            kind = test["string"].text or ""
            yield DriveSelfTest(result["string"].line, drive.line, kind, status, hours.integer)


def _errors(drive: Node) -> Iterator[DriveLoggedError]:
    ata = drive["ata_smart_error_log"]
    for row in (ata["extended"] or ata["summary"])["table"]:
        if description := row["error_description"]:
            yield DriveLoggedError(
                description.line, drive.line, description.text, None, row["lifetime_hours"].integer
            )
    for row in drive["nvme_error_information_log"]["table"]:
        status = row["status_field"]
        code = nvme_status(status["value"].integer, has_phase_bit=False)
        yield DriveLoggedError(status["value"].line, drive.line, status["string"].text, code)


def _attribute(row: Node, number: int, drive_line: int) -> SmartAttribute:
    # `raw.value` is the packed integer; the string is what smartctl makes of it.
    raw = (row["raw"]["string"].text or row["raw"]["value"].text or "").strip()
    return SmartAttribute(
        line=row["name"].line,
        drive_line=drive_line,
        id=number,
        name=row["name"].text or "",
        prefail=bool(row["flags"]["prefailure"].flag),
        value=row["value"].integer,
        threshold=row["thresh"].integer,
        failing_now=row["when_failed"].text == "now",
        raw_text=raw,
        raw_value=integer(raw.partition(" ")[0]),
    )
