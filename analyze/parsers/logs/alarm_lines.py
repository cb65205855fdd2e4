"""Pick out the alarming lines of a log that no pattern knows, and group them by template."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.text import QUOTED_CHARACTERS
from ...tables.logs import LogAlarm
from .alarm_signs import (
    ADDRESS,
    ALARMING_LINE,
    DRIVE,
    HARMLESS_PHRASES,
    read_alarm,
    rough_template,
)
from .log_prefixes import HAS_LEVEL, IS_SEVERE, REPEATS, split_line
from .log_shapes import Shaped, first_of_each, shapes_of
from .text_spans import Cutter, packed_spans

ALARMS = pa.schema({"line": pa.int64(), "text": pa.string(), "lines": pa.int64()})
KIND = "alarm"
MANY_ALARMS = 4000  # Past this, only the first and the last of lines that are alike are kept.
MOST_TEMPLATES = 2000
MANY_SHAPES, MOST_SHAPES = 5000, 50_000  # In one chunk, and remembered.
COMMON_LINES = 20  # In a chunk. Such a shape is worth a closer look before its lines are taken.
COUNT = re.compile(r"(?<=0x)[0-9a-f]+|(?<![\w-])\d+\b")


class AlarmFinder:
    """Remembers which shapes of line are alarming, since a log repeats a few of them."""

    def __init__(self) -> None:
        self._shapes: dict[str, bool] = {}

    def find(self, shaped: Shaped, known: pa.Array | None, log_kind: str) -> pa.Table:
        """A chunk's lines that may be alarming, numbered from 0, less those that match a pattern.

        `known` is the lines that match one, where that has been worked out already.
        """
        lines, numbers = shaped.lines, shaped.shapes.indices
        if known is not None and len(known) == len(lines):
            return ALARMS.empty_table()
        is_alarming = self._judge_shapes(shaped, log_kind).take(numbers)
        # A shape hides the digit of a level.
        if pc.match_substring_regex(shaped.shapes.dictionary, HAS_LEVEL).true_count:
            is_alarming = pc.or_(is_alarming, pc.match_substring_regex(lines, IS_SEVERE))
        indexes = pc.indices_nonzero(is_alarming).cast(pa.int64())
        known = shaped.matching(indexes) if known is None else known
        indexes = indexes.filter(pc.invert(pc.is_in(indexes, known)))
        columns = [indexes, lines.take(indexes), pa.repeat(1, len(indexes))]
        return thin_alarms(pa.table(columns, schema=ALARMS), numbers.take(indexes))

    def _judge_shapes(self, shaped: Shaped, log_kind: str) -> pa.Array:
        firsts = first_of_each(shaped.shapes)
        counts = shaped.shapes.indices.value_counts().field("counts")
        # Random names, such as pods', give each line its own shape, which will not come again.
        is_passing = pc.and_(pc.equal(counts, 1), len(counts) > MANY_SHAPES)
        is_kept = pc.invert(is_passing)
        shapes = shaped.shapes.dictionary.filter(is_kept).to_pylist()
        verdicts = [self._shapes.get(shape) for shape in shapes]
        if new := [number for number, verdict in enumerate(verdicts) if verdict is None]:
            examples = shaped.lines.take(firsts.filter(is_kept).take(new))
            has_words = _has_words(examples).to_pylist()
            is_common = pc.greater(counts.filter(is_kept).take(new), COMMON_LINES).to_pylist()
            if len(self._shapes) > MOST_SHAPES:
                self._shapes = {}
            for at, number in enumerate(new):
                is_alarming = has_words[at] and not (
                    is_common[at] and _is_always_noise(examples[at].as_py(), log_kind)
                )
                verdicts[number] = self._shapes[shapes[number]] = is_alarming
        judged = pc.replace_with_mask(is_kept, is_kept, pa.array(verdicts, pa.bool_()))
        if not is_passing.true_count:
            return judged
        passing = shaped.lines.take(firsts.filter(is_passing))
        return pc.replace_with_mask(judged, is_passing, _has_words(passing))


def _has_words(lines: pa.Array) -> pa.Array:
    return pc.match_substring_regex(pc.ascii_lower(lines), f"{ALARMING_LINE}|{IS_SEVERE}")


def _is_always_noise(example: str, log_kind: str) -> bool:
    """Whether lines of this one's shape are harmless even where they count more than none."""
    _, message, writer, level = split_line(example[:QUOTED_CHARACTERS], log_kind)
    # Programs' lines have too many shapes to try.
    return writer == "kernel" and read_alarm(COUNT.sub("5", message), writer, level) is None


