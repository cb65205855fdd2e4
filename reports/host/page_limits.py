"""How much of each long list a page shows. Whatever is cut says so."""

from typing import NamedTuple


class PageLimits(NamedTuple):
    findings: int  # Those that are not a consequence of another.
    per_group: int  # Findings of one rule or under one cause, or items of one short list.
    evidence_bytes: int
    rows: int  # Of any table or list.
    markers: int


# Each is tried in turn until the page is small enough. The last fits any case.
PAGE_LIMITS = (
    PageLimits(findings=200, per_group=24, evidence_bytes=1_500_000, rows=200, markers=2000),
    PageLimits(findings=40, per_group=8, evidence_bytes=300_000, rows=30, markers=500),
    PageLimits(findings=4, per_group=2, evidence_bytes=50_000, rows=3, markers=50),
)
