"""The lines of a job's log that tell of its ranks, read in Arrow by the rank_pattern catalog."""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from ....rules import catalog
from ...inputs.text import QUOTED_CHARACTERS
from ...tables.ranks import RankLine
from ...tables.schema import TABLES
from ..logs.log_patterns import Keywords, Pattern, classify
from ..logs.log_shapes import TO_SHAPE, Shaped, first_of_each

ADDRESS = r"\d+\.\d+\.\d+\.\d+"
HOST = rf"[a-z][a-z0-9.-]*\d[a-z0-9.-]*|{ADDRESS}"
# What launchers put before a rank's own words. They stack, and may follow a progress bar.
PREFIXES = (
    r"^(?:(?:P\d+ )? *\d+: |\[pod/[^\]]+\] |> |\[\d+\] "
    r"|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* (?:std(?:out|err) [FP] )?"
    rf"|(?:{HOST}): |\[\d+,\d+\]<std\w+>: ?|\[[a-z_]+\d+\]:|"
    r"\((?:[^()]|\([^()]*\))*pid=\d+[^()]*\) "
    r"|(?:ERROR|CRITICAL) \d\d-\d\d [\d:]{8} \[?\S+\] )*(?:.*\[rank\d+\]: ?)?"
)
# The last `[rankN]` counts, since another rank's line may have been left unfinished before it.
PREFIX_FIELDS = (
    ("rank", r".*\[rank(?P<value>\d+)\]:"),
    ("rank", r"(?:^|: )rank(?P<value>\d+): "),  # Markdown has taken its brackets.
    ("rank", r"\([^()]*\brank=(?P<value>\d+)"),
    ("rank", r"\[\d+,(?P<value>\d+)\]<std"),
    ("local_rank", r"\[default(?P<value>\d+)\]:"),
    ("task", r"^(?:P\d+ )? *(?P<value>\d+): "),
    ("host", r"^\[pod/(?P<value>[^/\]]+)"),
    ("host", r"\bip=(?P<value>[\w.-]+)"),
    ("host", rf"^(?:rank\d+: |(?P<value>{HOST}): )"),
    ("pid", r"\bpid=(?P<value>\d+)"),
)
# What tells one writer's lines from another's.
WRITERS = (
    r"^(?P<all> *\d+: |\[pod/\S+|[\w.-]+: )",
    r"(?P<all>(?i:rank|default|pid)[ =:]*\d+)",
    r"(?P<all>[\w.-]+:\d+):\d+ \[",
)
NCCL_PROCESS = r"(?P<host>[\w.-]+):(?P<pid>\d+):\d+ \[\d+\] "
GROUP = r"\[(?:PG (?P<group_name>[^\]]*?) )?Rank (?P<group_rank>\d+)\]"
LAUNCHER = r"\b[IWE]\d{4} [\d:.]+ +(?P<launcher_pid>\d+) \S*torch/distributed/"
STAMP = (
    r"(?:(?P<year>20\d\d)[-/]|\b[IWEF])(?P<month>\d\d?)[-/]?(?P<day>\d\d)[T _]"
    r"(?P<time>\d\d:\d\d:\d\d)"
)
BUS_ID = r"^.*(.{4})(..)(..)(.)$"  # NCCL prints an address's digits as one hexadecimal number.
SCHEMA = TABLES[RankLine].arrow_schema
MANY_LINES = 200  # In one chunk. Fewer are not worth thinning.


@cache
def _patterns() -> list[Pattern]:
    rows = catalog("rank_pattern").to_pylist()
    return [Pattern(row["kind"], row["keyword"], row["pattern"]) for row in rows]


@cache
def _keywords() -> Keywords:
    return Keywords(pattern.keyword for pattern in _patterns())


@cache
def _shaped_keywords(keeps: str) -> Keywords:
    rows = [row for row in catalog("rank_pattern").to_pylist() if row["keeps"] == keeps]
    return Keywords({row["keyword"].encode().translate(TO_SHAPE).decode(): 0 for row in rows})


