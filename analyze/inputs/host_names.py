"""Decide when two host names mean the same host."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

# What a host is called before it has a name of its own, or after it was masked.
PLACEHOLDER = re.compile(
    r"localhost\d?|\(none\)|ubuntu(-server)?|debian|fedora|unknown|hostname|redacted|[x*_-]*"
)
LOCAL_DOMAIN = re.compile(r"\.(local|localdomain|lan)$")

Item = TypeVar("Item", bound=Hashable)


def is_placeholder(name: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(short(name)))


def short(name: str) -> str:
    name = name.lower()
    return name if re.fullmatch(r"[\d.]+", name) else name.partition(".")[0]


def keys(names: Iterable[str]) -> dict[str, str]:
    """One key for a host's short and full name. Full names that differ are different hosts."""
    full = {name: LOCAL_DOMAIN.sub("", name.lower()) for name in names}
    domains = defaultdict(set)
    for name in full.values():
        if "." in name:
            domains[short(name)].add(name.split(".")[1])
    return {
        name: long if len(domains[short(long)]) > 1 else short(long) for name, long in full.items()
    }


class Groups(Generic[Item]):
    """Disjoint sets (union-find). A group is named by its first item."""

    def __init__(self) -> None:
        self._parents: dict[Item, Item] = {}

    def find(self, item: Item) -> Item:
        root = item
        while root in self._parents:
            root = self._parents[root]
        if root != item:
            self._parents[item] = root
        return root

    def join(self, items: Iterable[Item]) -> None:
        first, *others = [self.find(item) for item in items]
        self._parents.update((other, first) for other in others if other != first)
