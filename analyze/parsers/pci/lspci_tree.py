"""`lspci -t` and `-tv`. A device's bus is that of the branch whose column it hangs from."""

import re
from collections.abc import Iterator

from ...tables.pci import PciDevice
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document
from .lspci_devices import with_gpus

ROOT = r"\[(?P<root>[0-9a-f]{4,8}:[0-9a-f]{2})\]"
SIGNATURE = r"^[ \t|]*[-+\\]*-\[[0-9a-f]{4,8}:[0-9a-f]{2}\]-[-+]-+[01][0-9a-f]\.[0-7]"
BRANCH = re.compile(r"[ \t|]*(?=[-+\\]+(?:\[[0-9a-f]{4}|[01][0-9a-f]\.[0-7]))")
STEP = re.compile(
    rf"(?P<joint>[-+\\]*)(?:{ROOT}|(?P<function>[01][0-9a-f]\.[0-7])"
    r"(?:-\[(?:[0-9a-f]{4}:)?(?P<below>[0-9a-f]{2})(?:-[0-9a-f]{2})?\])?)"
)


@parser("lspci", SIGNATURE, sections=r"lspci -\w*t")
def tree(document: Document) -> Iterator[Row]:
    found: list[PciDevice] = []
    bus_at: dict[int, str] = {}
    misaligned_line = None
    for line, text in document:
        if not (branch := BRANCH.match(text)):
            continue
        position = branch.end()
        bus = bus_at.get(position)
        bus_at = {column: name for column, name in bus_at.items() if column <= position}
        while step := STEP.match(text, position):
            position = step.end()
            if step["root"]:
                bus = step["root"]
                continue
            if bus is None:
                misaligned_line = misaligned_line or line
                break
            if "+" in step["joint"]:
                bus_at[step.start() + step["joint"].index("+")] = bus
            below = f"{bus[:-3]}:{step['below']}" if step["below"] else None
            name = text[position:].strip()[:200] if text[position:].startswith(" ") else None
            address = f"{bus}:{step['function']}"
            found.append(PciDevice(line, {}, address, name=name or None, secondary_bus=below))
            bus = below
    if misaligned_line:
        # Misaligned branches may also have landed on another's column.
        yield ParseIssue(
            misaligned_line, "the tree has lost its indentation, so its buses are unknown"
        )
    else:
        yield from with_gpus(found)
