"""The log_pattern catalog, ready to match: which pattern a line has, and what that picks out."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ....rules import catalog
from ...base.linear_regex import linear_set
from .text_spans import Cutter, packed_columns, packed_spans


class Pattern(NamedTuple):
    kind: str
    keyword: str
    regex: str
    gap_s: float | None = None
    may_be_boot: bool = False
    follows_another: bool = False
    is_timeless: bool = False

    @property
    def whole_line(self) -> str:
        return rf"^(?P<prefix>.*?)(?P<message>{self.regex}.*)"


@cache
def patterns() -> list[Pattern]:
    """In the catalog's order, in which the first that matches wins."""
    found = []
    kinds: dict[str, dict[str, Any]] = {}
    for row in catalog("log_pattern").to_pylist():
        kind = kinds.setdefault(row["kind"], row)  # A kind's first row describes it.
        if row["role"] not in ("sign", "alarm"):
            may_be_boot = kind["role"] == "boot" or kind["kind"] == "driver_load"
            traits = kind["gap_s"], may_be_boot, bool(kind["follows"]), bool(kind["is_timeless"])
            found.append(Pattern(row["kind"], row["keyword"], row["pattern"], *traits))
    return found


class Keywords:
    """Finds in one pass the few keywords that some lines hold, so that the rest cost nothing."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self.all = list(keywords)
        self._set = linear_set(["", *(rf"\Q{keyword}\E" for keyword in self.all)])

    def among(self, lines: pa.Array) -> list[int]:
        text = lines.buffers()[2]
        found = self._set.Match(text.to_pybytes() if text else b"")
        if found is None:  # Even the empty pattern failed, so the set ran out of memory.
            return list(range(len(self.all)))
        return sorted(index - 1 for index in found if index)

    def any_of(self, numbers: list[int]) -> str:
        return "|".join(rf"\Q{self.all[number]}\E" for number in numbers) or r"[^\s\S]"


@cache
def _keywords() -> Keywords:
    return Keywords(pattern.keyword for pattern in patterns())


def classify(
    texts: pa.Array, among: list[Pattern] | None = None, keywords: Keywords | None = None
) -> pa.Table:
    """For each line that matches: its index, its kind, and its pattern's named groups.

    `among` and its `keywords` stand in for the log_pattern catalog.
    """
    rest = pa.table({"index": pa.arange(0, len(texts)), "text": texts})
    found = [rest.select(["index"]).slice(0, 0)]
    for pattern in map((among or patterns()).__getitem__, (keywords or _keywords()).among(texts)):
        candidates = rest.filter(pc.match_substring_regex(rest["text"], rf"\Q{pattern.keyword}\E"))
        if not len(candidates):
            continue
        spans = pc.extract_regex_span(candidates["text"], f"(?P<message>{pattern.regex})")
        indexes = candidates["index"].filter(spans.is_valid()).combine_chunks()
        if len(indexes):
            parts = _parts(texts, indexes, spans.drop_null().combine_chunks())
            kinds = pa.repeat(pattern.kind, len(indexes))
            found.append(pa.table({**parts, "index": indexes, "kind": kinds}))
            rest = rest.filter(pc.invert(pc.is_in(rest["index"], value_set=indexes)))
    return pa.concat_tables(found, promote_options="default")


def _parts(texts: pa.Array, indexes: pa.Array, spans: pa.StructArray) -> dict[str, pa.Array]:
    """The groups that `Pattern.whole_line` would capture, in a third of the time."""
    bounds = {}
    for name in spans.type.names:
        if name == "message":
            start = pc.list_element(spans.field(name), 0)
            bounds["prefix"] = packed_columns(pc.multiply(start, 0), start)
            bounds[name] = packed_columns(start, pc.binary_length(texts).take(indexes))
        else:
            bounds[name] = packed_spans(spans.field(name))
    cutter = Cutter(texts, indexes)
    return {name: cutter.cut(span).view(pa.string()) for name, span in bounds.items()}
