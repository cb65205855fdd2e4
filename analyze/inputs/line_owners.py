"""Which host (owner) each line comes from: by its syslog prefix, or by that of pdsh or clush."""

import re
from collections.abc import Callable
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from ..base.linear_regex import linear
from . import host_names
from .text import Chunk

NO_HOST = ""

UPTIME = r"\[ *\d+\.\d+\]"
STAMP = (
    r"^(?:[\w./-]+:)?(?:<\d{1,3}>(?:1 )?)?"
    r"(?P<stamp>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S*"
    r"|\S{3,6} +\d\d? \d\d:\d\d:\d\d(?:\.\d+)?"
    rf"|{UPTIME}|-)"
)
HOST = r" (?P<host>[A-Za-z0-9][\w.-]*) (?:[a-z]+\d?\.[a-z]+ )?"
DAEMON = r"(?P<daemon>kernel|[\w./@-]+\[\d+\])"
SYSLOG = rf"{STAMP}{HOST}(?:{DAEMON}|[\w./@-]+)(?::| - )"
# Only such a line proves a host's name: dmesg has `[ 1.0] ACPI Error: ...`.
NAMES_A_HOST = rf"{STAMP}{HOST}{DAEMON}(?::| - )"
# An application's log puts these where syslog has the host.
NOT_A_HOST = re.compile(
    r"trace|debug|info|notice|warn(ing)?|err(or)?|crit(ical)?|fatal|utc|gmt|[ap]m|[a-z]|\d+"
)
RENAMED = re.compile(
    r"Hostname set to|Set hostname to|hostname changed from|Changed (static )?host ?name",
    re.IGNORECASE,
)
RESTARTED = re.compile(
    r"Linux version \d|-- (Boot|Reboot)|\[ *0\.000000\]|Booting Linux|rsyslogd.*\bstart\b"
)
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MOST_RENAMES = 200
SAMPLE_BYTES = 1 << 14

PARALLEL_SHELL = re.compile(r"\b(pdsh|clush|xdsh|psh)\b")
SHELL_PREFIX = r"^(?P<host>[A-Za-z0-9][A-Za-z0-9.-]*):(?: |$)(?P<text>.*)"
SHELL_REMARK = r"^(?:pdsh@\S+|clush): "
DEVICE_NAME = re.compile(
    r"(gpu|eth|en[ops]|ib|bond|nvme|[sv]d[a-z]+|md|ata|scsi|loop|cpu|mc|rank|port|link|nvswitch"
    r"|nvidia(-nvswitch)?)\d{1,2}([npsf]\d+)*(\.\d+)?|[\d.]{1,6}|.*\.(log|txt|out|err|gz)(\.\d+)?",
    re.IGNORECASE,
)


class Owners(Protocol):
    @property
    def first_owner(self) -> str | None:
        """The host of the chunks for which `label` returned None."""

    def label(self, chunk: Chunk) -> tuple[pa.Array, pa.Array] | None:
        """Each line's owner and its text, or None if the chunk is all the first owner's."""

    def names(self, owner: str | None) -> tuple[str, ...]:
        """An owner's names, the latest last. None stands for the first owner."""


class ShellPrefixes:
    first_owner = None

    def label(self, chunk: Chunk) -> tuple[pa.Array, pa.Array]:
        lines = chunk.lines()
        parts = pc.extract_regex(lines, SHELL_PREFIX)
        is_remark = pc.match_substring_regex(lines, SHELL_REMARK)
        hosts = _fill(pc.if_else(is_remark, None, pc.struct_field(parts, "host")))
        texts = pc.coalesce(pc.struct_field(parts, "text"), lines)
        return hosts, pc.if_else(is_remark, "", texts)

    def names(self, owner: str | None) -> tuple[str, ...]:
        return (owner,) if owner else ()


def has_shell_prefixes(
    chunk: Chunk, command: str | None, recognise: Callable[[Chunk], object]
) -> bool:
    """Whether lines start with pdsh's or clush's `host: `, and are no mere `key: value` lines."""
    lines = [line for line in chunk.data[:SAMPLE_BYTES].split(b"\n")[:-1] if line.strip()]
    if 2 * sum(b":" in line.partition(b" ")[0] for line in lines[:20]) <= len(lines[:20]):
        return False
    texts = [line.decode(errors="replace") for line in lines]
    found = [re.match(SHELL_PREFIX, text) for text in texts if not re.match(SHELL_REMARK, text)]
    names = {match["host"] for match in found if match}
    if not names or found.count(None) > 1 + len(found) // 10:
        return False
    if PARALLEL_SHELL.search(command or ""):
        return True
    if any(DEVICE_NAME.fullmatch(name) or not re.search(r"\d", name) for name in names):
        return False
    rest = "".join(f"{match['text']}\n" for match in found if match)
    return bool(recognise(Chunk(1, rest.encode())))


