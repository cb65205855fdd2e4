"""df and free, in any unit or language."""

import re
from collections.abc import Iterator

from ...base.linear_regex import linear
from ...base.values import integer, number
from ...tables.load import FilesystemUsage, HostSample
from .. import parser
from ..document import Document

AMOUNT = r"[\d.,]+(?:[kKMGTPE]i?)?B?"
DF_FIGURES = rf"({AMOUNT})[ \t]+{AMOUNT}[ \t]+-?({AMOUNT})[ \t]+(\d+ ?%|-)[ \t]+(/.*)"
DF_ROW = rf"^(?:(\S+)[ \t]+)?(?:([a-z][\w.]*)[ \t]+)?{DF_FIGURES}"
FREE_ROW = rf"^[\s>]*[^\s\d]+ ?:((?: +{AMOUNT}){{6}}) *$"
FREE_HEADING = r"(?i:shared +buff|(?:buff|puffer|tamp|búf)\S*/cach)"
UNIT_POWERS = "BKMGTPE"
SMALLEST_EXACT_TOTAL = 50  # `free -g` rounds down, which hides what a small host has left.


def _amount(text: str, unit: int = 1) -> float | None:
    value, letter = number(text), text.lstrip("0123456789.,")[:1].upper()
    if letter not in UNIT_POWERS:
        return None
    return value and value * (1024 ** UNIT_POWERS.index(letter) if letter else unit)


@parser("df", rf"[ \t]{DF_FIGURES.replace('|-)', ')')}")
def filesystems(document: Document) -> Iterator[FilesystemUsage]:
    resource, block, above = "space", 1024, ""
    for line, whole in document:
        text = whole.strip("> \t")
        row = linear(DF_ROW).match(text) if "/" in text else None
        if row is None:
            if re.search(r"(?i)\bi-?(?:nodes|nœuds|use%)|\bdf -\w*i", text):
                resource, block = "inodes", 1
            elif blocks := re.search(r"\b(\d{1,4}[KMG]?)B?-bl|\b(?:Size|Avail)\b", text):
                resource, block = "space", int(_amount(blocks[1] or "1K") or 1)
            above = text
            continue
        device, kind, size, available, used, mount = row.groups()
        # A long device name has a line of its own.
        if whole.startswith(" ") and len(above.split()) == 1 and not kind:
            device, kind = above, device
        above = ""
        yield FilesystemUsage(
            line,
            device or "",
            kind,
            mount,
            resource,
            _amount(size, block),
            _amount(available, block),
            integer(used),
        )


@parser("host_load", rf"{FREE_HEADING}|^[\s>]*Mem:(?: +{AMOUNT}){{6}} *$")
def memory(document: Document) -> Iterator[HostSample]:
    heading = None
    for line, text in document:
        wide = re.match(r"Mem:((?: +\S+){7}) *$", text)
        row = wide or linear(FREE_ROW).match(text)
        if row and (heading or "Mem:" in text):
            amounts = [_amount(word) or 0 for word in row[1].split()]
            total, used, free, *_, before_last, last = amounts
            # Old versions end with buffers and cache, which they count as used.
            is_old = "cached" in heading if heading else abs(used + free - total) < total / 1000
            available = free + before_last + last if is_old else last
            if total >= SMALLEST_EXACT_TOTAL:
                yield HostSample(line, available_pct=round(100 * available / total, 1))
        heading = text if linear(FREE_HEADING).search(text) else None
