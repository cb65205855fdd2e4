"""nvme-cli's `smart-log`, `error-log` and `list`, as text and as JSON."""

import re
from collections.abc import Iterator

from ...base.values import Fields, integer, name
from ...tables.drives import DriveLoggedError, DriveReading
from ...tables.schema import Row
from .. import parser
from ..document import Document, Node
from .smartctl_logs import nvme_status
from .smartctl_text import device_in

TEXT_SIGNATURE = (
    r"^[\s>]*(?:(?:Smart Log|Error Log Entries) for (?:NVME )?device"
    r"|(?:critical_warning|available_spare|percentage_used|media_errors|status_field)\s*: +\d"
    r"|Node +(?:Generic +)?SN +Model)"
)
JSON_SIGNATURE = r'"(?:avail_spare|parm_error_location|ModelNumber)"\s*:'
COLUMNS = {
    "critical_warning": "critical_warning",
    "available_spare": "spare_pct",
    "avail_spare": "spare_pct",
    "available_spare_threshold": "spare_threshold_pct",
    "spare_thresh": "spare_threshold_pct",
    "percentage_used": "used_pct",
    "percent_used": "used_pct",
    "power_on_hours": "power_on_hours",
    "media_errors": "media_errors",
    "num_err_log_entries": "error_log_entries",
}
HEADING = re.compile(r"(?:Smart Log|Error Log Entries) for (?:NVME )?device: ?(?:/dev/)?(\w+)")
COMMAND = re.compile(r"\bnvme (?:smart|error)-log ")
ZERO_CELSIUS_K = 273


@parser("smart", TEXT_SIGNATURE)
def from_text(document: Document) -> Iterator[Row]:
    yield from _listed(document)
    device = device_in(document.hint)
    fields, errors = Fields(), list[DriveLoggedError]()
    has_phase_bit = "phase_tag" not in document.text  # Newer versions print the bit apart.
    for number, text in document:
        key, _, value = (part.strip("> \t") for part in text.partition(":"))
        heading = HEADING.search(text)
        asked = f"/dev/{heading[1]}" if heading else text if COMMAND.search(text) else ""
        repeats = COLUMNS.get(key) in fields.values and key != "num_err_log_entries"
        if repeats or (asked and device_in(asked) != device):
            yield from _drive(device, fields, errors)
            device, fields, errors = device_in(asked), Fields(), []
        if key in COLUMNS:
            fields.set(COLUMNS[key], integer(value), number)
        elif key == "temperature":
            fields.set("temperature_c", _celsius(value), number)
        elif key == "error_count":
            fields.set("error_log_entries", integer(value), number)
        elif key == "status_field" and (field := integer(value)):
            status = nvme_status(field, has_phase_bit=has_phase_bit)
            description = re.search(r"\(([^:)]*)", value)
            errors.append(DriveLoggedError(number, 0, description and description[1], status))
    yield from _drive(device, fields, errors)


@parser("smart", JSON_SIGNATURE)
def from_json(document: Document) -> Iterator[Row]:
    for top in document.json():
        fields, errors = Fields(), []
        for key, node in top.fields():
            if key in COLUMNS:
                # The verbose form holds each bit beside the value.
                fields.set(COLUMNS[key], (node["value"] or node).integer, node.line)
        if kelvin := top["temperature"].integer:
            fields.set("temperature_c", kelvin - ZERO_CELSIUS_K, top["temperature"].line)
        for entry in top["errors"]:
            count, field = entry["error_count"], entry["status_field"]
            fields.set("error_log_entries", count.integer, count.line)
            if status := nvme_status(field.integer, has_phase_bit=not entry["phase_tag"]):
                errors.append(DriveLoggedError(field.line, 0, None, status))
        yield from _drive(device_in(document.hint), fields, errors)
        yield from _devices(top["Devices"])


def _drive(device: str | None, fields: Fields, errors: list[DriveLoggedError]) -> Iterator[Row]:
    if errors or fields.values.keys() - {"temperature_c"}:
        line = min([*fields.lines.values(), *(error.line for error in errors)])
        yield DriveReading(line, fields.lines, device, solid_state=True, **fields.values)
        yield from (error._replace(drive_line=line) for error in errors)


def _celsius(text: str) -> int | None:
    if kelvin := re.search(r"\((\d{3}) ?K", text):
        return int(kelvin[1]) - ZERO_CELSIUS_K
    return integer(text) if "C" in text else None


def _listed(document: Document) -> Iterator[DriveReading]:
    """`nvme list`. Model names hold spaces, so the dashes under the heading give the columns."""
    heading, spans = "", dict[str, slice]()
    for number, text in document:
        if re.match(r"Node +(?:Generic +)?SN ", heading) and text.startswith("---"):
            cells = (slice(*rule.span()) for rule in re.finditer(r"-+", text))
            spans = {heading[cell].strip(): cell for cell in cells}
        elif spans and text.startswith("/dev/nvme"):
            model, serial, firmware = (
                name(text[spans.get(title, slice(0))]) for title in ("Model", "SN", "FW Rev")
            )
            yield DriveReading(number, {}, device_in(text), model, serial, firmware)
        heading = text


def _devices(devices: Node) -> Iterator[DriveReading]:
    for entry in devices:
        for nested in (entry["Subsystems"], entry["Controllers"]):
            yield from _devices(nested)
        if entry["ModelNumber"]:
            path = entry["DevicePath"].text or f"/dev/{entry['Controller'].text}"
            model, serial, firmware = (
                name(entry[key].text) for key in ("ModelNumber", "SerialNumber", "Firmware")
            )
            yield DriveReading(entry.line, {}, device_in(path), model, serial, firmware)
