"""The drive that a smartd mail names. Its warnings are log patterns."""

import re
from collections.abc import Iterator

from ...base.linear_regex import linear
from ...base.values import name
from ...tables.drives import DriveReading
from .. import parser
from ..document import Document

# Only a RAID card's bracket is part of a drive's name; `[SAT]` is not.
DEVICE = re.compile(r"Device: (/dev/[\w/.:-]+(?: \[\w+_disk[^\]]{0,20}\])?)")
IDENTITY = r"^[\s>]*(?:\[([^\]]+)\], .*?|([^,]+), )S/N: ?([^,]+)(?:.*?FW:([^,]+))?"


@parser("smartd", r"^[\s>]*Device info:\s*\n.*S/N:")
def mailed_drives(document: Document) -> Iterator[DriveReading]:
    device = None
    for number, text in document:
        if named := DEVICE.search(text):
            device = named[1]
        elif device and (info := linear(IDENTITY).match(text)):
            model = " ".join((info[1] or info[2]).split())
            yield DriveReading(number, {}, device, name(model), name(info[3]), name(info[4]))
            device = None
