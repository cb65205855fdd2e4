"""Parts other than GPUs and SMART drives, which have tables of their own."""

from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line


@table("part_sighting")
class PartSighting(NamedTuple):
    """A part that was present at capture. It becomes the component `KIND/NAME`."""

    line: Line
    kind: Annotated[str, "A kind from the part_kind catalog, or host for the machine itself"]
    name: Annotated[str, "Its name, the same in every source", IDENTIFYING]
    address: Annotated[str | None, "PCI address or device path"] = None
    model: Annotated[str | None, "Model"] = None
    serial: Annotated[str | None, "Serial number"] = None
    part_number: Annotated[str | None, "Part number"] = None
    firmware: Annotated[str | None, "Firmware version"] = None
