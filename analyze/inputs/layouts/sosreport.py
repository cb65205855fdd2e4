"""A sosreport: copies of the host's files under their own paths, and commands' output."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil.parser import parse as parse_date

from ...base import values
from ...tables.sources import HostReading, Source
from .. import commands
from .base import LOOSE, MISLEADING_LOG, NO_LOG, NOTED, PARSED, SKIPPED, Layout, Role

MANIFEST = "sos_reports/manifest.json"
LOG = re.compile(
    r"var/log/(?!journal/|sa/sa\d|sysstat/sa\d|[bw]tmp|lastlog).*|var/crash/.*dmesg.*"
    r"|(sys/fs|var/lib/systemd)/pstore/.*|sos_strings/.*/(var\.log\.|journal).*"
)
HOST_FOLDER = re.compile(r"(proc|sys|etc|usr|boot|lib|lib64|run|var|dev|opt|root|home|snap|srv)/")
# These commands print other programs' text, settings or arguments, which may quote errors.
MISLEADING_COMMAND = re.compile(
    r"(?!dpkg -l$|rpm -qa\b|ls -\w+ [./]boot$)"
    r"(ps|pstree|top|ls|sysctl|rpm|dpkg|crontab|ausearch|sh)\b"
)
LONG_LISTING = re.compile(
    r"(lsof|find|tree)\b|.*(changelog|--help|systemctl (cat|show)\b| get .*(configmap|secret))"
)
# Skipped as duplicates: links to commands' output, which a copy through Windows turns into files.
OTHER = re.compile(
    r"sos_\w+/.*|version\.txt|environment|date|df|dmidecode|free|hostname|installed-\w+|ip_\w+|java"
    r"|last|lsb-release|lsmod|lsof|lspci|mount|netstat|ps|pstree|root-symlinks|route|uname|uptime"
    r"|vgdisplay|chkconfig|ifconfig"
)
ABOUT_HOST = re.compile(r"uname -a|hostname|uptime|date|date --utc|timedatectl")
ABOUT_HOST_FILES = ("proc/stat", "proc/uptime", "proc/sys/kernel/hostname")
UPTIME = re.compile(r"(\d\d):(\d\d):(\d\d) +up +(?:(\d+) days?, +)?(?:(\d+):(\d\d)|(\d+) min)")
QUARTER_HOUR_S = 900


class Sosreport(Layout):
    kind = "sosreport"
    marker = r"sos_(?:commands|reports|logs|strings)/"
    top_folder = r"sosreport-[^/!]*/"
    is_of_one_host = True

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._notes: dict[str, str] = {}
        self._runs: dict[str, dict[str, Any]] = {}
        self._ended: datetime | None = None
        self._case: str | None = None

    def role(self, name: str) -> Role:
        if name == MANIFEST:
            return NOTED
        if command := _command(name):
            if LONG_LISTING.match(command):
                return SKIPPED
            if MISLEADING_COMMAND.match(command):
                return NO_LOG
            return Role(parsed=True, noted=bool(ABOUT_HOST.fullmatch(command)), command=command)
        if LOG.fullmatch(name):
            return SKIPPED if MISLEADING_LOG.search(name.replace("var.log.", "")) else PARSED
        if HOST_FOLDER.match(name):
            return Role(noted=name in ABOUT_HOST_FILES, host_path=f"/{name}")
        return SKIPPED if OTHER.fullmatch(name) else LOOSE

    def note(self, name: str, text: str) -> None:
        if name != MANIFEST:
            self._notes[_command(name) or name] = text.strip()
            return
        try:
            manifest = json.loads(text)
            report = manifest["components"]["report"]
            for plugin in report["plugins"].values():
                self._runs |= {str(run["filepath"]): run for run in plugin["commands"]}
            self._case = values.name(str(report.get("case_id") or ""))
            self._ended = _date(str(manifest["end_time"]))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return  # Without the manifest, the files' names still give the commands.

    def headers(self) -> Iterator[tuple[str, HostReading]]:
        notes = self._notes
        uname = re.match(r"Linux (\S+) (\S+)", notes.get("uname -a", ""))
        names = (uname and uname[1], notes.get("hostname"), notes.get("proc/sys/kernel/hostname"))
        host = next((name for name in names if name and re.fullmatch(r"[\w.-]+", name)), None)
        now, offset_s = self._clock()
        uptime_s = self._uptime_s(now, offset_s)
        yield "", HostReading(host, uname and uname[2], now, offset_s, uptime_s, ticket=self._case)

    def amend(self, name: str, source: Source) -> Source:
        run = self._runs.get(name, {})
        if isinstance(exit_code := run.get("return_code"), int):
            source = commands.with_exit_code(source, str(run.get("exec")), exit_code)
        if source.status == "read" and (run.get("truncated") or name.endswith(".tailed")):
            return source._replace(status="partial", detail="sos kept only its newest part")
        return source

    def _clock(self) -> tuple[datetime | None, int | None]:
        """The end of the run in UTC, since its logs reach that far, and the host's zone."""
        status, date = self._notes.get("timedatectl", ""), self._notes.get("date", "")
        stated = re.search(r"Universal time: (.*)", status)
        local, utc = _date(date), _date(self._notes.get("date --utc", ""))
        offset_s = None
        if zone := re.search(r"Time ?zone: .*([+-])([01]\d)(\d\d)\)", status):
            offset_s = int(f"{zone[1]}1") * (int(zone[2]) * 3600 + int(zone[3]) * 60)
        elif local and utc and abs(local - utc) < timedelta(days=1):
            offset_s = round((local - utc).total_seconds() / QUARTER_HOUR_S) * QUARTER_HOUR_S
        elif re.search(r"\b(UTC|GMT)\b", date):
            offset_s = 0
        times = [utc, _date(stated[1]) if stated else None]
        if offset_s is not None:
            times += [time - timedelta(seconds=offset_s) for time in (local, self._ended) if time]
        return max(filter(None, times), default=None), offset_s

    def _uptime_s(self, now: datetime | None, offset_s: int | None) -> float | None:
        """Prefer btime and `uptime`: /proc/uptime is copied minutes before the run ends."""
        booted = re.search(r"^btime (\d{1,11})$", self._notes.get("proc/stat", ""), re.MULTILINE)
        if now and booted:
            return max(now.replace(tzinfo=UTC).timestamp() - int(booted[1]), 0) or None
        printed = UPTIME.search(self._notes.get("uptime", "")[:200])
        if now and printed and offset_s is not None:
            hour, minute, second, days, hours, minutes, only = (
                int(n or 0) for n in printed.groups()
            )
            local_s = now.replace(tzinfo=UTC).timestamp() + offset_s
            since_s = (local_s - hour * 3600 - minute * 60 - second + 43200) % 86400 - 43200
            # `uptime` prints whole minutes, so half a minute is the best guess at the rest.
            return days * 86400 + hours * 3600 + (minutes + only) * 60 + 30 + since_s
        return values.number(self._notes.get("proc/uptime"))


def _command(name: str) -> str | None:
    """The command, as far as the name of its output file keeps it."""
    if not name.startswith("sos_commands/"):
        return None
    return name.rpartition("/")[2].replace("_", " ").replace(" .dev.", " /dev/")


def _date(text: str) -> datetime | None:
    try:
        return values.plausible(parse_date(text[:100], ignoretz=True, default=datetime.min))
    except (ValueError, OverflowError):
        return None
