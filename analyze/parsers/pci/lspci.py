"""`lspci`, from the bare list to `-nnDvvvxxxx`, and what is left of it after grep."""

import re
from collections.abc import Iterator

from ...base.values import Fields, number, pci_address
from ...tables.pci import PciDevice
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document
from .lspci_devices import ADDRESS, with_gpus

# With -PP, the bridges above a device come before its own bus address.
DEVICE = rf"^[ \t]*({ADDRESS}(?:/{ADDRESS})*) (\w[^:\n]{{2,60}}): (\S.*)"
SIGNATURE = (
    rf"{DEVICE}|^[ \t]*(Lnk(Cap|Sta):[^\n]*Width x\d|([CU]ESta|ACSCtl):\s+(RxErr|DLP|SrcValid)[+-]"
    r"|Kernel driver in use: (nvidia|nouveau)\s)"
)
DEVICE_LINE = re.compile(DEVICE)
COMMAND = re.compile(rf"\blspci\b(?:[^|]{{0,60}}?-\w{{0,8}}s ?({ADDRESS}))?")
DETAIL = re.compile(
    r"Lnk(?P<link>Cap|Sta):.{0,40}?Speed (?P<speed>[^\s,]+)(?P<slow> \(downgraded\))?"
    r".{0,20}?Width x(?P<width>\d{1,3})(?P<narrow> \(downgraded\))?"
    r"|Bus: primary=\w+, secondary=(?P<bus>[0-9a-f]{2})"
    r"|Kernel driver in use: (?P<driver>\S+)"
    r"|Physical Slot: (?P<slot>.{1,40})"
    r"|(?:Flags: .*)?IOMMU group:? (?P<group>\d{1,6})"
    r"|Capabilities: (?P<denied><access denied>)"
    r"|Capabilities: \[\w+\] Express \S+ (?P<port>Root|Upstream|Downstream) Port"
    r"|(?:Region (?P<region>\d): )?(?P<unassigned>Memory at <(?:unassigned|ignored)>)"
    r"|(?P<register>[CU]E(?:Sta|Msk)|ACSCtl):(?P<flags>.*)"
    r"|(?P<silent>!!! Unknown header type 7f)"
    r"|Capabilities: .{0,20}(?P<virtual>Single Root I/O Virtualization)"
)
FLAG = re.compile(r"\b(\w+)\+")
MORE_FLAGS = re.compile(r"(?:\w+[+-] ?)+")
STATUS_COLUMNS = {"CE": "corrected_bits", "UE": "uncorrected_bits"}
# Hex dumps are skipped in bulk: they are nine lines in ten of a bug report's listing.
HEX_ROWS = re.compile(r"^(?:[0-9a-f]{2,3}: [0-9a-f]{2} .*\n)++", re.MULTILINE)


class _Device(Fields):
    def __init__(self, line: int, address: str | None = None) -> None:
        super().__init__()
        self.line = line
        self.registers: dict[str, tuple[int, list[str]]] = {}
        self.past_own_regions = False
        self.set("address", pci_address(address), line)

    def row(self) -> PciDevice:
        for kind, column in STATUS_COLUMNS.items():
            if status := self.registers.get(f"{kind}Sta"):
                masked = self.registers.get(f"{kind}Msk", (0, []))[1]
                self.set(column, [bit for bit in status[1] if bit not in masked], status[0])
        if acs := self.registers.get("ACSCtl"):
            self.set("acs_controls", acs[1], acs[0])
        return PciDevice(self.line, self.lines, **self.values)

    def has(self, detail: re.Match[str]) -> bool:
        """A detail that comes again belongs to another device, or to another reading."""
        link = {"Cap": "max_width", "Sta": "width"}.get(detail["link"])
        return link in self.values or detail["register"] in self.registers


@parser("lspci", SIGNATURE, sections=r"lspci (?!-\w*t)")
def devices(document: Document) -> Iterator[Row]:
    found: list[_Device] = []
    device = denied = None
    # In a paste, the section's title is the command, which may name the device.
    asked_about = command[1] if (command := COMMAND.search(document.hint)) else None
    open_flags: list[str] | None = None
    for line, raw in document.without(HEX_ROWS):
        text = raw.strip()
        if heading := DEVICE_LINE.match(text):
            found.append(device := _start_device(heading, line))
        elif detail := DETAIL.match(text):
            if not device or device.has(detail):
                # grep may keep the details of devices whose heading it dropped. Skip those.
                if device and "name" in device.values:
                    open_flags = None
                    continue
                found.append(device := _Device(line, asked_about))
            _add_detail(device, detail, line)
            denied = denied or (line if detail["denied"] else None)
            open_flags = device.registers[detail["register"]][1] if detail["register"] else None
        elif open_flags is not None and MORE_FLAGS.fullmatch(text):
            open_flags += FLAG.findall(text)  # Newer versions wrap the AER registers.
        else:
            open_flags = None
            if command := COMMAND.search(text):
                device, asked_about = None, command[1]
    yield from with_gpus([device.row() for device in found])
    if denied:
        yield ParseIssue(denied, "lspci ran without root, so it shows no link details")


def _start_device(heading: re.Match[str], line: int) -> _Device:
    first, *below = heading[1].split("/")
    domain = first[:-7] if below and below[-1].count(":") == 1 else ""
    device = _Device(line, domain + [first, *below][-1])
    revision = re.search(r"\(rev (\w\w)\)", heading[3])
    device.set("class_name", heading[2], line)
    device.set("name", re.sub(r" \((rev|prog-if) .*", "", heading[3])[:200], line)
    device.set("revision", revision[1] if revision else None, line)
    device.set("silent", True if revision and revision[1] == "ff" else None, line)
    return device


def _add_detail(device: _Device, detail: re.Match[str], line: int) -> None:
    device.set("driver", detail["driver"], line)
    device.set("slot", detail["slot"], line)
    device.set("port_type", detail["port"], line)
    device.set("iommu_group", int(detail["group"]) if detail["group"] else None, line)
    device.set("silent", True if detail["silent"] else None, line)
    device.past_own_regions |= bool(detail["virtual"])
    if detail["link"]:
        prefix = "max_" if detail["link"] == "Cap" else ""
        device.set(f"{prefix}speed_gts", number(detail["speed"]), line)
        device.set(f"{prefix}width", int(detail["width"]), line)
        device.set("marked_slow", True if detail["slow"] else None, line)
        device.set("marked_narrow", True if detail["narrow"] else None, line)
    elif detail["bus"] and "address" in device.values:
        domain = device.values["address"].split(":")[0]
        device.set("secondary_bus", f"{domain}:{detail['bus']}", line)
    elif detail["unassigned"] and not device.past_own_regions:
        device.set("unassigned_bar", int(detail["region"] or 0), line)
    elif detail["register"]:
        device.registers[detail["register"]] = line, FLAG.findall(detail["flags"])
