"""The format of `folds/*.toml`. docs/writing-rules.md says what each key means."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

SAME = ("part", "part_or_host", "rule", "state", "event")


@dataclass(frozen=True, kw_only=True)
class Side:
    """Which findings may be a fold's effect, or its cause. An empty list takes any."""

    rule: Sequence[str] = ()
    verdict: Sequence[str] = ()
    state: Sequence[str] = ()
    component: Sequence[str] = ()
    kind: Sequence[str] = ()
    key: Sequence[str] = ()
    tag: Sequence[str] = ()
    advice: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Fold:
    effect: Side = field(default_factory=Side)
    cause: Side = field(default_factory=Side)
    gravest_first: Sequence[str] = ()
    same: Sequence[str] = ("part",)
    active_needs_active: bool = False
    starts_within: str | None = None  # The name of a threshold, in seconds.
    ends_within: str | None = None


def read_folds(entries: Iterable[dict[str, Any]], groups: dict[str, list[str]]) -> Iterator[Fold]:
    """Each group's name is replaced by its rules."""

    def expanded(names: Iterable[str]) -> list[str]:
        return [rule for name in names for rule in groups.get(name, [name])]

    for entry in entries:
        for name in ("effect", "cause"):
            side = entry.get(name, {})
            if any(isinstance(value, str) for value in side.values()):
                raise ValueError(f"a fold's {name} takes lists, and has a bare text: {side}")
            entry[name] = Side(**side | {"rule": expanded(side.get("rule", ()))})
        entry["gravest_first"] = expanded(entry.get("gravest_first", ()))
        yield Fold(**entry)


def fits(patterns: Sequence[str], value: str) -> bool:
    """`*` stands for any text, and a pattern that starts with `!` takes values out."""
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    return (not wanted or _is_listed(value, wanted)) and not _is_listed(value, unwanted)


def _is_listed(value: str, patterns: Sequence[str]) -> bool:
    return value in patterns or any(fnmatchcase(value, p) for p in patterns if "*" in p)