def rank_lines(shaped: Shaped, first_line: int) -> pa.Table | None:
    """The rows of rank_line in one chunk. Several threads run this at once."""
    indexes = _candidates(shaped)
    if not len(indexes):
        return None
    texts = shaped.lines.take(indexes)
    bodies = pc.replace_substring_regex(texts, PREFIXES, "", max_replacements=1)
    hits = classify(bodies, _patterns(), _keywords())
    if not len(hits):
        return None
    hits = hits.sort_by("index").combine_chunks()
    at = hits["index"].chunk(0)
    texts, bodies = texts.take(at), bodies.take(at)
    prefixes = pc.struct_field(pc.extract_regex(texts, f"(?P<all>{PREFIXES})"), "all")
    starts = pc.utf8_slice_codeunits(bodies, 0, 160)
    found = [(name, hits[name].chunk(0)) for name in hits.column_names]
    found += _groups(starts, NCCL_PROCESS) + _groups(starts, GROUP) + _groups(starts, LAUNCHER)
    found += [(name, _groups(prefixes, regex)[0][1]) for name, regex in PREFIX_FIELDS]
    columns: dict[str, pa.Array] = {}
    for name, values in found:
        if name in SCHEMA.names:
            values = _typed(values, SCHEMA.field(name).type)
            columns[name] = pc.coalesce(columns[name], values) if name in columns else values
    if "address" in columns:
        digits = pc.utf8_lpad(columns["address"], 9, "0")
        columns["address"] = pc.replace_substring_regex(digits, BUS_ID, r"\1:\2:\3.\4")
    if "signal" in hits.column_names:
        signals = pc.negate(_typed(hits["signal"].chunk(0), pa.int64()))
        columns["code"] = pc.coalesce(signals, columns.get("code", signals))
    if "detail" in columns:
        columns["detail"] = pc.utf8_slice_codeunits(columns["detail"], 0, QUOTED_CHARACTERS)
    columns["line"] = pc.add(indexes.take(at), first_line)
    columns["wall"] = pc.coalesce(_wall(starts), _wall(prefixes))
    columns["text"] = pc.utf8_slice_codeunits(texts, 0, QUOTED_CHARACTERS)
    return pa.table(columns)


def _candidates(shaped: Shaped) -> pa.Array:
    """The lines that hold a keyword, less repeats. No rank's only line is ever dropped."""

    def holding(keeps: str) -> pa.Array:
        keywords = _shaped_keywords(keeps)
        regex = keywords.any_of(list(range(len(keywords.all))))
        has_keyword = pc.match_substring_regex(shaped.shapes.dictionary, regex)
        return pc.indices_nonzero(has_keyword.take(shaped.shapes.indices)).cast(pa.int64())

    repeating = holding("ends")
    if len(repeating) > MANY_LINES:
        starts = pc.utf8_slice_codeunits(shaped.lines.take(repeating), 0, 120)
        writers = [_groups(starts, regex)[0][1].fill_null("") for regex in WRITERS]
        shapes = shaped.shapes.indices.take(repeating).cast(pa.string())
        keys = pc.binary_join_element_wise(*writers, shapes, " ")
        firsts = repeating.take(first_of_each(keys.dictionary_encode()))
        lasts = repeating[::-1].take(first_of_each(keys[::-1].dictionary_encode()))
        repeating = pa.concat_arrays([firsts, lasts])
    parts = [holding("all"), repeating, holding("last")[-10:]]
    return pa.concat_arrays(parts).unique().sort()


def _groups(texts: pa.Array, regex: str) -> list[tuple[str, pa.Array]]:
    parts = pc.extract_regex(texts, regex)
    return [(name, pc.struct_field(parts, name)) for name in parts.type.names]


def _typed(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """A group that took no part is NULL, and so is a number too long to be meant."""
    is_given = pc.match_substring_regex(values, r"^-?\d{1,15}$" if kind == pa.int64() else ".")
    return pc.if_else(is_given, values, None).cast(kind)


def _wall(texts: pa.Array) -> pa.Array:
    year, month, day, time = (values for _, values in _groups(texts, STAMP))
    year = pc.if_else(pc.equal(year, ""), "2000", year)
    written = pc.binary_join_element_wise(year, month, day, time, " ")
    return pc.strptime(written, "%Y %m %d %H:%M:%S", "us", error_is_null=True)