class SyslogHosts:
    def __init__(self, of_one_host: bool) -> None:
        self._of_one_host = of_one_host  # By its header. The host may still relay others' logs.
        self._keys: dict[str, str] = {}  # Each name's key (host_names.keys), oldest first.
        self._same = host_names.Groups[str]()
        self._last: tuple[str, str] | None = None  # The key and stamp of the last named line.
        self._has_several_hosts = False
        self._is_first = True

    def label(self, chunk: Chunk) -> tuple[pa.Array, pa.Array] | None:
        if not self._has_several_hosts and self._names_no_new_host(chunk):
            return None
        lines = chunk.lines()
        parts = pc.extract_regex(lines, SYSLOG)
        hosts = pc.struct_field(parts, "host")
        named = hosts.filter(pc.not_equal(pc.struct_field(parts, "daemon"), "")).unique()
        names = [name for name in named.to_pylist() if not NOT_A_HOST.fullmatch(name.lower())]
        unnamed = [name for name in names if host_names.is_placeholder(name)]
        new = [name for name in names if name not in unnamed]
        self._keys = host_names.keys([*self._keys, *new]) | self._keys
        self._join_renames(_mapped(hosts, self._keys), pc.struct_field(parts, "stamp"), lines)
        owners = {name: self._same.find(key) for name, key in self._keys.items()}
        self._has_several_hosts = len(set(owners.values())) > 1
        if not self._has_several_hosts:
            return None
        return _fill(_mapped(hosts, owners | dict.fromkeys(unnamed, NO_HOST))), lines

    def names(self, owner: str | None) -> tuple[str, ...]:
        owners = {name: self._same.find(key) for name, key in self._keys.items()}
        wanted = next(iter(owners.values()), None) if owner is None else owner
        return tuple(name for name in owners if owners[name] == wanted)

    @property
    def first_owner(self) -> str | None:
        return next(map(self._same.find, self._keys.values()), None)

    def _names_no_new_host(self, chunk: Chunk) -> bool:
        """A quick test that spares most chunks of a large log from being matched line by line."""
        data, is_first = chunk.data, self._is_first
        self._is_first = False
        if not self._keys:
            sample = Chunk(0, data[:SAMPLE_BYTES] + data[-SAMPLE_BYTES:])
            is_syslog = is_first or sample.matches(SYSLOG.replace(UPTIME, "-"))
            return not (chunk if is_syslog else sample).matches(NAMES_A_HOST)
        tail = data[max(data.rfind(b"\n", 0, -SAMPLE_BYTES), 0) :].split(b"\n")
        syslog = linear(SYSLOG.encode())
        named = (found for line in reversed(tail) if (found := syslog.match(line)))
        if not (last := next(named, None)):
            return not chunk.matches(SYSLOG)
        name = last[b"host"].decode()
        column = last.start(syslog.groupindex[b"host"])
        if name not in self._keys or not _names_only(name, column, chunk):
            return False
        self._last = self._keys[name], last[b"stamp"].decode()
        return True

    def _join_renames(self, keys: pa.Array, stamps: pa.Array, lines: pa.Array) -> None:
        """Merge two host names if the log switches between them only at a rename or a reboot."""
        indexes = pc.indices_nonzero(keys.is_valid())
        if not len(indexes):
            return
        keys, stamps = keys.take(indexes), stamps.take(indexes)
        last_key, last_stamp = self._last or (keys[0].as_py(), stamps[0].as_py())
        keys_before = pa.concat_arrays([pa.array([last_key]), keys[:-1]])
        stamps_before = pa.concat_arrays([pa.array([last_stamp]), stamps[:-1]])
        self._last = keys[-1].as_py(), stamps[-1].as_py()
        switches = pc.indices_nonzero(pc.not_equal(keys, keys_before))
        if self._has_several_hosts or len(switches) > MOST_RENAMES:
            return
        pairs, unexplained = [], []
        for at in switches.to_pylist():
            pair = keys_before[at].as_py(), keys[at].as_py()
            near = "\n".join(lines.slice(max(indexes[at].as_py() - 3, 0), 7).to_pylist())
            time_advances = not _is_earlier(stamps[at].as_py(), stamps_before[at].as_py())
            restarted = RESTARTED.search(near) or (self._of_one_host and "NVRM: loading" in near)
            pairs.append(pair)
            if not RENAMED.search(near) and not (
                restarted and (time_advances or self._of_one_host)
            ):
                unexplained.append(set(pair))
        for pair in pairs:
            if set(pair) not in unexplained or (self._of_one_host and len(unexplained) < 3):
                self._same.join(pair)


def _names_only(name: str, column: int, chunk: Chunk) -> bool:
    """Whether no line comes from another host. Most have the name in one column."""
    lines, spaced = chunk.lines(), f" {name} ".encode()
    in_column = pc.binary_slice(lines.view(pa.binary()), column - 1, column - 1 + len(spaced))
    others = lines.filter(pc.not_equal(in_column, spaced))
    others = others.filter(pc.match_substring_regex(others, NAMES_A_HOST))
    return not pc.match_substring_regex(others, rf"{STAMP} \Q{name}\E ").false_count


def _is_earlier(stamp: str, other: str) -> bool:
    """Whether the log goes back in time, as it does where another host's log was appended."""
    if stamp[:4].isdigit() and other[:4].isdigit():
        return stamp[:19] < other[:19]
    if stamp[:3] not in MONTHS or other[:3] not in MONTHS:
        return False
    months_back = (MONTHS.index(other[:3]) - MONTHS.index(stamp[:3])) % 12
    (_, day, time), (_, other_day, other_time) = stamp.split(), other.split()
    return months_back < 6 if months_back else (int(day), time) < (int(other_day), other_time)


def _mapped(names: pa.Array, mapping: dict[str, str]) -> pa.Array:
    found = pc.index_in(names, value_set=pa.array(list(mapping), pa.string()))
    return pa.array(list(mapping.values()), pa.string()).take(found)


def _fill(owners: pa.Array) -> pa.Array:
    """A line with no prefix continues the one before it."""
    return pc.fill_null_backward(pc.fill_null_forward(owners)).fill_null(NO_HOST)
