"""Sort the sources of one group of inputs by host, so that no two hosts are ever blended."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..inputs import host_names
from ..store.database import Record
from .source_list import Entry, NameOrigin, SourceList

ROTATION = re.compile(r"([.-]\d[\d-]*)?(\.(gz|xz|bz2|zst))?$")
ROTATED_LOG = re.compile(r"(kern\.log|syslog|messages|daemon\.log|kernel\.log)$")
QUOTED_LINES = 50
WORD_BREAK = re.compile(r"[/_ !]")


@dataclass
class HostGroup:
    name: str | None = None
    source_ids: list[int] = field(default_factory=list)
    is_job: bool = False


def path_words(path: str) -> list[str]:
    """Any of them may be the name of the pod that wrote the file."""
    return WORD_BREAK.split(re.sub(r"(\.previous)?\.(log|descr)$", "", path))


def host_groups(sources: SourceList, nodes_by_pod: Mapping[str, str]) -> list[HostGroup]:
    """One group for each host. A source about the cluster or the whole input is in every group."""
    return _Sorter(sources, nodes_by_pod).groups()


def with_facts_placed(groups: list[HostGroup], parts: Iterable[Record]) -> list[HostGroup]:
    """Move a facts file to the host that has the parts it names, if exactly one host does."""
    hosts_by_file: dict[int, set[int]] = {}
    for part in parts:
        seen_in = set(part["source_ids"])
        hosts = {n for n, group in enumerate(groups) if not seen_in.isdisjoint(group.source_ids)}
        hosts_by_file[part["facts_id"]] = hosts_by_file.get(part["facts_id"], hosts) & hosts
    shared = set.intersection(*(set(group.source_ids) for group in groups))
    moved = {facts_id: min(hosts) for facts_id, hosts in hosts_by_file.items() if len(hosts) == 1}
    placed = []
    for number, group in enumerate(groups):
        own = {*group.source_ids} - moved.keys() | {n for n in moved if moved[n] == number}
        if own - shared:
            placed.append(HostGroup(group.name, sorted(own)))
    return placed if moved else groups


class _Sorter:
    def __init__(self, sources: SourceList, nodes_by_pod: Mapping[str, str]) -> None:
        self._entries = sources.entries
        self._headers = sources.headers
        self._nodes_by_pod = nodes_by_pod
        self._same = host_names.Groups[str]()
        self._host_of: dict[int, str] = {}  # Host key by source id; resolve it with `_same.find`.
        self._labels: dict[
            str, tuple[int, str]
        ] = {}  # By host key: its best name's rank, and the name.
        self._keys: dict[str, str] = {}

    def groups(self) -> list[HostGroup]:
        self._place_by_names()
        self._place_by_cards()
        labels, placed = self._best_labels(), sorted(self._host_of, key=self._order)
        hosts = dict.fromkeys(self._same.find(self._host_of[source_id]) for source_id in placed)
        groups = {host: HostGroup(labels[host][1] or None) for host in hosts}
        if len(groups) < 2:
            return [HostGroup(next((g.name for g in groups.values()), None), self._all_ids())]
        nearest, shared = self._hosts_by_folder(), []
        for source_id, entry in enumerate(self._entries):
            host = self._host(source_id) or self._by_path(entry, nearest)
            header_id = entry.source.header_id
            is_headed = header_id is not None and any(self._headers[header_id])
            if entry.of_cluster or not (host or entry.source.records or is_headed):
                shared.append(source_id)
            else:
                # Evidence that names no host gets a group of its own: it could be any host's.
                host = host or f"?{header_id} {'' if is_headed else _folder_of(entry)}"
                groups.setdefault(host, HostGroup()).source_ids.append(source_id)
        return [HostGroup(g.name, sorted([*g.source_ids, *shared])) for g in groups.values()]

    def _all_ids(self) -> list[int]:
        return list(range(len(self._entries)))

    def _order(self, source_id: int) -> tuple[bool, int]:
        return self._entries[source_id].source.header_id is None, source_id

    def _host(self, source_id: int) -> str | None:
        key = self._host_of.get(source_id)
        return key and self._same.find(key)

    def _best_labels(self) -> defaultdict[str, tuple[int, str]]:
        best: defaultdict[str, tuple[int, str]] = defaultdict(lambda: (-2, ""))
        for key, label in self._labels.items():
            best[self._same.find(key)] = max(best[self._same.find(key)], label)
        return best

    def _place_by_names(self) -> None:
        sure_names = {n: claim for n in self._all_ids() if (claim := self._sure_names(n))}
        loose = {name for entry in self._entries for name in entry.names}
        self._keys = host_names.keys(
            {name for names, _ in sure_names.values() for name in names} | loose
        )
        for source_id, (names, rank) in sure_names.items():
            self._assign(source_id, names, rank)
        rotations = defaultdict(list)
        for source_id in sure_names:
            entry = self._entries[source_id]
            stem = ROTATION.sub("", entry.source.path, count=1)
            if (
                entry.name_origin == NameOrigin.LOG
                and not entry.source.section
                and ROTATED_LOG.search(stem)
            ):
                rotations[stem].append(self._host_of[source_id])
        for keys in rotations.values():
            self._same.join(keys)
        self._place_by_weak_names()

    def _sure_names(self, source_id: int) -> tuple[tuple[str, ...], int] | None:
        """The names that surely belong to the source's host, and their rank (higher is better)."""
        entry = self._entries[source_id]
        header_id = entry.source.header_id
        header = self._headers[header_id].host if header_id is not None else None
        header = None if header is None or host_names.is_placeholder(header) else header
        if entry.of_cluster:
            return None
        if entry.names and entry.name_origin == NameOrigin.LINES:
            return entry.names, 1
        if entry.place and entry.place.is_label:
            return ((entry.place.host, header), 3) if header else ((entry.place.host,), 0)
        if entry.place:
            return (entry.place.host,), 4
        if header:
            is_own_log = entry.name_origin == NameOrigin.LOG and entry.source.kind == "kernel_log"
            return (*(entry.names if is_own_log else ()), header), 3
        if entry.source.records and (node := self._node_of_pod(entry.source.path)):
            return (node,), 2
        if entry.names and entry.name_origin == NameOrigin.LOG and entry.source.records:
            return entry.names, 2
        return None

    def _assign(self, source_id: int, names: tuple[str, ...], rank: int) -> None:
        keys = [self._keys[name] for name in names]
        self._same.join(keys)
        self._host_of[source_id] = keys[-1]
        self._labels[keys[-1]] = max(self._labels.get(keys[-1], (-1, "")), (rank, names[-1]))

    def _node_of_pod(self, path: str) -> str | None:
        return next(filter(None, map(self._nodes_by_pod.get, path_words(path))), None)

    def _place_by_weak_names(self) -> None:
        """Trust an exporter's or a prompt's host name only if a similar source names another."""
        alike: defaultdict[tuple[NameOrigin, str], list[int]] = defaultdict(list)
        for source_id, entry in enumerate(self._entries):
            named = entry.names and not host_names.is_placeholder(entry.names[-1])
            if named and source_id not in self._host_of and not entry.of_cluster:
                if entry.name_origin == NameOrigin.PROMPT and entry.source.kind:
                    alike[entry.name_origin, entry.source.kind].append(source_id)
                elif entry.name_origin == NameOrigin.EXPORTER and entry.cards:
                    alike[entry.name_origin, ""].append(source_id)
        known = {self._same.find(key) for key in self._host_of.values()}
        for source_ids in alike.values():
            names = {self._keys[self._entries[n].names[-1]] for n in source_ids}
            known |= names if len(names) > 1 else set()
        for source_id, entry in enumerate(self._entries):
            keys = {self._same.find(self._keys[name]) for name in entry.names}
            if source_id not in self._host_of and keys & known and not entry.of_cluster:
                self._assign(source_id, entry.names, 1)

    def _place_by_cards(self) -> None:
        """A card is in one host. Two sets of cards in the same slots are two hosts."""
        cards: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for source_id in self._host_of:
            cards[self._host(source_id) or ""] |= self._entries[source_id].cards
        self._join_renamed(cards)
        hosts_by_card = defaultdict(set)
        for host, its_cards in cards.items():
            for uuid in its_cards:
                hosts_by_card[uuid].add(self._same.find(host))
        unplaced = host_names.Groups[str]()
        waiting = {}
        for source_id, entry in enumerate(self._entries):
            if source_id in self._host_of or not entry.cards or entry.of_cluster:
                continue
            hosts = {host for uuid in entry.cards for host in hosts_by_card[uuid]}
            if len(hosts) == 1:
                self._host_of[source_id] = hosts.pop()
            elif not hosts:
                unplaced.join(entry.cards)
                waiting[source_id] = next(iter(entry.cards))
        for source_id, uuid in waiting.items():
            cards[unplaced.find(uuid)] |= self._entries[source_id].cards
        for source_id, uuid in waiting.items():
            own = unplaced.find(uuid)
            if any(_clash(cards[own], other) for other in cards.values()):
                self._host_of[source_id] = own
        self._name_by_folder({self._host_of[n] for n in waiting if n in self._host_of}, cards)

    def _join_renamed(self, cards: Mapping[str, dict[str, str]]) -> None:
        """Merge names that have the very same cards. One card alone may have moved, though."""
        by_cards, labels = defaultdict(list), self._best_labels()
        for host, its_cards in cards.items():
            is_weak = labels[host][0] < 2
            if len(its_cards) > 1 or (its_cards and is_weak):
                by_cards[frozenset(its_cards)].append(host)
        for hosts in by_cards.values():
            self._same.join(hosts)

    def _name_by_folder(self, nameless: set[str], cards: Mapping[str, dict[str, str]]) -> None:
        """Give an unnamed host to the one named host in its folder, or name it after the folder."""
        for folder, hosts in sorted(self._hosts_by_folder().items(), reverse=True):
            named, own = hosts - nameless, hosts & nameless
            if len(own) != 1 or len(named) > 1:
                continue
            (host,) = own
            if not named:
                self._labels[host] = (-1, folder.rstrip("/!").rpartition("/")[2])
            elif not _clash(cards[host], cards.get(min(named), {})):
                self._same.join([*named, host])

    def _hosts_by_folder(self) -> dict[str, set[str]]:
        """A host that is only quoted in a mail has no claim to the files beside another's log."""
        hosts: defaultdict[str, set[str]] = defaultdict(set)
        quoted: defaultdict[str, set[str]] = defaultdict(set)
        for source_id, key in self._host_of.items():
            entry = self._entries[source_id]
            is_quoted = entry.quotes and entry.source.records < QUOTED_LINES
            for folder in _enclosing(entry.source.path):
                (quoted if is_quoted else hosts)[folder].add(self._same.find(key))
        return quoted | hosts

    def _by_path(self, entry: Entry, hosts_by_folder: Mapping[str, set[str]]) -> str | None:
        """The host that its path names, or else the only host in the nearest folder with any."""
        path = entry.source.path
        words = re.split(r"[-/_. !]", path.lower())
        spans = itertools.combinations(range(min(len(words), 24) + 1), 2)
        mentioned = {"-".join(words[start:end]) for start, end in spans} & self._labels.keys()
        nearest = next(filter(None, map(hosts_by_folder.get, _enclosing(path))), set())
        for hosts in (nearest, {self._same.find(key) for key in mentioned}):
            if len(hosts) == 1:
                return next(iter(hosts))
        return None


def _folder_of(entry: Entry) -> str:
    return entry.source.path.rpartition("/")[0]


def _enclosing(path: str) -> Iterator[str]:
    """The path itself, then each folder above it."""
    yield path
    end = len(path)
    while end >= 0:
        end = path.rfind("/", 0, end)
        yield path[: end + 1]


def _clash(cards: dict[str, str], others: dict[str, str]) -> bool:
    """Whether these are two hosts: no card in common, and more slots than a repair would change."""
    shared_slots = set(cards.values()) & set(others.values())
    return len(shared_slots) > 1 and not cards.keys() & others.keys()