def thin_alarms(rows: pa.Table, shape_numbers: pa.Array | None = None) -> pa.Table:
    """Of many lines with one shape, device and meaning, keep the first and the last."""
    if len(rows) <= MANY_ALARMS:
        return rows
    texts = rows["text"].combine_chunks()
    if (is_named := _quotes_a_name(texts)).true_count:
        unnamed = pc.replace_substring_regex(texts.filter(is_named), r'"[^" ]*"', "")
        texts, shape_numbers = pc.replace_with_mask(texts, is_named, unnamed), None
    shapes = (shapes_of(texts) if shape_numbers is None else shape_numbers).dictionary_encode()
    examples = texts.take(first_of_each(shapes))
    cutter = Cutter(texts, pa.arange(0, len(texts)))
    keys = {"shape": shapes.indices}
    parts = {"device": f"{ADDRESS}|{DRIVE}", "level": r"<[0-7]>|^[0-7],", "repeats": REPEATS}
    for name, pattern in parts.items():
        spans = pc.struct_field(pc.extract_regex_span(examples, f"(?P<span>{pattern})"), "span")
        keys[name] = cutter.cut(packed_spans(spans).take(shapes.indices))
    # "0 errors" and "5 errors" have one shape, so the shapes that can say either are tried by line.
    zeroed = pc.ascii_lower(pc.replace_substring_regex(examples, r"\d", "0"))
    is_tried = pc.match_substring_regex(zeroed, HARMLESS_PHRASES).take(shapes.indices)
    says_zero = pc.match_substring_regex(texts.filter(is_tried), r"[ :=]0\b[^:.]|[ :=]0$")
    keys["says_zero"] = pc.replace_with_mask(is_tried, is_tried, says_zero)
    return _ends(rows, keys)


def _quotes_a_name(texts: pa.Array) -> pa.Array:
    """A program's lines may differ only in a quoted name, as kubelet's do for each pod."""
    has_quote = pc.match_substring(texts, '"')
    quoting = texts.filter(has_quote)
    is_program = pc.match_substring_regex(quoting, r'\[\d+\]: .*"')
    quotes_device = pc.match_substring_regex(quoting, rf'"[^" ]*(?:{ADDRESS}|{DRIVE})')
    return pc.replace_with_mask(has_quote, has_quote, pc.and_not(is_program, quotes_device))


def _alike(hits: pa.Table) -> dict[str, pa.Array]:
    repeats = pc.struct_field(pc.extract_regex(hits["prefix"], f"(?P<words>{REPEATS})"), "words")
    return {"repeats": repeats} | {name: hits[name] for name in ("address", "subject", "code")}


def _ends(rows: pa.Table, keys: dict[str, pa.Array]) -> pa.Table:
    """The first and the last row for each key. The last counts the lines that were dropped."""
    table = pa.table({**keys, "row": pa.arange(0, len(rows)), "lines": rows["lines"]})
    groups = table.group_by(list(keys), use_threads=False).aggregate(
        [("row", "min"), ("row", "max"), ("lines", "sum")]
    )
    longer = groups.filter(pc.not_equal(groups["row_min"], groups["row_max"]))
    rest = pc.subtract(longer["lines_sum"], rows["lines"].take(longer["row_min"]))
    lasts = rows.take(longer["row_max"])
    lasts = lasts.set_column(lasts.column_names.index("lines"), "lines", rest)
    return pa.concat_tables([rows.take(groups["row_min"]), lasts]).sort_by("line")


class AlarmReader:
    """Reads one log's alarming lines. Those that say the same share a code."""

    def __init__(self) -> None:
        self._codes: dict[tuple[object, ...], int] = {}
        self._templates: set[str] = set()
        self._new: list[LogAlarm] = []

    def hits(self, rows: pa.Table, log_kind: str) -> pa.Table:
        """Rows of log_hit."""
        found = []
        for line, text, lines in zip(*rows.to_pydict().values(), strict=True):
            prefix, message, writer, level = split_line(text[:QUOTED_CHARACTERS], log_kind)
            if reading := read_alarm(message, writer, level):
                template = reading.template
                if template not in self._templates and len(self._templates) >= MOST_TEMPLATES:
                    template = rough_template(message)
                self._templates.add(template)
                code = self._code(LogAlarm(line, 0, template, writer, list(reading.signs)))
                if repeats := re.search(REPEATS, text):
                    prefix += repeats[0]  # collapse_bursts.sql counts them.
                found.append((line, lines, prefix, message, reading.address, reading.drive, code))
        names = ["line", "lines", "prefix", "message", "address", "subject", "code"]
        schema = pa.schema(
            [(n, pa.int64() if n.startswith("line") else pa.string()) for n in names]
        )
        hits = pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in found], schema)
        if len(hits) > MANY_ALARMS:
            hits = _ends(hits, _alike(hits))
        for name, value in (("kind", KIND), ("continues", False), ("goes_on", False)):
            hits = hits.append_column(name, pa.repeat(value, len(hits)))
        return hits

    def new_alarms(self) -> Iterator[LogAlarm]:
        """The rows for the codes that were given out since the last call."""
        new, self._new = self._new, []
        return iter(new)

    def _code(self, alarm: LogAlarm) -> str:
        key = (alarm.template, alarm.writer, *alarm.signs)
        if key not in self._codes:
            self._codes[key] = len(self._codes)
            self._new.append(alarm._replace(code=self._codes[key]))
        return str(self._codes[key])
