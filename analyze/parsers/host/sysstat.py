"""iostat, sar and vmstat. Versions rename and reorder columns, so each is found by its heading."""

import re
from collections.abc import Iterator

from ...base.values import number as decimal
from ...tables.load import DiskSample, HostSample
from ...tables.schema import Row
from .. import parser
from ..document import Document
from .sysstat_clock import Clock

KIND = "host_load"
SIGNATURE = (
    r"^[\s>]*(?:avg-cpu: +%user|Device:? +(?:tps|r/s|rrqm/s) |r +b +swpd +free )"
    r"|r_await .* Device$|%iowait +%steal|pswpin/s +pswpout/s|kbmemfree |DEV +tps "
    r'|"sysstat"\s*:'
)
HEADINGS = {"%iowait", "tps", "r/s", "w/s", "%util", "swpd", "pswpin/s", "kbmemfree"}
SAR_TIME = re.compile(r"\d\d[:.]\d\d[:.]\d\d|\d\d時\d\d分\d\d秒")
FIGURE = re.compile(r"-?[\d.,]+[kKMGT%]?")
PAGE_KIB = 4
Cells = dict[str, str]


@parser(KIND, SIGNATURE)
def samples(document: Document) -> Iterator[Row]:
    if '"sysstat"' in document.text:
        yield from _from_json(document)
        return
    seen: set[tuple[str, ...]] = set()
    clock = Clock()
    for line, cells, stamp in _rows(document, clock):
        device = cells.get("Device") or cells.get("DEV")
        # iostat and vmstat open with the averages since boot, and sar ends with its own.
        series = (device or "", *cells)
        averaged = stamp.endswith(":") if stamp else series not in seen
        seen.add(series)
        if device:
            yield _disk(line, device, averaged, cells)._replace(wall=clock.now)
        elif cells.get("CPU", "all") == "all":
            sample = _host(line, averaged, cells)
            if any(value is not None for value in sample[2:]):
                yield sample._replace(wall=clock.now)


def _rows(document: Document, clock: Clock) -> Iterator[tuple[int, Cells, str]]:
    """Each row by its headings, with sar's time or its word for the average."""
    headings: list[str] = []
    wrapped: list[str] = []
    for line, text in document:
        clock.read(text)
        words, stamp = text.lstrip("> ").split(), ""
        if words and (SAR_TIME.fullmatch(words[0]) or re.fullmatch(r"[^\d:]+:", words[0])):
            stamp = "" if words[0] in ("avg-cpu:", "Device:") else words[0]
            words = ["Device", *words[1:]] if words[0] == "Device:" else words[1:]
            words = words[1:] if words[:1] in (["AM"], ["PM"]) else words
        figures = sum(bool(FIGURE.fullmatch(word)) for word in words)
        if HEADINGS.intersection(words):
            # vmstat -t heads the date and the time with the zone's name alone.
            headings = list(filter(str.islower, words)) if "swpd" in words else words
        elif len(words) == 1 and headings[:1] == ["Device"]:
            wrapped = words  # Old versions give a long name a line of its own.
            continue
        elif len(words) > 1 and not figures and stamp:
            headings = []  # One of sar's other tables.
        elif headings and figures >= max(len(headings) - 1, 2):
            words = wrapped + words if len(words) < len(headings) else words
            if len(words) == len(headings) or ("swpd" in headings and len(words) > len(headings)):
                yield line, dict(zip(headings, words, strict=False)), stamp
        wrapped = []


def _figure(cells: Cells, *names: str) -> float | None:
    return next((decimal(cells[name]) for name in names if name in cells), None)


def _disk(line: int, device: str, averaged: bool, cells: Cells) -> DiskSample:
    rates = {way: rate for way in "rw" if (rate := _figure(cells, f"{way}/s")) is not None}
    iops = sum(rates.values()) if rates else _figure(cells, "tps")
    wait = _figure(cells, "await")
    if wait is None and iops and cells.keys() & {"r_await", "w_await"}:
        waits = (rate * (_figure(cells, f"{way}_await") or 0) for way, rate in rates.items())
        wait = round(sum(waits) / iops, 2)
    queue, busy = _figure(cells, "aqu-sz", "avgqu-sz"), _figure(cells, "%util", "util")
    volumes = _kib_s(cells, "r", "read", "rd"), _kib_s(cells, "w", "wrtn", "wr")
    return DiskSample(line, device, averaged, iops, wait, queue, busy, *volumes)


def _kib_s(cells: Cells, letter: str, word: str, short: str) -> float | None:
    scales = {f"{letter}kB/s": 1, f"kB_{word}/s": 1, f"{letter}MB/s": 1024, f"MB_{word}/s": 1024}
    for name, scale in (scales | {f"{letter}sec/s": 0.5, f"{short}_sec/s": 0.5}).items():
        # Skip figures such as `1.2M`, which -h prints in another unit.
        if cells.get(name, "")[-1:].isdigit() and (figure := decimal(cells[name])) is not None:
            return figure * scale
    return None


def _host(line: int, averaged: bool, cells: Cells) -> HostSample:
    def swapped(in_kib: str, in_pages: str) -> float | None:
        pages = _figure(cells, in_pages)
        return _figure(cells, in_kib) if pages is None else pages * PAGE_KIB

    # sar prints no total memory. Versions differ on what is used, but used / %memused is the total.
    available, used, used_pct = (
        _figure(cells, name) for name in ("kbavail", "kbmemused", "%memused")
    )
    in_kib = all(cells.get(name, "").isdigit() for name in ("kbavail", "kbmemused"))
    return HostSample(
        line,
        averaged,
        _figure(cells, "%iowait", "iowait", "wa"),
        _figure(cells, "%steal", "steal", "st"),
        swapped("si", "pswpin/s"),
        swapped("so", "pswpout/s"),
        round((available or 0) * used_pct / used, 1) if in_kib and used and used_pct else None,
        _figure(cells, "%idle", "idle", "id"),
    )


def _from_json(document: Document) -> Iterator[Row]:
    clock = Clock()
    for top in document.json():
        for host in top["sysstat"]["hosts"]:
            for index, report in enumerate(host["statistics"]):
                clock.read(report["timestamp"].text or "")
                for node in (report["avg-cpu"], *report["disk"]):
                    cells = {key: value.text or "" for key, value in node.fields()}
                    if device := cells.get("disk_device") or cells.get("disk-device"):
                        yield _disk(node.line, device, index == 0, cells)._replace(wall=clock.now)
                    elif cells:
                        yield _host(node.line, index == 0, cells)._replace(wall=clock.now)
