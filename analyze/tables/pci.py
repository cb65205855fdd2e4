"""What lspci says about each PCI function, in the same columns whichever form it came in."""

from typing import Annotated, NamedTuple

from .schema import table
from .sources import Line, Lines


@table("pci_device")
class PciDevice(NamedTuple):
    """One PCI function and its link."""

    line: Line
    lines: Lines
    address: Annotated[str | None, "PCI address; NULL in a fragment with no device line"] = None
    class_name: Annotated[str | None, "PCI class as printed"] = None
    name: Annotated[str | None, "Vendor and device as printed"] = None
    revision: Annotated[str | None, "Revision"] = None
    silent: Annotated[bool, "It reads as all ones: rev ff, or header type 7f"] = False
    driver: Annotated[str | None, "Kernel driver in use"] = None
    slot: Annotated[str | None, "The firmware's name for its physical slot"] = None
    iommu_group: Annotated[int | None, "IOMMU group"] = None
    port_type: Annotated[str | None, "Root, Upstream or Downstream, for a PCIe port"] = None
    secondary_bus: Annotated[str | None, "The bus below a bridge, such as 0000:19"] = None
    speed_gts: Annotated[float | None, "Link speed in use"] = None
    max_speed_gts: Annotated[float | None, "Link speed supported"] = None
    width: Annotated[int | None, "Lanes in use"] = None
    max_width: Annotated[int | None, "Lanes supported"] = None
    marked_slow: Annotated[bool | None, "lspci calls the speed downgraded"] = None
    marked_narrow: Annotated[bool | None, "lspci calls the width downgraded"] = None
    unassigned_bar: Annotated[int | None, "Its first memory region that has no address"] = None
    corrected_bits: Annotated[list[str] | None, "AER bits set in CESta and not masked"] = None
    uncorrected_bits: Annotated[list[str] | None, "AER bits set in UESta and not masked"] = None
    acs_controls: Annotated[list[str] | None, "ACS controls that are on"] = None
