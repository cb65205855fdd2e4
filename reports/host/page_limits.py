"""How much of each long list a page shows. Whatever is cut says so."""

from typing import NamedTuple


class Room(NamedTuple):
    findings: int  # With no cause of their own.
    alike: int  # Of one rule, or under one cause.
    evidence_bytes: int
    rows: int  # Of any table or list.
    markers: int


# Each is tried in turn until the page is small enough. The last fits whatever the text.
ROOMS = (
    Room(findings=200, alike=24, evidence_bytes=1_500_000, rows=200, markers=2000),
    Room(findings=40, alike=8, evidence_bytes=300_000, rows=30, markers=500),
    Room(findings=4, alike=2, evidence_bytes=50_000, rows=3, markers=50),
)
